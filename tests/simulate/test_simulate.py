import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodelabel import simulate
from nodelabel.core.errors import InputError


@given(
    st.integers(30, 200),
    st.integers(1, 3),
    st.integers(1, 4),
    st.sampled_from(["heavy-tailed", "uniform", "components"]),
    st.booleans(),
)
def test_a_network_has_the_size_asked_and_no_isolated_node(nodes, edges_per_node, classes, shape, directed):
    made = simulate.network(nodes, nodes * edges_per_node, classes, shape=shape, directed=directed)
    assert (made.network.size, made.network.edge_count) == (nodes, nodes * edges_per_node)
    assert made.table.num_rows == nodes * edges_per_node
    assert made.network.adjacency.degrees.min() > 0
    assert made.truth.counts.min() > 0
    assert not made.network.weighted


@pytest.mark.parametrize("homophily", [0.0, 0.3, 0.9])
def test_homophily_is_the_share_of_edges_within_a_class(homophily):
    made = simulate.network(5000, 20_000, homophily=homophily)
    codes = made.truth.codes
    assert np.mean(codes[made.source] == codes[made.target]) == pytest.approx(homophily, abs=0.02)


def test_shapes():
    def network(shape):
        return simulate.network(2500, 10_000, shape=shape).network

    assert network("heavy-tailed").adjacency.degrees.max() > 5 * network("uniform").adjacency.degrees.max()
    assert np.bincount(network("grid").adjacency.degrees).tolist() == [0, 0, 4, 4 * 48, 48 * 48]
    assert network("components").components.max() > 20


def test_classes_can_be_rare():
    assert simulate.network(1000, 3000, [0.97, 0.03]).truth.counts.tolist() == pytest.approx([970, 30], abs=1)


def test_the_seed_alone_decides(monkeypatch):
    def table(seed, threads):
        monkeypatch.setenv("NODELABEL_THREADS", str(threads))
        return simulate.network(50_000, 300_000, weighted=True, seed=seed).table

    assert table(1, 1) == table(1, 3) != table(2, 1)


def test_known_labels_are_a_sample_of_the_true_ones():
    made = simulate.network(200, 600)
    known = made.known(0.25).to_pylist()
    assert len(known) == 50
    assert all(row in made.labels.to_pylist() for row in known)


@pytest.mark.parametrize(
    "options", [{"edges": 46}, {"edges": 45, "homophily": 1}, {"classes": 0}, {"classes": 11}, {"shape": "ring"}]
)
def test_impossible_networks_are_refused(options):
    with pytest.raises(InputError):
        simulate.network(**{"nodes": 10, "edges": 10} | options)


@given(st.integers(2, 60), st.integers(1, 500))
def test_a_log_has_the_rows_asked_in_time_order(nodes, records):
    made = simulate.log(nodes, records)
    assert made.table.num_rows == records
    assert (made.sender != made.recipient).all()
    assert (np.diff(made.seconds) >= 0).all()


def test_class_shows_in_contacts_and_in_habits():
    made = simulate.log(400, 40_000)
    sender_class = made.truth.codes[made.sender]
    assert np.mean(sender_class == made.truth.codes[made.recipient]) > 0.6
    hours = made.seconds % 86_400 / 3600
    assert abs(hours[sender_class == 0].mean() - hours[sender_class == 1].mean()) > 1

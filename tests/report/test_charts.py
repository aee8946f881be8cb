"""Charts hold the right numbers, and a page shows the same drawing as a figure."""

import io
from functools import cache
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest

import nodelabel as nl
from nodelabel import simulate
from nodelabel.report.colours import MOST_COLOURS, channels, class_colours
from nodelabel.report.figures import svg
from nodelabel.report.latent_map import GRID_STEP
from nodelabel.report.layout import _forces, layout
from nodelabel.report.sampling import SAMPLE_SIZE, sample_nodes
from tests.report.results import KINDS, MARKUP, result


@cache
def figures(kind):
    return result(kind).figures()


def axes(kind, name):
    return figures(kind)[name].axes[0]


def test_confusion_has_true_classes_in_rows():
    estimate = result("predict").model.assessed.estimate
    pairs = list(zip(estimate.hidden.codes, estimate.predicted, strict=True))
    drawn = {text.xy[::-1]: int(text.get_text()) for text in axes("predict", "confusion").texts}
    assert drawn == {pair: pairs.count(pair) for pair in pairs}


def test_coverage_is_the_accuracy_of_the_surest():
    estimate, (x, y) = result("predict").model.assessed.estimate, axes("predict", "coverage").lines[-1].get_data()
    right = estimate.right[np.argsort(-estimate.confidence)]
    assert np.allclose(y, [right[: round(share * len(right))].mean() for share in x])


def test_calibration_groups_average_to_the_whole():
    estimate = result("predict").model.assessed.estimate
    chart = next(own for own in result("predict").page().charts() if own.name == "calibration")
    sizes = [int(tip.text.split()[0]) for tip in ElementTree.fromstring(svg(chart, 500)).iter("title")]
    means = np.average(axes("predict", "calibration").collections[-1].get_offsets(), axis=0, weights=sizes)
    assert means.tolist() == pytest.approx([estimate.confidence.mean(), estimate.accuracy])


def test_ranking_charts_agree_with_the_summary():
    ranking, (x, y) = result("rank"), axes("rank", "roc").lines[-1].get_data()
    assert 2 * np.trapezoid(y, x) - 1 == pytest.approx(ranking.auc_prime)
    assert axes("rank", "alc").lines[0].get_ydata()[-1] == pytest.approx(ranking.auc_prime)
    assert axes("rank", "alc").collections[-1].get_offsets()[0, 1] == pytest.approx(ranking.alc_prime_k)


def test_a_methods_band_is_the_interval_of_its_gap():
    best, other = result("compare").setting.ranked
    band = axes("compare", "methods").collections[0].get_segments()[-1][:, 0]
    assert band == pytest.approx([best.value + other.gap_low, best.value + other.gap_high])


@pytest.mark.parametrize("dims", [1, 2, 5])
def test_a_node_lies_on_the_shading_of_its_predicted_class(dims):
    made = simulate.network(120, 500, 4, homophily=0.7)
    placed = nl.embed(made.table, made.known(0.4), dims=dims, classifier="lda")
    (chart,), image = placed.page().charts(), placed.figures()["space"].axes[0].images[0].get_array()
    dots, hues = chart.dots, np.array([255 - channels(key.colour) for key in chart.legend[:4]])
    under = 255.0 - np.array(image)[(dots.y // GRID_STEP).astype(int), (dots.x // GRID_STEP).astype(int)]
    shading = [chart.legend[code].colour for code in (under @ hues.T / np.linalg.norm(hues, axis=1)).argmax(axis=1)]
    predicted = np.array(dots.outlines) == "#ffffff"
    assert (np.array(shading) == dots.colours)[predicted].mean() > 0.93  # a dot may cover a border, or another dot


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.filterwarnings("error::UserWarning")
def test_a_page_and_a_figure_have_the_same_words(kind):
    charts = result(kind).page().charts()
    assert list(figures(kind)) == [own.name for own in charts]
    for own in charts:
        figures(kind)[own.name].savefig(io.BytesIO(), format="png", dpi=30)  # "$_^$" would fail as mathematics
        on_page = {text.text for text in ElementTree.fromstring(svg(own, own.width)).iter("text")}
        drawn = axes(kind, own.name)
        assert {drawn.get_xlabel(), drawn.get_ylabel()} - {""} <= on_page


def test_a_figure_keeps_names_as_text():
    legend = figures("compare-target")["roc"].legends[0]
    assert {text.get_text() for text in legend.get_texts()} == {"vote", "harmonic", "chance"}
    assert MARKUP[:10] in axes("predict", "confusion").get_yticklabels()[0].get_text()


def test_names_on_a_figure_do_not_overprint():
    made = simulate.network(70, 300)
    figure = nl.embed(made.table).figures()["space"]
    figure.draw_without_rendering()
    boxes = [matplotlib.text.Text.get_window_extent(text) for text in figure.axes[0].texts]
    assert len(boxes) > 50
    assert all(box.shrunk(0.95, 0.9).count_overlaps(boxes) == 1 for box in boxes)


def test_a_page_neither_follows_nor_changes_the_users_settings():
    plain = result("rank")._repr_html_()
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "black", "savefig.bbox": "tight"}):
        assert result("rank")._repr_html_() == plain
        assert matplotlib.rcParams["font.size"] == 30


def test_classes_have_distinct_colours():
    assert len(set(class_colours(np.arange(MOST_COLOURS)))) == MOST_COLOURS


def test_forces_match_dense_sums():
    adjacency, rng = simulate.network(40, 120, weighted=True).network.adjacency, np.random.default_rng(0)
    places, forces = rng.standard_normal((2, 40)).astype(np.float32), np.zeros((5, 40), np.float32)
    _forces(0, 40, adjacency.indptr, adjacency.indices, adjacency.weights, *places, forces)
    apart = places[:, :, None] - places[:, None, :]
    closeness = 1 / (1 + (apart**2).sum(axis=0))
    pull = -(adjacency.to_scipy().toarray() * closeness * apart).sum(axis=2)
    expected = np.vstack([pull, (closeness**2 * apart).sum(axis=2), closeness.sum(axis=1)])
    assert np.allclose(forces, expected, atol=1e-4)


def test_the_layout_parts_communities_without_seeing_them():
    made = simulate.network(400, 2400, 4, homophily=0.9)
    places, codes = layout(made.network.adjacency, 780, 600, np.full(400, 4.0)), made.truth.per_node(400)
    distances = np.linalg.norm(places[:, None] - places, axis=2) + np.diag(np.full(400, np.inf))
    assert (codes[distances.argmin(axis=1)] == codes).mean() > 0.85
    assert np.quantile(distances.min(axis=1), 0.05) > 7
    assert ((places > 0) & (places < [780, 600])).all()


def test_a_sample_keeps_its_focus_and_its_edges():
    adjacency, focus = simulate.network(50_000, 150_000, shape="uniform").network.adjacency, np.arange(0, 50_000, 1000)
    nodes = sample_nodes(adjacency, focus)
    assert len(nodes) == SAMPLE_SIZE
    assert np.isin(focus, nodes).all()
    assert (adjacency.among(nodes).degrees > 0).mean() > 0.99

import csv
import io
import json
import pickle

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet
from sklearn.neighbors import KNeighborsClassifier

import nodelabel as nl
from nodelabel import simulate
from nodelabel.methods import latent
from tests.graph.latent.reference import draw_network

CLIQUES = [(a, b) for group in ("abcd", "wxyz") for a in group for b in group if a < b] + [("d", "w")]
SIDES = {"a": "left", "b": "left", "y": "right", "z": "right"}


def as_csv(rows, header="source,target"):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def rows_of(text):
    return {row["node"]: row for row in csv.DictReader(io.StringIO(text))}


@pytest.fixture(scope="module")
def world():
    return simulate.network(200, 1400, 3, homophily=0.9)


def test_embed_writes_positions_and_a_summary(cli, file):
    edges = file("edges.csv", as_csv(CLIQUES))
    assert cli("embed", edges, "--dims", 3).out.startswith("node,z1,z2,z3\n")
    assert cli("embed", edges, "--param", "dims=1", "--directed", "--effects").out.startswith(
        "node,z1,sender,receiver\n"
    )
    summary = json.loads(cli("embed", edges, "--json").out)
    assert summary.items() >= {"nodes": 8, "edges": 13, "dims": 2, "optimiser": "lbfgs", "converged": True}.items()


def test_positions_can_be_attached_to_a_graph_file(cli, file, tmp_path):
    cli("embed", file("edges.csv", as_csv(CLIQUES)), "--out", tmp_path / "g.gexf")
    assert nl.load(tmp_path / "g.gexf").node_table.columns[-2:] == ["z1", "z2"]


def test_a_fit_that_has_not_converged_says_so(monkeypatch):
    monkeypatch.setattr("nodelabel.graph.latent.optimisers.MOST_ITERATIONS", 2)
    for result in nl.embed(CLIQUES), nl.embed(CLIQUES, SIDES), nl.predict(CLIQUES, SIDES, method="latent-lda"):
        assert "not converged" in result.summary["warnings"][0]


def test_tomorrows_nodes_are_classified_from_a_saved_space(cli, file, tmp_path, monkeypatch):
    edges, labels = file("edges.csv", as_csv(CLIQUES)), file("labels.csv", as_csv(SIDES.items(), "node,label"))
    saved = tmp_path / "space.parquet"
    today = rows_of(cli("embed", edges, labels, "--save", saved).out)
    assert [today[node]["label"] for node in "acx"] == ["left", "left", "right"]
    monkeypatch.delattr("nodelabel.graph.latent.space.fit_space")
    later = file("later.csv", as_csv([("new", "x"), ("new", "y"), ("newer", "new"), ("p", "q"), ("a", "b")]))
    found = rows_of(cli("embed", later, "--space", saved).out)
    assert {node: row["label"] for node, row in found.items()} == {"new": "right", "newer": "right", "p": "", "q": ""}
    assert found["p"]["reason"].startswith("no evidence")
    swapped = file("swapped.csv", "node,label\na,one\nz,two\n")
    assert rows_of(cli("embed", later, swapped, "--space", saved).out)["new"]["label"] == "two"


@pytest.mark.parametrize("settings", [{"classifier": "lda"}, {"model": "poisson", "effects": True}, {"model": "mds"}])
def test_a_loaded_space_answers_as_the_saved_one(world, tmp_path, settings):
    space = nl.LatentSpace(3, **settings).fit(world.table, world.known(0.3), directed=True, aliases=[("old", "n1")])
    space.save(tmp_path / "s")
    loaded, later = nl.LatentSpace.load(tmp_path / "s"), [("new", "old"), ("n5", "new")]
    assert loaded.project(later).table.equals(space.project(later).table)
    assert loaded.project(later).table["ties"].to_pylist() == [2]
    assert loaded.embedding().table.equals(space.embedding().table)


def write_version_1(path, z1=(-3.0, -2.5, 2.5, 3.0), **changes):
    facts = json.loads(
        """{"version": 1, "dims": 1, "model": "binary", "effects": false, "optimiser": "auto", "seed": 0,
        "intercept": 1.5, "directed": false, "unit": 1.0, "classes": ["L", "R"], "classifier": "lda", "aliases": {},
        "fit": {"optimiser": "lbfgs", "iterations": 9, "converged": true, "log_likelihood": -1.0}}"""
    )
    columns = {"node": list("abyz"), "z1": z1, "ties": [1] * 4, "component": [0] * 4, "label": ["L", "L", None, "R"]}
    parquet.write_table(pa.table(columns, metadata={"nodelabel.latent_space": json.dumps(facts | changes)}), path)
    return path


def test_a_version_1_file_opens(tmp_path):
    space = nl.LatentSpace.load(write_version_1(tmp_path / "s"))
    assert space.project([("new", "y"), ("new", "z")]).table["label"].to_pylist() == ["R"]
    assert space.expected_ties(["a"], ["b"]) == pytest.approx(1 / (1 + np.exp(np.hypot(0.5, 0.1) - 1.5)))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "Upgrade nodelabel"),
        ({"dims": 2}, "damaged"),
        ({"classes": ["L"]}, "damaged"),
        ({"z1": [0.0, None, 1, 2]}, "damaged"),
        ({"fit": 3}, "damaged"),
    ],
)
def test_newer_and_damaged_files_are_refused(tmp_path, changes, message):
    with pytest.raises(nl.InputError, match=message):
        nl.LatentSpace.load(write_version_1(tmp_path / "s", **changes))


def test_other_files_are_not_spaces(file, tmp_path):
    for content in b"", pickle.dumps({"version": 1}), write_version_1(tmp_path / "s").read_bytes()[:-20]:
        with pytest.raises(nl.InputError, match="not a saved latent space"):
            nl.LatentSpace.load(file("other", content))


def test_your_own_classifier_is_passed_again_not_stored(tmp_path):
    nl.LatentSpace(classifier=KNeighborsClassifier(2)).fit(CLIQUES, SIDES).save(tmp_path / "s")
    with pytest.raises(nl.InputError, match="Pass it again"):
        nl.LatentSpace.load(tmp_path / "s")
    result = nl.embed([("new", "a"), ("new", "c")], space=tmp_path / "s", classifier=KNeighborsClassifier(2))
    assert result.table["label"].to_pylist() == ["left"]


def test_new_labels_leave_the_callers_space_alone():
    space = nl.LatentSpace().fit(CLIQUES, SIDES)
    nl.embed([("new", "a")], {"a": "one", "z": "two"}, space=space)
    assert space.labels.classes == ("left", "right")
    assert space.probabilities_at(space.positions[[0, -1]]).argmax(axis=1).tolist() == [0, 1]


def test_drift_within_one_log(cli, file):
    groups = [[f"{side}{number}" for number in range(8)] for side in "ab"]
    before = [(a, b) for group in groups for a in group for b in group if a < b] + [("a1", "b1")]
    after = [pair for pair in before if "a0" not in pair] + [("a0", other) for other in groups[1]]
    rows = [(*pair, time) for pairs, time in ((before, "2024-01-10"), (after, "2024-02-01")) for pair in pairs]
    log = file("log.csv", as_csv(rows, "from,to,time"))
    labels = file("labels.csv", "node,label\na2,A\na3,A\nb2,B\nb3,B\n")
    first = next(iter(rows_of(cli("embed", log, labels, "--drift-from", "2024-02-01").out).values()))
    assert (first["node"], first["region_before"], first["region_after"]) == ("a0", "A", "B")
    assert "no ties before 2020" in cli("embed", log, "--drift-from", "2020").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--drift"], "needs an earlier space"),
        (["--drift-from", "2024-01-01"], "has no times"),
        (["--dims", 0], "from 1 to"),
        (["--param", "size=1"], "no parameter"),
        (["--space", "s", "--dims", 2], "is for a new fit"),
        (["--space", "s"], "No node of edges.csv is in the latent space"),
        (["--save", "edges.csv"], "is an input"),
        (["--space", "s", "--out", "s"], "is an input"),
    ],
)
def test_mistakes_are_named(cli, file, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    write_version_1(tmp_path / "s")
    run = cli("embed", file("edges.csv", "from,to\np,q\nq,r\n").name, *arguments)
    assert (run.status, run.out) == (2, "") and message in run.err


@pytest.mark.parametrize("method", ["latent-svm", "latent-lda", latent.Latent(KNeighborsClassifier(3))])
def test_latent_methods_predict(world, method):
    truth = dict(zip(*world.labels.to_pydict().values(), strict=True))
    found = nl.predict(world.table, world.known(0.3), method=method, params={"dims": "3"}).to_dict()
    assert np.mean([truth[node] == label for node, label in found.items()]) > 0.9


@pytest.mark.parametrize("method", ["latent-svm", "latent-lda"])
def test_one_label_a_class_and_a_component_without_labels(method):
    table = nl.predict([*CLIQUES, ("p", "q")], {"a": "left", "z": "right"}, method=method).table
    found = dict(zip(table["node"].to_pylist(), table["label"].to_pylist(), strict=True))
    assert [found[node] for node in "bypq"] == ["left", "right", "", ""]


def test_cross_validation_adds_dimensions_where_they_are_needed():
    rng = np.random.default_rng(0)
    places = rng.normal(0, 1.5, (300, 4)) * [1.2, 1.2, 1.2, 1]
    network = draw_network(places, 4, 2.0, rng)
    labels = dict(zip(network.ids.to_pylist(), places[:, 3] > 0, strict=True))
    summary = nl.embed(network, labels, classifier="lda").summary
    assert summary["dims_chosen"] and summary["dims"] >= 4


def test_under_the_inductive_protocol_test_nodes_are_absent_from_the_fit(world, monkeypatch):
    sizes, fit = [], latent.space_of
    monkeypatch.setattr(
        latent, "space_of", lambda dataset, chosen: sizes.append(dataset.network.size) or fit(dataset, chosen)
    )
    options = {"protocol": "inductive", "train_share": 0.8, "repeats": 2, "params": {"dims": 3}}
    result = nl.compare(world.table, world.labels, methods=["latent-lda"], **options)
    assert sizes and max(sizes) <= 162
    assert result.table["error"][0].as_py() < 0.1


@pytest.mark.parametrize("method", ["latent-svm", "latent-lda"])
def test_add_health_reaches_the_talks_accuracy(shared, method):
    folder = shared / "graphs" / "addhealth_1"
    options = {"protocol": "inductive", "train_share": 0.9, "repeats": 25, "params": {"dims": 4}}
    result = nl.compare(folder / "edges.csv.gz", folder / "labels.csv", methods=[method], **options)
    assert result.table["error"][0].as_py() <= 0.14


def test_a_good_fit_has_no_warning_and_only_predict_needs_an_unlabelled_node(world):
    result = nl.embed(world.table, world.known(0.5), dims=2)
    assert result.summary["warnings"] == result.space.project([("new", "n1")]).summary["warnings"] == []
    assert "nothing to predict" in nl.predict(world.table, world.labels, method="vote").summary["warnings"][0]


def test_later_labels_did_not_choose_the_dimensions():
    assert not nl.LatentSpace().fit(CLIQUES).relabel(SIDES).embedding().summary["dims_chosen"]
    assert nl.LatentSpace().fit(CLIQUES, SIDES).relabel(SIDES).embedding().summary["dims_chosen"]

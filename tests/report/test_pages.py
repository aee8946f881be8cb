"""What reports say, and what they keep to themselves."""

import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

import nodelabel as nl
from nodelabel import simulate
from nodelabel.core.graph import Relation
from nodelabel.core.targets import LabelSets, Values
from nodelabel.dataset.dataset import Reading
from nodelabel.io.formats.output import write_table
from nodelabel.methods.registry import METHODS
from nodelabel.report.pages.glossary import method_words, protocol_words
from nodelabel.report.text import without_folders
from nodelabel.results.tables import EdgeList
from nodelabel.study.design import PROTOCOLS
from tests.kinds_of_target import timed, untimed
from tests.report.results import KINDS, MARKUP, data, result, write_study

PAIR = [("a", "b")]
LINE = [(f"n{index}", f"n{index + 1}") for index in range(60)]
APART = [(f"a{index}", f"b{index}") for index in range(30)]
HALVES = {f"n{index}": "xy"[index > 30] for index in range(0, 61, 2)}
ALONE = {f"a{index}": "xy"[index % 2] for index in range(30)}


def test_the_headline_gives_the_estimate():
    prediction = result("predict")
    page = prediction.page()
    assert page.headline == f"75 labels predicted. Expect about {prediction.estimated_accuracy:.0%} to be right."
    assert page.verdict.tone == "good"


def test_random_labels_get_no_promise():
    made = simulate.network(300, 1500, 2)
    labels = dict(
        zip(made.labels["node"].to_pylist()[:200], np.random.default_rng(1).choice(["x", "y"], 200), strict=True)
    )
    for outcome in (
        nl.predict(made.table, labels, method="vote"),
        nl.rank(made.table, labels, target="x", method="vote"),
        nl.compare(made.table, labels, methods="vote,harmonic"),
        nl.compare(made.table, labels, methods="vote,harmonic", target="x"),
    ):
        page = outcome.page()
        assert page.verdict.tone == "poor"
        assert "Expect" not in page.headline
    assert "as by chance" in nl.describe(made.table, labels).page().headline


@pytest.mark.parametrize(("classes", "homophily", "words"), [(40, 0.15, "own class"), (2, 0.1, "other classes")])
def test_describe_says_which_way_links_lean(classes, homophily, words):
    made = simulate.network(1000, 8000, classes, homophily=homophily)
    assert words in nl.describe(made.table, made.labels).page().headline


@pytest.mark.parametrize(
    "make",
    [
        lambda: nl.predict(PAIR, {"a": "x", "b": "y"}, method="vote"),
        lambda: nl.predict(LINE, {"n0": "x", "n60": "y"}, method="vote"),
        lambda: nl.predict(LINE, HALVES, method="harmonic", min_confidence=1),
        lambda: nl.predict(APART, ALONE, method="vote"),
        lambda: nl.predict(APART, ALONE, method="vote").explain("a1"),
        lambda: nl.rank(PAIR, {"a": "x", "b": "y"}, target="x", method="vote"),
        lambda: nl.rank(APART, ALONE, target="x", method="vote"),
        lambda: nl.rank(LINE, [f"n{index}" for index in range(15)], method="harmonic"),
        lambda: nl.compare(APART, ALONE, methods="vote", repeats=1),
        lambda: nl.compare(LINE, HALVES, methods="vote,activity-forest", repeats=2),
        lambda: nl.predict(LINE, Values(np.arange(2), np.array([1.0, 2.0])), method="vote"),
        lambda: nl.predict(LINE, Values(np.arange(0, 60, 2), np.zeros(30)), method="harmonic"),
        lambda: nl.predict(LINE, Values(np.arange(0, 60, 2), np.append(np.zeros(27), [5, 80, 9e6])), method="harmonic"),
        lambda: nl.predict(LINE, Values(np.arange(61), -np.arange(61.0)), method="harmonic"),
        lambda: nl.predict(APART, Values(np.arange(30), np.arange(30.0)), method="vote"),
        lambda: nl.predict(LINE, LabelSets(np.arange(30), np.eye(30, 2, dtype=bool), ("x", "y")), method="vote"),
        lambda: nl.predict(replace(timed("classes")[0], reading=Reading()), timed("classes")[1]),
        lambda: nl.fit(*untimed("sets")).predict(untimed("sets")[0]),
        lambda: nl.fit(*untimed("numbers")).predict(untimed("numbers")[0]),
        lambda: nl.fit(*timed("classes")).predict(*timed("classes")),
        lambda: nl.compare(LINE, Values(np.arange(0, 60, 2), np.zeros(30)), methods="vote,harmonic", repeats=2),
        lambda: nl.describe(PAIR),
        lambda: nl.describe(APART, ALONE),
        lambda: nl.describe(LINE, ["n1", "n2"]),
        lambda: nl.describe(nl.Network.from_edges(["a"], np.zeros(0, int), np.zeros(0, int))),
        lambda: nl.embed(PAIR),
        lambda: nl.embed(LINE, HALVES, dims=1, classifier="lda"),
        lambda: nl.embed(LINE, space=nl.embed(LINE).space),
        lambda: EdgeList(pa.table({"x": [1.5, None]}), result("describe").overview),
    ],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_degenerate_results_still_get_a_page(make, tmp_path):
    outcome = make()
    outcome.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text().rpartition("<script>")[0]
    assert "<h1>" in page
    assert not re.search(r"\b(nan|inf|None)\b", page + outcome._repr_html_())


@pytest.mark.parametrize("relative", [False, True])
def test_no_folder_is_named(relative, tmp_path, cli, monkeypatch):
    folder = tmp_path / "Private patron" / "secret case"
    folder.mkdir(parents=True)
    write_study(folder)
    write_table(pa.table({"node": data()[1]["node"], "age": range(75)}), folder / "ages.csv")
    monkeypatch.chdir(tmp_path)
    here = folder.relative_to(tmp_path) if relative else folder
    files, quick = [here / "edges.csv", here / "labels.csv"], ["-m", "vote"]
    for command, named in (
        (["predict", *files, *quick, "--attributes", here / "ages.csv"], "ages.csv"),
        (["rank", *files, *quick, "--target", MARKUP + "C"], "edges.csv"),
        (["compare", *files, *quick, "--export-splits", here / "splits.csv"], "splits.csv"),
        (["compare", "--study", here / "study.toml"], "study.toml"),
        (["describe", *files], "edges.csv"),
        (["embed", files[0], "--save", here / "space.parquet"], "edges.csv"),
    ):
        assert cli(*command, "--report", "report.html").status == 0
        page = (tmp_path / "report.html").read_text()
        assert named in page
        assert not re.search(f"Private|patron|secret|{tmp_path.name}", page)


@pytest.mark.parametrize(
    ("note", "cleaned"),
    [
        (r"C:\Users\Ann Lee\groups.csv: 3 nodes have no group.", "groups.csv: 3 nodes have no group."),
        ("Wrote the splits to ~/work/splits.csv.", "Wrote the splits to splits.csv."),
        ("mine (failed): No such file: '/home/ann/model.bin'", "mine (failed): No such file: 'model.bin'"),
        ("Not in gone/since/labels.csv: 3.", "Not in labels.csv: 3."),
        ("Columns: km/h, and/or 1 / 2.", "Columns: km/h, and/or 1 / 2."),
        ("Not in /home/ann/a.csv, 2 ('/r/python', '/r/rust').", "Not in a.csv, 2 ('/r/python', '/r/rust')."),
        ("Absent: 2 ('https://x.org/a.html', 'vuejs/vue.js').", "Absent: 2 ('https://x.org/a.html', 'vuejs/vue.js')."),
        ("Not in /home/ann/Bob's case/Sue's/a.csv: 3.", "Not in a.csv: 3."),
    ],
)
def test_paths_in_notes(note, cleaned):
    assert without_folders(note) == cleaned


def test_very_long_ids_do_not_swell_the_page(tmp_path):
    made = simulate.network(4000, 30_000)
    long = nl.Network(
        pa.array([name + "語<" * 200 for name in made.network.ids.to_pylist()], pa.large_string()),
        made.network.adjacency,
    )
    nl.describe(long).report(tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size < 10_000_000


def test_the_same_result_gives_the_same_file(tmp_path, monkeypatch):
    made = simulate.network(1500, 5000)
    for threads in "12":
        monkeypatch.setenv("NODELABEL_THREADS", threads)
        nl.describe(made.table, made.labels).report(tmp_path / f"{threads}.html")
    assert (tmp_path / "1.html").read_bytes() == (tmp_path / "2.html").read_bytes()


def test_a_report_does_not_overwrite_a_table(file):
    labels = file("labels.csv", "node,label\n")
    with pytest.raises(nl.InputError, match=r"end its name with \.html"):
        result("describe").report(labels)
    assert labels.read_text() == "node,label\n"


@pytest.mark.parametrize("kind", KINDS)
def test_a_notebook_gets_the_answer_without_a_script(kind):
    html = result(kind)._repr_html_()
    assert "<h1>" in html
    assert "<table>" in html
    assert "<script" not in html
    assert "<b id" not in html
    style = re.sub(r"/\*.*?\*/", "", html.partition("<style>")[2].partition("</style>")[0])
    assert all(rule.strip().startswith((".nodelabel", "@container")) for rule in re.findall(r"([^{}]*){", style))
    assert html.count("<style") == 1


def test_results_are_light_to_import():
    code = "import sys, nodelabel.results.result; print({'jinja2', 'numba', 'matplotlib'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_what_was_read_is_counted_as_in_the_summary():
    assert dict(nl.describe([*PAIR, ("a", "a")]).page().facts)["Read"].endswith("2 rows, 1 self loop")


def test_errors_that_differ_only_by_rounding_are_tied():
    made = simulate.network(20, 60, 2, homophily=0.8, seed=44)
    outcome = nl.compare(made.table, made.labels, methods="vote,harmonic")
    assert outcome.page().headline == "harmonic and vote share the lowest error, 19.0%"


def test_every_method_and_protocol_is_explained():
    words = [method_words(name) for name in METHODS]
    assert len(set(words)) == len(METHODS)
    assert method_words("unheard-of") not in words
    assert len(set(map(protocol_words, PROTOCOLS))) == len(PROTOCOLS)


def test_an_erratic_method_is_not_the_quickest_of_the_best():
    made = simulate.network(1000, 5000, 5, homophily=0.75)
    compared = nl.compare(made.table, made.labels, methods="gpa-dfst,gpa-spst,cwta-nwst", repeats=2)
    assert compared.table["verdict"].to_pylist() == ["worse", "worse", "best"]
    assert {stat.name: stat.value for stat in compared.page().stats}["Quickest of the best"] == "cwta-nwst"


def test_contacts_name_their_relations():
    source, target = np.array([0, 1, 0]), np.array([1, 0, 2])
    network = nl.Network.from_edges(["a", "b", "c"], source, target)
    relations = Relation("pays", source[:1], target[:1]), Relation("calls", source[1:], target[1:])
    _, told = replace(nl.describe(network).page().explorer, relations=relations).contents()
    assert [told["tieWords"][place] for place in told["ties"][0]] == ["pays, calls · weight 2", "calls · weight 1"]

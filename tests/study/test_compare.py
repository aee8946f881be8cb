import csv
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest

import nodelabel as nl
from nodelabel import simulate
from nodelabel.core.errors import InputError, NotApplicableError
from nodelabel.io.formats.output import write_table
from nodelabel.validation.lift import alc_prime


@pytest.fixture(scope="module")
def made():
    return simulate.network(200, 1200, homophily=0.8, weighted=True)


@pytest.fixture
def files(made, tmp_path):
    write_table(made.table, tmp_path / "edges.csv")
    write_table(made.labels, tmp_path / "labels.csv")
    return tmp_path / "edges.csv", tmp_path / "labels.csv"


def compare(made, methods, **settings):
    return nl.compare(made.network, made.labels, methods=methods, **{"repeats": 3} | settings)


def figures(result):
    return result.table.drop_columns("seconds").to_pylist()


@dataclass
class Spy:
    """Logs what it is shown, and knows nothing."""

    log: list = field(default_factory=list)

    def fit(self, dataset, labels, rng):
        self.ids, self.classes = np.array(dataset.network.ids), len(labels.classes)
        self.log.append(("fit", set(self.ids[labels.nodes]), set(self.ids)))
        return self

    def scores(self, nodes):
        self.log.append(("scores", set(self.ids[nodes])))
        return nl.Scores.from_mass(np.zeros((len(nodes), self.classes)))


class InductiveSpy(Spy):
    def score_new(self, dataset, nodes):
        assert dataset.network.ids.to_pylist()[: len(self.ids)] == self.ids.tolist()
        self.ids = np.array(dataset.network.ids)
        return self.scores(nodes)


class OnlineSpy(Spy):
    def reveal(self, node, code):
        self.log.append(("reveal", {self.ids[node]}, code))


class Broken:
    def __init__(self, error):
        self.error = error

    def fit(self, dataset, labels, rng):
        raise self.error


def test_the_default_is_the_papers_protocol(cli, files):
    run = cli("compare", *files)
    rows = list(csv.DictReader(io.StringIO(run.out)))
    assert len(rows) == 15
    assert {(row["task"], row["status"], row["repeats"]) for row in rows} == {("all", "ok", "10")}
    assert {"method", "task", "error", "error_sd", "auc_prime", "seconds", "macro_f1"} <= set(rows[0])
    assert f"Lowest error: {min(rows, key=lambda row: float(row['error']))['method']}" in run.err


def test_the_figures_are_those_of_predicting_each_split(made):
    result, truth = compare(made, "harmonic"), dict(zip(*made.labels.to_pydict().values(), strict=True))
    parts, errors = result.splits_table().to_pylist(), []
    for repeat in (1, 2, 3):
        known = {row["node"]: truth[row["node"]] for row in parts if (row["repeat"], row["part"]) == (repeat, "train")}
        predicted = nl.predict(made.network, known, method="harmonic").to_dict()
        errors.append(np.mean([label != truth[node] for node, label in predicted.items()]))
    (row,) = figures(result)
    assert (row["error"], row["error_sd"]) == pytest.approx((np.mean(errors), np.std(errors, ddof=1)))
    assert result.repeats["error"].to_pylist() == pytest.approx(errors)


def test_every_method_gets_the_same_splits_and_no_hidden_label(made):
    spies = {"first": Spy(), "second": Spy()}
    compare(made, spies, train_share=0.25)
    log = spies["first"].log
    assert log == spies["second"].log
    assert [(len(fit[1]), len(fit[1] | asked[1])) for fit, asked in zip(log[::2], log[1::2], strict=True)] == [
        (50, 200)
    ] * 3
    assert log[0][1] != log[2][1]


def test_a_figure_depends_on_the_seed_and_not_on_threads_or_company(made, monkeypatch):
    def error(methods, threads, seed=0):
        monkeypatch.setenv("NODELABEL_THREADS", threads)
        return figures(compare(made, methods, seed=seed))[-1]["error"]

    assert error("gpa-rwst", "1") == error("vote,wta-mst,gpa-rwst", "3") != error("gpa-rwst", "1", seed=1)


def test_each_repeat_of_a_given_split_draws_a_fresh_tree(made):
    split = compare(made, "vote", repeats=1).splits_table()
    vote, tree = figures(compare(made, "vote,wta-rwst", split=split))
    assert vote["error_sd"] == pytest.approx(0)
    assert tree["error_sd"] > 0.001


def test_one_vs_rest_has_a_task_for_each_class_and_no_evidence_is_the_commoner_class(made):
    result = compare(made, ["vote", Spy()], one_vs_rest=True)
    rows = figures(result)
    assert [(row["method"], row["task"]) for row in rows] == [(m, task) for m in ("vote", "spy") for task in "ABC"]
    assert all(row["error"] == row["baseline_error"] < 0.45 and row["no_evidence"] == 1 for row in rows[3:])
    assert result.summary["average"][0]["error"] == pytest.approx(np.mean([row["error"] for row in rows[:3]]))
    assert result.paper_tables()[0].header == ["method", "A", "B", "C", "Avg."]


def test_gaps_are_tested_against_the_best(made):
    best, twin, blind = figures(compare(made, {"vote": "vote", "twin": "vote", "blind": Spy()}))
    assert (best["best"], best["p_value"], twin["p_value"], twin["significant"]) == (True, None, 1, False)
    assert blind["significant"]
    assert blind["p_value"] < 1e-4


def test_inductive_learning_never_sees_a_test_node(made):
    spy = InductiveSpy()
    rows = figures(compare(made, [spy, Spy(), "vote", "gpa-mst"], protocol="inductive", repeats=1))
    (_, trained, present), (_, asked) = spy.log
    assert trained == present
    assert (len(asked), asked & present) == (100, set())
    assert [row["status"] for row in rows] == ["ok", "not applicable", "ok", "ok"]


def test_online_reveals_each_label_after_its_prediction(made):
    spy = OnlineSpy()
    compare(made, spy, protocol="online", repeats=1)
    asked, revealed = spy.log[1::2], spy.log[2::2]
    assert [event[0] for event in spy.log] == ["fit", *["scores", "reveal"] * 99, "scores"]
    assert [event[1] for event in revealed] == [event[1] for event in asked[:-1]]
    assert all(made.truth.codes[int(min(node)[1:])] == code for _, node, code in revealed)


def test_online_refits_a_method_that_cannot_take_a_label(made):
    class Refitting:
        def fit(self, dataset, labels, rng):
            from nodelabel.methods.vote import Vote

            return type("Fitted", (), {"scores": staticmethod(Vote().fit(dataset, labels, rng).scores)})()

    vote, exact = figures(compare(made, ["vote", Refitting()], protocol="online", train_share=0, refits=200))
    assert (vote["error"], "") == (exact["error"], exact["note"])
    spy = Spy()
    assert "25 at a time" in figures(compare(made, spy, protocol="online", refits=4, repeats=1))[0]["note"]
    assert [len(event[1]) for event in spy.log] == [100, 25, 125, 25, 150, 25, 175, 25]
    assert not any(fit[1] & asked[1] for fit, asked in zip(spy.log[::2], spy.log[1::2], strict=True))


def test_a_method_that_fails_is_reported_and_the_rest_go_on(made):
    class Misshapen(Spy):
        def scores(self, nodes):
            return super().scores(nodes[:1])

    methods = {"a": Broken(KeyError("x")), "b": Broken(NotApplicableError("No times.")), "c": Misshapen(), "d": "vote"}
    result = compare(made, methods, one_vs_rest=True)
    assert [row["status"] for row in result.summary["average"]] == ["failed", "not applicable", "failed", "ok"]
    assert "a (failed): KeyError: 'x'" in result.summary_lines()
    assert "| b | n/a | n/a | n/a | n/a |" in result.to_markdown()
    json.dumps(result.summary, allow_nan=False)
    with pytest.raises(NotApplicableError, match=r"No method ran.*No times"):
        compare(made, methods["b"])


def test_a_target_is_judged_by_its_ranking():
    rare = simulate.network(600, 5000, [0.95, 0.05], homophily=0.97)
    result = compare(rare, [Spy(), "harmonic"], target=" b", top=20)
    blind, harmonic = figures(result)
    assert (harmonic["task"], harmonic["best"], blind["significant"]) == ("B", True, True)
    assert (blind["auc_prime"], blind["alc_prime_k"], blind["alc_prime_k_p"]) == pytest.approx((0, 0, 1))
    assert harmonic["alc_prime_k"] > 0.5
    assert harmonic["auc_prime_p"] < 0.01
    assert all((result.labels.codes[split.test] == 1).sum() == 15 for split in result.splits)
    assert result.curves["harmonic"].found[-1] == 15


def test_exported_splits_without_training_labels_can_be_read_back_online(made):
    first = compare(made, "vote", protocol="online", train_share=0)
    assert figures(compare(made, "vote", protocol="online", split=first.splits_table())) == figures(first)
    with pytest.raises(InputError, match="both train and test"):
        compare(made, "vote", split=first.splits_table())


def test_exported_splits_give_the_same_results(cli, files, tmp_path):
    def errors(*more):
        summary = json.loads(cli("compare", *files, "--methods", "vote,gpa-dfst", "--json", *more).out)
        return [(row["error"], row["repeats"]) for row in summary["results"]]

    splits = tmp_path / "splits.csv"
    assert errors("--repeats", 12, "--export-splits", splits) == errors("--split", splits)


SQUARE = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")], dict(zip("abcde", "XXYYY", strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "node,part\na,train\nd,train\nb,test\nc,val\n",
        "Split;ID\r\nTrain;a\r\nTRAINING;d\r\n\r\ntest ;b\r\n;c\r\ntest;stranger\r\n",
        "a\ttrain\nd\ttrain\nb\ttest\nb\ttest\n",
    ],
)
def test_a_given_split_is_read_as_people_write_it(text, file):
    result = nl.compare(*SQUARE, methods="vote", split=file("split.csv", text))
    assert [tuple(row.values()) for row in result.splits_table().to_pylist()] == [
        ("a", "train", 1),
        ("d", "train", 1),
        ("b", "test", 1),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,part\na,train\nb,exam\n", "row 3: the part is 'exam'"),
        ("node,part\na,train\nb,test\na,test\n", "row 4: the node 'a' has another part in row 2"),
        ("node,part,repeat\na,train,1\nb,test,1\na,train,2\n", "repeat 2: a split needs"),
        ("node,part\nx,train\ny,test\n", "names no labelled node"),
        ("node,one,two\na,train,test\n", "the columns node and part"),
    ],
)
def test_a_bad_split_is_refused(text, message, file):
    with pytest.raises(InputError, match=message):
        nl.compare(*SQUARE, methods="vote", split=file("split.csv", text))


def test_groups_are_never_divided(made):
    spellings = "team ", "Team\u00a0", "TEAM  "
    groups = {
        "node": [f"n{node}" for node in range(190)],
        "group": [f"{spellings[node % 3]}{node // 10}" for node in range(190)],
    }
    result = compare(made, "vote", groups=groups)
    for split in result.splits:
        assert set(np.bincount(result.labels.nodes[split.train] // 10, minlength=19)[:19]) == {0, 10}
    assert "10 labelled nodes have no group" in result.summary["notes"][0]


def test_class_names_stay_text_in_markdown_and_latex(tmp_path):
    labels = dict(zip("abcde", ["<b>|*x*"] * 2 + [r"\input{a}_&%"] * 3, strict=True))
    result = nl.compare(SQUARE[0], labels, methods="vote,harmonic", one_vs_rest=True)
    result.write(tmp_path / "table.md")
    result.write(tmp_path / "table.tex")
    assert r"| method | \<b\>\|\*x\* | \\input{a}\_\&% | Avg. |" in (tmp_path / "table.md").read_text("utf-8")
    assert r"& \textbackslash{}input\{a\}\_\&\% & Avg. \\" in (tmp_path / "table.tex").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--methods", "vot"], "Did you mean vote"),
        (["--methods", ","], "No method was named"),
        (["--train-share", "50"], "such as 0.5"),
        (["--train-share", "nan"], "such as 0.5"),
        (["--repeats", "0"], "repeats is 0"),
        (["--target", "D"], "The classes are 'A', 'B', 'C'"),
        (["--top", "5"], "needs --target"),
        (["--param", "members=0"], "at least 1"),
        (["--param", "algorithm=wilsn"], "wilson or broder"),
        (["--out", "table.pdf"], "cannot write this format"),
        (["--study", "study.toml"], "belongs in the study's file"),
    ],
)
def test_bad_options_are_refused(arguments, message, cli, files):
    run = cli("compare", *files, *arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_splits_are_not_exported_over_an_input(cli, files):
    before = files[1].read_bytes()
    assert cli("compare", *files, "--export-splits", files[1]).status == 2
    assert files[1].read_bytes() == before


def test_nodes_without_evidence_do_not_lead_the_ranking_for_a_rare_target():
    sparse = simulate.network(1500, 3000, [0.94, 0.06], homophily=0.9, shape="uniform")
    result = compare(sparse, "link", target="B", train_share=0.2, repeats=1)
    (row,), (split,) = figures(result), result.splits
    ranking = nl.rank(sparse.network, result.labels[split.train], target="B", method="link")
    achieved = alc_prime(ranking.table["score"].to_numpy(), sparse.truth.codes[ranking.nodes] == 1, 120)
    assert row["no_evidence"] > 0.05
    assert row["alc_prime_k"] == pytest.approx(achieved, abs=0.1)


def test_a_target_that_no_split_can_test_is_pointed_out():
    result = nl.compare([(1, 2), (2, 3)], {1: "spy", 2: "clerk", 3: "clerk"}, methods="vote", target="spy")
    assert "No ranking could be judged" in repr(result)


def test_splits_and_groups_may_be_indexed_by_node(file, tmp_path):
    parts = pd.Series({"a": "train", "d": "train", "b": "test"}, name="part")
    parts.to_frame().to_parquet(tmp_path / "split.parquet")
    numbered = parts.rename_axis("page").reset_index()
    for split in parts, parts.to_frame(), file("s.csv", parts.to_csv()), tmp_path / "split.parquet", numbered:
        assert nl.compare(*SQUARE, methods="vote", split=split).splits_table()["node"].to_pylist() == ["a", "d", "b"]
    schools = pd.Series(dict(zip("abcde", "PQPQQ", strict=True)), name="school")
    for groups in schools, file("g.csv", schools.rename_axis("node").reset_index().to_csv()):
        splits = nl.compare(*SQUARE, methods="vote", groups=groups).splits
        assert {tuple(split.train) for split in splits} == {(0, 2), (1, 3, 4)}


def test_labels_that_a_split_leaves_out_are_counted():
    result = nl.compare(*SQUARE, methods="vote", split={"a": "train", "d": "train", "b": "test"})
    assert "2 labelled nodes have no row" in repr(result)


def test_groups_too_uneven_for_the_share_are_pointed_out(made):
    uneven = compare(made, "vote", groups={f"n{node}": int(node < 20) for node in range(200)}, repeats=10)
    assert "trained on 10% to 90% of the labels" in repr(uneven)
    assert "trained on" not in repr(compare(made, "vote", groups={f"n{node}": node // 10 for node in range(200)}))


def test_no_worker_thread_is_the_first_to_import_scikit_learn():
    """Two that did so at once could each find the other's modules half loaded."""
    check = """
import sys, threading, nodelabel as nl
late = []
in_worker = lambda: threading.current_thread() is not threading.main_thread()
sys.addaudithook(lambda event, about: event == "import" and in_worker() and late.append(about[0]))
log = nl.simulate.log(60, 2000)
nl.compare(log.table, log.labels, methods="talk", repeats=2)
print([name for name in late if name.startswith("sklearn")])
"""
    environment = os.environ | {"NODELABEL_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", check], env=environment, text=True).strip() == "[]"

import json
import sqlite3
import sys
from contextlib import closing
from dataclasses import dataclass

import pytest

import nodelabel as nl
from nodelabel import simulate
from nodelabel.core.errors import InputError
from nodelabel.io.formats.output import write_table
from nodelabel.methods.vote import Vote
from nodelabel.study.store import StoredTrials, open_store
from nodelabel.study.trials import Job

STUDY = """
methods = ["vote", "cwta-dfst"]
train_shares = [0.2, 0.5]
repeats = 2

[params]
cwta-dfst.members = 3

[[network]]
name = "small"
data = "edges.csv"
labels = ["labels.csv", "some.csv"]

[[network]]
data = "edges.csv"
directed = true
labels.ranked = { file = "labels.csv", target = "A", train_shares = 0.5 }
"""


@pytest.fixture
def study(tmp_path, file):
    made = simulate.network(120, 600, homophily=0.8)
    for name, table in (("edges", made.table), ("labels", made.labels), ("some", made.known(0.5))):
        write_table(table, tmp_path / f"{name}.csv")
    return file("study.toml", STUDY)


def figures(result):
    return result.table.drop_columns("seconds").to_pylist()


def counts(result):
    return result.summary["trials_run"], result.summary["trials_resumed"]


@dataclass(frozen=True)
class Interrupted(Vote):
    def fit(self, dataset, labels, rng):
        FITS_LEFT.pop() if FITS_LEFT else sys.exit()
        return super().fit(dataset, labels, rng)


FITS_LEFT = []


@pytest.fixture
def interrupted(monkeypatch):
    monkeypatch.setitem(sys.modules, Interrupted.__module__, sys.modules[__name__])
    return Interrupted()


def test_a_study_is_compare_on_each_setting(study):
    rows = figures(nl.run_study(study))
    assert [(row["network"], row["labelling"], row["train_share"]) for row in rows[::2]] == [
        *(("small", labelling, share) for labelling in ("labels", "some") for share in (0.2, 0.5)),
        ("edges.csv", "ranked", 0.5),
    ]
    files, settings = (study.parent / "edges.csv", study.parent / "some.csv"), {"train_share": 0.2, "repeats": 2}
    alone = figures(nl.compare(*files, methods="vote,cwta-dfst", params={"members": 3}, **settings))
    assert [{name: row[name] for name in alone[0]} for row in rows[4:6]] == alone
    assert rows[0]["alc_prime_k"] is None is not rows[-1]["alc_prime_k"]


def test_an_interrupted_study_goes_on_where_it_stopped(study, interrupted):
    FITS_LEFT[:] = range(3)
    with pytest.raises(SystemExit):
        nl.run_study(study, methods=["cwta-dfst", interrupted])
    FITS_LEFT[:] = range(100)
    resumed = nl.run_study(study, methods=["cwta-dfst", interrupted])
    assert (counts(resumed), len(FITS_LEFT)) == ((13, 7), 93)
    (study.parent / "study.results.db").unlink()
    assert figures(resumed) == figures(nl.run_study(study, methods=["cwta-dfst", interrupted]))


def test_only_what_has_changed_runs_again(study):
    first, again = nl.run_study(study), nl.run_study(study)
    assert (counts(first), counts(again), again.table) == ((20, 0), (0, 20), first.table)
    for old, new, expected in [("repeats = 2", "repeats = 3", (10, 20)), ("members = 3", "members = 5", (15, 15))]:
        study.write_text(study.read_text().replace(old, new))
        assert counts(nl.run_study(study)) == expected
    some = study.parent / "some.csv"
    some.write_text(some.read_text().replace(",A", ",B", 1))
    assert counts(nl.run_study(study)) == (12, 18)
    with (study.parent / "edges.csv").open("a") as edges:
        edges.write("n0,n1\n")
    assert counts(nl.run_study(study)) == (30, 0)


def test_a_predictor_joins_by_entry_point(study, cli, tmp_path, monkeypatch):
    (tmp_path / "plugin.py").write_text("from nodelabel.methods.vote import Vote\nclass Mine(Vote): pass\n")
    (tmp_path / "plugin-1.dist-info").mkdir()
    (tmp_path / "plugin-1.dist-info/METADATA").write_text("Name: plugin\nVersion: 1\n")
    (tmp_path / "plugin-1.dist-info/entry_points.txt").write_text("[nodelabel.predictors]\nmine = plugin:Mine\n")
    monkeypatch.syspath_prepend(tmp_path)

    def run():
        return json.loads(cli("compare", "--study", study, "--methods", "vote,mine,cwta-dfst", "--json").out)

    vote, mine, _ = run()["settings"][0]["results"]
    assert (mine["method"], mine["error"]) == ("mine", vote["error"])
    with (tmp_path / "plugin.py").open("a") as source:
        source.write("# edited\n")
    assert run()["trials_run"] == 10


def test_the_command_writes_a_table_for_each_setting_and_spares_its_files(study, cli):
    assert cli("compare", "--study", study, "--out", study.parent / "tables.tex").status == 0
    assert (study.parent / "tables.tex").read_text("utf-8").count(r"\begin{tabular}") == 5
    for name in ("some.csv", "study.results.db"):
        assert cli("compare", "--study", study, "--out", study.parent / name).status == 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("repeats", "repeets", "Did you mean repeats"),
        ("repeats = 2", 'repeats = "2"', "must be a whole number"),
        ("repeats = 2", "repeats = ", "is not TOML.*line 4"),
        ("[0.2, 0.5]", "[20, 50]", "such as 0.5"),
        ("[0.2, 0.5]", '["half"]', "Give fractions"),
        ("some.csv", "none.csv", "none.csv does not exist"),
        ('"small"', '"edges.csv"', "two networks are called"),
        ("members = 3", "members = 2.5", "a whole number"),
        ("repeats = 2", 'results = "labels.csv"', "cannot hold the study's results"),
        (STUDY, "repeats = 2", "names no network"),
    ],
)
def test_a_bad_study_is_refused_before_any_work(study, old, new, message):
    before = {path: path.read_bytes() for path in study.parent.glob("*.csv")}
    study.write_text(STUDY.replace(old, new))
    with pytest.raises(InputError, match=message):
        nl.run_study(study)
    assert {path: path.read_bytes() for path in study.parent.iterdir() if path != study} == before


VERSION_1 = """
PRAGMA application_id = 1313624916;
PRAGMA user_version = 1;
CREATE TABLE trials (fingerprint TEXT, task TEXT, repeat INTEGER, setting TEXT, method TEXT, measures TEXT,
    notes TEXT, losses BLOB, PRIMARY KEY (fingerprint, task, repeat));
INSERT INTO trials VALUES ('f1', 'all', 0, 'a, b, 0.5', 'vote', '{"error": 0.25, "auc_prime": null}', '["Slow."]',
    x'7801010400fbff0001000000070002');
"""


def database(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def test_a_version_1_store_opens(tmp_path):
    with open_store(database(tmp_path / "old.db", VERSION_1)) as connection:
        stored = StoredTrials(connection, "", {"vote": "f1"})
        trial = stored.recall(Job("all", "vote", 0))
        assert (trial.measures["error"], trial.losses.tolist(), trial.notes) == (0.25, [0, 1, 0, 0], ["Slow."])
        assert stored.recall(Job("all", "vote", 1)) is None


@pytest.mark.parametrize(
    ("script", "message"),
    [(VERSION_1.replace("version = 1", "version = 2"), "has format 2"), ("CREATE TABLE mine (x)", "not of a study")],
)
def test_a_newer_or_foreign_store_is_refused_and_left_alone(study, script, message):
    path = database(study.parent / "study.results.db", script)
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        nl.run_study(study)
    assert path.read_bytes() == before


def test_other_methods_can_be_run_from_a_study_with_parameters(study):
    assert set(nl.run_study(study, methods="vote").table["method"].to_pylist()) == {"vote"}
    study.write_text(STUDY.replace("members", "memberz"))
    with pytest.raises(InputError, match="memberz"):
        nl.run_study(study, methods="vote")


def test_the_store_may_be_in_the_home_folder(study, tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    study.write_text(f'results = "~/kept.db"{STUDY}')
    nl.run_study(study)
    assert (tmp_path / "home/kept.db").is_file()

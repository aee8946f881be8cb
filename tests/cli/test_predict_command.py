import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

import nodelabel as nl
from nodelabel import simulate
from nodelabel.cli import output


@pytest.fixture
def inputs(file):
    made = simulate.network(200, 900, seed=1)
    tables = {"edges.csv": made.table, "labels.csv": made.known(0.4)}
    return [file(name, table.to_pandas().to_csv(index=False)) for name, table in tables.items()]


def test_the_table_goes_to_standard_output_and_the_summary_beside_it(cli, inputs):
    run = cli("predict", *inputs)
    assert run.status == 0
    assert run.out.splitlines()[0] == "node,label,confidence,reason,p_A,p_B,p_C,supported"
    assert len(run.out.splitlines()) == 121
    assert "Estimated accuracy" in run.err


def test_json_is_the_summary_alone(cli, inputs, tmp_path):
    run = cli(
        "predict", *inputs, "--json", "--out", tmp_path / "out.csv", "--method", "harmonic", "--param", "normalise=yes"
    )
    summary = json.loads(run.out)
    assert (summary["nodes"], summary["edges"]) == (200, 900)
    assert summary["accuracy_interval"][0] < summary["estimated_accuracy"] < summary["accuracy_interval"][1]
    assert summary["baseline_accuracy"] < summary["estimated_accuracy"]
    assert "adjusted for class sizes" in (tmp_path / "out.csv").read_text()


def test_few_labels_give_no_estimate(cli, inputs, file):
    run = cli("predict", inputs[0], file("few.csv", "n0,A\nn199,C\n"), "--json")
    assert json.loads(run.out)["estimated_accuracy"] is None


def test_predictions_attach_to_a_graph_file(cli, inputs, tmp_path):
    assert cli("predict", *inputs, "--out", tmp_path / "out.graphml").status == 0
    nodes = nx.read_graphml(tmp_path / "out.graphml").nodes.values()
    assert sum(node["known"] for node in nodes) == 80
    assert all(node["class"] in "ABC" and 0 < node["confidence"] <= 1 for node in nodes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "harmonik"], "Did you mean harmonic"),
        (["--method", "spreading", "--param", "alpha=high"], "must be a number"),
        (["--method", "spreading", "--param", "alpha=2"], "between 0 and 1"),
        (["--method", "vote", "--param", "alpha=0.5"], "vote.weighted"),
        (["--method", "activity-forest"], "needs a log or mail"),
        (["--explain", "nobody"], "no node 'nobody'"),
        (["--out", "out.pdf"], "cannot write this format"),
        (["--out", "missing/out.csv"], "does not exist"),
        (["--out", "labels.csv"], "is an input"),
        (["--report", "./edges.csv"], "is an input"),
        (["--report", "page.pdf"], ".html"),
        (["--attributes", "missing.csv"], "missing.csv cannot be read"),
    ],
)
def test_bad_requests_get_one_message_and_change_no_file(cli, inputs, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    run = cli("predict", *inputs, *options)
    assert (run.status, run.out, len(run.err.splitlines())) == (2, "", 1)
    assert message in run.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("failure", "status", "message"), [(KeyboardInterrupt, 130, "Interrupted"), (MemoryError, 1, "Out of memory")]
)
def test_an_interruption_leaves_earlier_output(cli, inputs, file, monkeypatch, failure, status, message):
    def fail(*arguments):
        raise failure

    monkeypatch.setattr("nodelabel.io.formats.output._lines", fail)
    out = file("out.csv", "earlier")
    run = cli("predict", *inputs, "--method", "vote", "--out", out)
    assert (run.status, out.read_text()) == (status, "earlier")
    assert message in run.err


def test_markup_and_escapes_stay_text_at_a_terminal(capsys):
    result = nl.predict([("a", "[red]x\x1b[2J"), ("b", "<script>")], {"a": "A", "b": "B"}, method="vote")
    output._print_table(result.table.select(["node", "label"]))
    shown = capsys.readouterr().out
    assert r"[red]x\x1b[2J" in shown
    assert "<script>" in shown


def test_help_loads_no_numerical_library():
    check = "import sys\nfrom nodelabel.cli.main import main\nmain(['--help'])\nprint(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout
    assert "predict" in printed
    assert not {"numpy", "numba", "scipy", "sklearn", "pyarrow", "rich"} & set(printed.splitlines()[-1].split())


def test_a_damaged_or_full_kernel_cache_only_costs_time(inputs, tmp_path):
    cache = tmp_path / "cache"
    check = "import sys, nodelabel\nprint(len(nodelabel.predict(*sys.argv[1:], method='vote')))"

    def run(prelude=""):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
        return subprocess.check_output([sys.executable, "-B", "-c", prelude + check, *inputs], env=environment)

    no_room = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
    assert run(no_room) == (rows := run())
    indexes = list(cache.rglob("*.nbi"))
    for index in indexes:
        index.write_bytes(b"")
    assert run() == rows
    assert any(index.stat().st_size for index in indexes)


@pytest.mark.parametrize("has_cache_folder", [True, False])
def test_it_runs_where_the_install_folder_cannot_be_written(inputs, tmp_path, has_cache_folder):
    """Files stand where the cache folders would go, which stops root too."""
    site, cache = tmp_path / "site", tmp_path / "cache"
    shutil.copytree(Path(nl.__file__).parent, site / "nodelabel", ignore=shutil.ignore_patterns("__pycache__"))
    for package in site.rglob("__init__.py"):
        package.with_name("__pycache__").touch()
    cache.mkdir() if has_cache_folder else cache.touch()
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(cache), "HOME": str(cache)}
    call = [sys.executable, "-m", "nodelabel", "predict", *inputs, "--method", "vote"]
    done = subprocess.run(call, env=environment, capture_output=True, text=True, check=True)
    assert len(done.stdout.splitlines()) == 121
    assert any(cache.rglob("*.nbi")) == has_cache_folder


def test_a_name_may_start_with_a_tilde(cli, file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file("~e.csv", "source,target\na,b\n")
    assert cli("describe", "~e.csv", "--out", "~o.csv").status == 0
    assert (tmp_path / "~o.csv").exists()


def test_an_input_is_safe_under_any_name(cli, inputs, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert "is an input" in cli("describe", "~/edges.csv", "--out", inputs[0]).err
    assert "is an input" in cli("cooccur", inputs[0], "--out=~").err
    assert cli("describe", inputs[0], "--out=~/out.csv").status == 0
    with inputs[0].open() as edges:
        call = [sys.executable, "-m", "nodelabel", "describe", "-", "--out", inputs[0]]
        assert b"is an input" in subprocess.run(call, stdin=edges, capture_output=True).stderr


@pytest.mark.parametrize(("verb", "option"), [("compare", "--export-splits"), ("embed", "--save"), ("cooccur", "-o")])
def test_a_dash_never_becomes_a_file(cli, inputs, tmp_path, monkeypatch, verb, option):
    monkeypatch.chdir(tmp_path)
    run = cli(verb, *inputs[: 2 if verb == "compare" else 1], option, "-", *["-m", "vote"] * (verb == "compare"))
    assert run.status == 2
    assert "standard output" in run.err
    assert not (tmp_path / "-").exists()


def test_one_row_is_singular(cli, inputs, tmp_path):
    assert "Wrote 1 row to" in cli("describe", inputs[0], "--out", tmp_path / "out.csv").err


@pytest.mark.parametrize("instead", [["--audit"], ["--suggest", 3], ["--explain", "n1"]])
def test_a_graph_format_for_a_plain_table_is_refused_before_reading(cli, tmp_path, instead):
    run = cli("predict", tmp_path / "absent.csv", *instead, "--out", tmp_path / "out.gexf")
    assert run.status == 2
    assert "cannot write this format" in run.err

"""Spark, with executors in processes of their own, gives what DuckDB gives."""

import json
import os
import shutil
import sys

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import csv

import nodelabel as nl
from nodelabel.dataset.logs import open_log
from tests.records.test_activity_features import layer_edges

MASTER = "local-cluster[2,1,1024]"
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
pytestmark = pytest.mark.xdist_group("spark")


@pytest.fixture(scope="module")
def spark():
    pyspark = pytest.importorskip("pyspark", reason="the spark extra is not installed")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Java is not installed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "ERROR",
            "spark.sql.shuffle.partitions": "2",
            # On tiny data, optimising Java and query code costs far more than running it.
            "spark.driver.extraJavaOptions": QUICK_JAVA,
            "spark.executor.extraJavaOptions": QUICK_JAVA,
            "spark.sql.codegen.wholeStage": "false",
            "spark.locality.wait": "0",
            "spark.sql.session.timeZone": "Asia/Tokyo",
        }
        session = pyspark.sql.SparkSession.builder.master(MASTER).config(map=settings).getOrCreate()
        yield session
        session.stop()


@pytest.fixture(scope="module")
def mail():
    """With zones, repeats, lists of recipients, mail to self and to nobody, and bad dates."""
    rows = nl.simulate.log(40, 3000).table.to_pylist()
    for number, row in enumerate(rows):
        row["time"] = row["time"].isoformat() + ("-08:00", "Z", "+05:30")[int(row["sender"][1:]) % 3]
        row["recipient"] += "; n1" * (number % 50 == 0)
    odd = [{"time": "1979-12-31T21:00:00Z"}, {"time": "soon"}, {"time": None}, {"recipient": None}, {"type": "BCC"}]
    return pa.Table.from_pylist([*rows, *rows[:100], *(rows[7] | change for change in odd)])


def assert_same(on_spark, on_duckdb):
    assert on_spark.table.column_names == on_duckdb.table.column_names
    assert len(on_duckdb) > 10
    for name, ours, theirs in zip(
        on_spark.table.column_names, on_spark.table.columns, on_duckdb.table.columns, strict=True
    ):
        if pa.types.is_floating(ours.type):
            np.testing.assert_allclose(np.asarray(ours), np.asarray(theirs), rtol=1e-9, err_msg=name)
        else:
            assert ours.to_pylist() == theirs.to_pylist(), name
    assert on_spark.summary | {"input": ""} == on_duckdb.summary | {"input": ""}


def test_features_of_a_data_frame(spark, mail, monkeypatch):
    frame, options = spark.createDataFrame(mail).repartition(2), {"aliases": {"n2": "n3"}}
    returned, to_arrow = [], type(frame).toArrow
    monkeypatch.setattr(type(frame), "toArrow", lambda self: returned.append(to_arrow(self)) or returned[-1])
    assert_same(nl.features(frame, **options), nl.features(mail, **options))
    assert max(map(len, returned)) <= 1000 < len(mail)
    assert spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 3  # the driver and two executors


def test_layers(spark, mail):
    assert layer_edges(nl.load(spark.createDataFrame(mail))) == layer_edges(nl.load(mail)) != []


def test_the_network_command(spark, mail, cli, tmp_path):
    csv.write_csv(mail, path := tmp_path / "log.csv")
    options = ("--undirected", "--min-messages", 3, "--since", "2024-03")
    expected = cli("network", path, *options).out
    assert expected.count("\n") > 10
    assert cli("network", path, *options, "--engine", "spark", "--master", MASTER).out == expected
    summary = json.loads(cli("network", path, *options, "--engine", "spark", "--json").out)
    assert summary["edges"] == expected.count("\n") - 1


def test_payments_that_the_executors_read(spark, tmp_path):
    rng = np.random.default_rng(0)
    columns = {name: rng.integers(9, size=400) for name in ("payer", "payee", "amount.eur")}
    csv.write_csv(pa.table(columns | {"time": 1_700_000_000 + rng.integers(3, size=400)}), path := tmp_path / "pay.csv")
    options = {"weight_column": "amount.eur"}
    assert_same(nl.network(path.as_uri(), engine="spark", **options), nl.network(path, **options))


def test_cooccur(spark):
    rng = np.random.default_rng(0)
    document = np.repeat(np.arange(900), 3)
    mentions = pa.table(
        {"document": document, "entity": [f"e{n}" for n in document % 6 * 5 + rng.integers(5, size=2700)]}
    )
    tags = pa.table({"document": np.arange(900), "topic": [f"t{n % 6 // 2}" for n in range(900)]})
    expected = nl.cooccur(mentions, tags, all_components=True)
    found = nl.cooccur(spark.createDataFrame(mentions), spark.createDataFrame(tags), all_components=True)
    assert_same(found, expected)
    assert found.labels.to_pylist() == expected.labels.to_pylist() != []


def test_bad_input_is_a_message(spark):
    frame = spark.createDataFrame(pa.table({"from": ["a"], "to": ["b"], "time": ["31/12/2001"]}))
    with pytest.raises(nl.InputError, match="must hold timestamps"):
        nl.features(frame)
    amounts = pa.table({"from": ["a"] * 3, "to": ["b"] * 3, "time": [1.7e9] * 3, "amount": ["1", "2", "3,5"]})
    with pytest.raises(nl.NodelabelError, match="'3,5' is not a plain number"):
        nl.network(spark.createDataFrame(amounts))
    with pytest.raises(nl.InputError, match="already running"):
        nl.features(frame, master="local[1]")


def test_rounded_ids_are_refused(spark):
    for ids in ([np.nan, 1.2346e17], np.float32([1, 2**24]), ["b", "1.2346E+17"], [[1.0], [2.0, -1.2346e17]]):
        log = spark.createDataFrame(pa.table({"from": [1, 2], "to": ids, "time": [1.7e9] * 2}))
        with pytest.raises(nl.InputError, match="'to' is a rounded number"):
            nl.network(log)
    sound, rounded = (spark.createDataFrame(pa.table({"paper": [paper], "name": ["a"]})) for paper in (1.0, 1.2346e17))
    with pytest.raises(nl.InputError, match=r"the mentions: .*'paper' is a rounded number"):
        nl.cooccur(rounded)
    with pytest.raises(nl.InputError, match=r"the tags: .*'paper' is a rounded number"):
        nl.cooccur(sound, rounded)


def test_times_are_those_of_the_local_reader_in_any_zone(spark, file):
    clocks = ["03-31 02:30:00", "10-27 01:30:00.25", "03-31T02:30Z", "06-02 09:00:00 PST", "06-02 09:00:00 CEST"]
    clocks += ["06-02T09:00+05:45", "06-02 09:00:00 -0330", "06-02 09:00:00-04", "06-02"]
    path = file("log.csv", "from,to,time\n" + "".join(f"n{n},hub,2024-{clock}\n" for n, clock in enumerate(clocks)))

    def times(data, **options):
        with open_log(data, options) as log:
            rows = log.records.log.rows
            rows = rows if isinstance(rows, pa.Table) else rows.toArrow()
        return rows.sort_by("sender").select(["time", "offset"]).to_pylist()

    spark.conf.set("spark.sql.session.timeZone", "Europe/Berlin")
    try:
        assert times(path.as_uri(), engine="spark") == times(path)
    finally:
        spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")


@pytest.mark.parametrize(
    ("second_part", "message"),
    [
        (b"to,from,time\nb,a,2024-01-05\n", "header"),
        ("from,to,time\nRené,Renê,2024-01-05\n".encode("cp1252"), "`encoding`"),
        (b"from,to,time\nb,a,5 Jan 2024\n", "must hold timestamps"),
    ],
)
def test_parts_that_spark_would_misread_are_refused(spark, tmp_path, second_part, message):
    (folder := tmp_path / "log.csv").mkdir()
    (folder / "1.csv").write_text("from,to,time\n" + "a,b,2024-01-05\n" * 9)
    (folder / "2.csv").write_bytes(second_part)
    with pytest.raises(nl.NodelabelError, match=message):
        nl.network(folder.as_uri(), engine="spark")


def test_what_only_the_local_reader_can_tell_apart_is_refused(spark):
    with pytest.raises(nl.InputError, match="two kinds of node with the same ids"):
        nl.network(spark.createDataFrame(pa.table({"user_id": [1], "item_id": [1], "time": [1.7e9]})))
    with pytest.raises(nl.InputError, match="one name a row"):
        nl.cooccur(spark.createDataFrame(pa.table({"paper": [1], "authors": ["Oak; Yew"]})))


@pytest.mark.parametrize("timed", [False, True])
def test_from_a_log_on_spark_to_predictions(spark, cli, tmp_path, timed):
    rng = np.random.default_rng(0)
    customer = rng.integers(60, size=900)
    log = {
        "customer": [f"c{n}" for n in customer],
        "shop": [f"s{n}" for n in customer % 2 * 4 + rng.integers(6, size=900)],
    }
    log |= {"time": 1_700_000_000 + 3600 * np.arange(900), "type": rng.choice(["web", "till"], 900)}
    csv.write_csv(pa.table(log | {"amount": rng.integers(1, 90, 900)}), tmp_path / "log.csv")
    days = ["2023-12-01", "2023-12-10", "2023-12-20"][: 3 if timed else 1]
    rows = [f"c{n},{n % 2 if n < 40 or day != days[-1] else ''},{day}" for n in range(60) for day in days]
    (tmp_path / "labels.csv").write_text("\n".join(["node,label,day", *rows]))
    verb = ["rank", "--target", "1", "--label-time-column", "day"] if timed else ["predict"]
    here = cli(*verb, tmp_path / "log.csv", tmp_path / "labels.csv")
    there = cli(*verb, (tmp_path / "log.csv").as_uri(), tmp_path / "labels.csv", "--engine", "spark")
    assert there.status == 0, there.err
    assert there.out == here.out and len(here.out.splitlines()) == 21

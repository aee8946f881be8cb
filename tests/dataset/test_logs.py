import json

import numpy as np
import pandas as pd
import pytest

import nodelabel as nl

T = "2001-12-31 17:05"
CLEAN = {("ann", "bo"): 1, ("ann", "cy"): 1, ("bo", "cy"): 1}


def edges(data, **options):
    return {(row["source"], row["target"]): row["weight"] for row in nl.network(data, **options).table.to_pylist()}


def feature(data, name, **options):
    table = nl.features(data, **options).table
    return dict(zip(table["node"].to_pylist(), table[name].to_pylist(), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        f"sender,recipient,time\nann,bo,{T}\nann,cy,{T}\nbo,cy,{T}\n",
        f"ann,bo,{T}\nann,cy,{T}\nbo,cy,{T}\n",
        f"ann,bo,{T},to\nann,cy,{T},cc\nann,cy,{T},bcc\nbo,cy,{T},to\n",
        f"from,to,time,type\nann,bo,{T},TO\nann,cy,{T},resent-to\nbo,cy,{T},cc\n",
        f'Date,To,From\n{T},"bo, cy",ann\n{T},cy,bo\n',
        f"from,to,when\nann,bo; cy;,{T}\nbo,cy,{T}\n",
        f"from,to,written\nann,bo|cy,{T}\nbo,cy,{T}\n",
        f"from,to,time\nann,\"['bo', 'cy']\",{T}\nbo,['cy'],{T}\n",
        f"from,to,cc,time\nann,bo,cy,{T}\nbo,cy,NA,{T}\n",
        f"From,To,Cc,Bcc,Sent\nann,bo,cy,cy,{T}\nbo,,,cy,{T}\n",
        "from,to,date,time\nann,bo,31/12/2001,5:05 PM\nann,cy,31/12/2001,5:05 PM\nbo,cy,31/12/2001,17:06\n",
        "Sender,Recipient,Time (sec. since 1998)\nann,bo,217598400\nann,cy,217598400\nbo,cy,217598400\n",
        f",id,from,to,time\n0,7,ann,bo,{T}\n1,8,ann,cy,{T}\n2,9,bo,cy,{T}\n",
        f"message_id,from,to,time\n<1>,ann,bo,{T}:00\n<1>,ann,cy,{T}:02\n1,ann,cy,{T}:09\n,bo,cy,{T}\n",
    ],
)
def test_layouts_of_one_log(text, file):
    path = file("log.csv", text)
    assert edges(path) == CLEAN
    assert feature(path, "AvgRecip") == {"ann": 2, "bo": 1, "cy": None}
    assert nl.load(path).reading.kind == "transaction table"


def test_lists_and_numbers_in_a_data_frame():
    frame = pd.DataFrame({"from": [7.0, 8.0, 9.0], "to": [[8, 9], [9], []], "time": pd.to_datetime([T] * 3)})
    assert edges(frame) == {("7", "8"): 1, ("7", "9"): 1, ("8", "9"): 1}
    assert feature(frame, "OutVolume") == {"7": 1, "8": 1, "9": 1}


def test_addresses_in_cells():
    log = {"from": ["Ann <Ann@X.org>"], "to": ["Doe, John <j@x.org>, k at x.org"], "cc": ["J@x.org"], "date": [T]}
    assert edges(log) == {("ann@x.org", "j@x.org"): 1, ("ann@x.org", "k@x.org"): 1}


@pytest.mark.parametrize(
    "name", ["007", "NA", "C#", "1e3", "Doe, J", "Zoë", "@Ann", "<script>", "Bar @ Home", "[bot]", "A &amp; B"]
)
def test_an_odd_id_stays_whole(name):
    assert edges({"from": ["7"], "to": [name], "time": [T]}) == {("7", name): 1}


@pytest.mark.parametrize("payee", ["Acme, Inc.", "Acme|4412", "Acme; Sons"])
def test_a_payees_name_is_not_split(payee):
    log = {"from": ["a", "a"], "to": ["Acme", payee], "time": [T] * 2, "amount": [1, 2]}
    assert edges(log) == {("a", "Acme"): 1, ("a", payee): 1}


def test_ids_that_pandas_wrote_as_floats(file):
    assert edges(file("log.csv", f"from,to,time\n7,8.0,{T}\n8,7.0,{T}\n9,,{T}\n")) == {("7", "8"): 1, ("8", "7"): 1}


@pytest.mark.parametrize(
    ("more", "count"),
    [
        ({}, 1),
        ({"size": [10, 10]}, 1),
        ({"amount": [5, 5]}, 2),
        ({"amount": [5, 5], "payment_id": ["p", "p"]}, 1),
        ({"amount": [5, 5], "payment_id": ["p", "q"]}, 2),
        ({"amount": [5, 5], "payment_id": ["", ""]}, 2),
        ({"message_id": ["m", "n"]}, 2),
        ({"subject": ["Hi", "Bye"]}, 2),
        ({"type": ["call", "sms"]}, 2),
        ({"time": [f"{T}:00.1", f"{T}:00.2"]}, 2),
        ({"time": ["2001-12-31"] * 2}, 2),
        ({"time": [3, 3]}, 2),
        ({"time": ["NA", "NA"]}, 2),
    ],
    ids=str,
)
def test_what_counts_as_a_repeat(more, count):
    log = {"from": ["a", "a"], "to": ["b", "b"], "time": [T] * 2} | more
    assert edges(log) == {("a", "b"): count}
    assert feature(log, "OutVolume")["a"] == feature(log, "InVolume")["b"] == count


def test_the_parts_of_one_payment_add_up():
    log = {"from": ["a"] * 3, "to": ["b", "b", "c"], "time": [T] * 3, "amount": [5, 6, 5], "txid": ["p"] * 3}
    assert feature(log, "AmountOutMean")["a"] == 16
    assert feature(log, "AmountInTotal") == {"a": 0, "b": 11, "c": 5}


LOG = {
    "from": ["a", "a", "b", "c", "c", "d"],
    "to": ["b", "b", "a", "a", "c", "a"],
    "time": [f"2001-0{month}-15 23:30" for month in range(1, 7)],
    "amount": [1.5, 2, 4, 8, 16, 32],
}


def test_network_options():
    assert edges(LOG) == {("a", "b"): 2, ("b", "a"): 1, ("c", "a"): 1, ("d", "a"): 1}
    assert edges(LOG, min_messages=2, binary=True) == {("a", "b"): 1}
    assert edges(LOG, min_messages=3) == {}
    assert edges(LOG, min_messages=3, directed=False) == {("a", "b"): 3}
    assert edges(LOG, weight_column="amount", directed=False) == {("a", "b"): 7.5, ("a", "c"): 8, ("a", "d"): 32}
    assert edges(LOG, aliases={"d": "c", "b": "a"}) == {("c", "a"): 2}
    assert nl.load(LOG, min_messages=2).network.edge_count == 1


def test_a_window_drops_records_and_idle_nodes():
    assert feature(LOG, "OutVolume", since="2001-02-15", until="2001-04-15") == {"a": 1, "b": 1, "c": 1}
    assert nl.features(LOG, until="2001-03").summary["read"]["rows_outside_the_window"] == 3


def test_restricting_is_like_never_having_the_records():
    whole = nl.load(LOG)
    part = whole.restrict(np.array([3, 1, 0])).restrict(window=(981_000_000, None))
    alone = nl.load({name: [column[row] for row in (1, 2, 5)] for name, column in LOG.items()})
    assert part.network.ids.to_pylist() == ["d", "b", "a"]
    np.testing.assert_equal(part.activity().values, alone.activity().values[::-1])
    assert (part.network.outgoing.to_scipy().toarray() == alone.network.outgoing.to_scipy().toarray()[::-1, ::-1]).all()


def test_times_can_be_ignored():
    assert nl.load(LOG, time_column="none").records is None
    assert nl.load([("a", "b", 1e9), ("b", "c", 1.2e9)]).records is None


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("from,to,date\na,b,01/02/2024\n", (), "row 2: in the column 'date', '01/02/2024' could have"),
        ("from,to,date\na,b,early\n", (), "row 2: 'early' is not a date"),
        (f"from,to,date\na,b,{T}\n,b,{T}\n", (), "row 3: the column 'from' is empty"),
        (f"from,to,date,amount\na,b,{T},1\na,b,{T},2\na,b,{T},x\n", (), "row 4: in the column 'amount'"),
        (f"from,to,date,amount\na,b,{T},inf\n", ("--weight-column", "amount"), "row 2: the weight 'inf'"),
        (f"from,to,date,weight\na,b,{T},-1\n", (), "row 2: the weight '-1'"),
        (f"from,to,opened,closed\na,b,{T},{T}\n", (), "several columns hold times"),
        (f"payer,date,amount\na,{T},5\n", (), "cannot tell which columns"),
        ("from,to\na,b\n", (), "no column of times"),
        ("from,to,date\n", (), "has no records"),
        (f"from,to,date\na,b,{T}\n", ("--since", "2005"), "run from 2001-12-31 to 2001-12-31"),
        (f"from,to,date\na,b,{T}\n", ("--since", "2005", "--until", "2004"), "Swap them"),
        (f"from,to,date\na,b,{T}\n", ("--engine", "duckdb", "--master", "local"), "Use --engine spark"),
    ],
)
def test_bad_input_names_its_cause(text, options, message, cli, file):
    run = cli("network", file("log.csv", text), *options)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_enron_counts(shared, cli):
    folder = shared / "transactions/enron"
    summary = json.loads(cli("features", folder / "transactions.csv.gz", "--json").out)
    rows = pd.read_csv(folder / "transactions.csv.gz").query("sender != recipient")
    read = summary["read"]
    assert (summary["nodes"], read["rows_without_usable_date"], read["self_loops"]) == (184, 174, 16_483)
    assert len(rows) - read["repeats"] == len(rows.drop_duplicates(["sender", "recipient", "time"]))
    assert summary["edges"] == len(rows.drop_duplicates(["sender", "recipient"]))


def test_most_of_enrons_aliases_are_suggested(shared):
    folder = shared / "transactions/enron"
    person = pd.read_csv(folder / "aliases.csv").set_index("alias").node.to_dict()
    hints = nl.describe(folder / "transactions.csv.gz").alias_suggestions
    right = sum(person.get(hint.alias, hint.alias) == person.get(hint.node, hint.node) for hint in hints)
    assert right >= 0.7 * len(person)
    assert right >= 0.8 * len(hints)


def test_a_row_of_totals_is_refused(file):
    content = "sender,recipient,time,amount\nann,bob,2024-03-14,5\nbob,cat,2024-03-15,3\nTotal,,,8\n"
    with pytest.raises(nl.InputError, match=r"row 4: .* totals"):
        nl.load(file("log.csv", content))


@pytest.mark.parametrize(
    "cells",
    [
        ["{b@x.org,c@x.org}", "{b@x.org}", "{}"],
        ['c("b@x.org", "c@x.org")', "Doe, Bo (b@x.org)", "NA"],
        ["frozenset({'b@x.org', 'c@x.org'})", "{'b@x.org'}", ""],
    ],
)
def test_lists_of_addresses_as_programs_write_them(cells):
    log = {"from": ["a@x.org"] * 3, "to": cells, "date": ["2001-01-01", "2001-01-02", "2001-01-03"]}
    assert nl.network(log).table.select(["target", "weight"]).to_pydict() == {
        "target": ["b@x.org", "c@x.org"],
        "weight": [2, 1],
    }


@pytest.mark.parametrize("midnight", ["0:00", "12:00:00 AM"])
def test_a_clock_column_replaces_midnight(midnight):
    log = {"from": ["a"], "to": ["b"], "date": [f"1/13/2001 {midnight}"], "time": ["09:10"]}
    assert nl.features(log).table["HourOut"][0].as_py() == 9.5


@pytest.mark.parametrize("name", ["memo", "Payee Postcode", "zip_code", "Notes"])
def test_a_column_of_text_may_be_mostly_digits(file, name):
    log = f"from,to,time,amount,{name}\nann,bo,{T},1,1001\nann,cy,{T},2,1002\nbo,cy,{T},3,SW1A 1AA\n"
    assert edges(file("log.csv", log)) == CLEAN
    with pytest.raises(nl.InputError, match=r"row 4: .*'fee'.*not a number.*remove the column"):
        nl.load(file("log.csv", log.replace(name, "fee")))


@pytest.mark.parametrize("name", ["value", "size", "score"])
@pytest.mark.parametrize("more", [{"subject": ["bill"] * 2}, {"cc": ["", ""]}])
def test_rows_that_differ_in_a_used_column_are_no_repeats(name, more):
    log = {"from": ["a"] * 2, "to": ["b"] * 2, "time": [T] * 2, name: [8, 300]} | more
    assert edges(log) == {("a", "b"): 2}
    assert feature(log, f"{name.title()}OutTotal")["a"] == feature(log, f"{name.title()}InTotal")["b"] == 308


def test_a_comma_splits_a_name_only_where_the_parts_stand_alone():
    def recipients(*cells, column="to"):
        dataset = nl.load({"from": ["x"] * len(cells), column: cells, "time": [T] * len(cells)})
        return set(dataset.network.ids.to_pylist()) - {"x"}, " ".join(dataset.reading.notes)

    for column in ("to", "recipients"):
        assert recipients("Oak, Ltd", "Oak", "Yew, Ltd", column=column)[0] == {"Oak, Ltd", "Oak", "Yew, Ltd"}
    assert recipients("Paris, Texas", "Paris")[0] == {"Paris, Texas", "Paris"}
    assert recipients("Oak, Yew", "Oak", "Yew") == (
        {"Oak", "Yew"},
        "Different cells that were read as several names: 1 ('Oak, Yew').",
    )


def test_every_column_of_a_log_is_accounted_for():
    log = {"time": [T], "from": ["a"], "to": ["b"], "relation": ["pays"], "amount": [3], "memo": ["rent"]}
    summary = nl.features(log).summary
    assert list(summary["columns"].values()) == ["time", "source", "target", "type", "amount", "unused"]
    assert "not used: 'memo'" in summary["notes"][0]

"""Tables with added, shuffled and renamed columns give the true network, or a question."""

import csv
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nodelabel as nl

END_NAMES = [("source", "target"), ("from_ip", "to_ip"), ("hero1", "hero2"), ("giver", "taker"), ("user_id", "pal_id")]
MEANINGLESS = ["alpha", "bravo", "delta", "echo", "golf", "hotel", "india", "kilo", "lima", "oscar", "papa", "romeo"]


def random_edges(rng, size):
    """Connected, with some hubs."""
    edges = [(node, rng.randrange(node)) for node in range(1, size)]
    edges += [(rng.randrange(size), rng.choice(edges)[1]) for _ in range(rng.choice([1, 2, 6]) * size)]
    edges = [edge[:: rng.choice([1, -1])] for edge in edges if edge[0] != edge[1]]
    return sorted(edges) if rng.random() < 0.3 else rng.sample(edges, len(edges))


def other_columns(rng, edges, size):
    """Groups of columns, by name, such as published tables have beside their ends."""

    def each(cell):
        return [cell(row) for row in range(len(edges))]

    def of_both_ends(name, values):
        fact = [rng.choice(values) for _ in range(size)]
        return {f"{name}_{end}": [fact[edge[place]] for edge in edges] for place, end in enumerate("ij")}

    return [
        {"species": each(lambda _: "9606")},
        {"interaction": each(lambda _: "pp")},
        {"kind": each(lambda _: rng.choice(["call", "text", "visit"]))},
        {"code": each(lambda _: rng.choice([1, 2]))},
        {"seen": each(lambda row: 1_600_000_000 + 37 * row + 1)},
        {"t": each(lambda row: 20 * (row // 2) + 140)},
        {"day": each(lambda row: f"2020-03-{row % 28 + 1:02}")},
        {"score": each(lambda _: round(rng.uniform(0.1, 9), 3))},
        {"count": each(lambda _: int(rng.paretovariate(1.5)))},
        {"index": each(lambda row: row)},
        {"ref": each(lambda row: f"e{row}")},
        {"note": each(lambda row: f"heard from a friend in week {rng.randrange(500)}")},
        of_both_ends("ward", ["NUR", "DOC", "PAT", "ADM", "MED"]),
        of_both_ends("age", range(20, 26)),
    ]


def random_table(seed):
    """The header or None, the columns, the places of the ends among them, and the true edges."""
    rng = random.Random(seed)
    size = rng.choice([12, 30, 80, 300])
    spell = rng.choice([str, lambda n: str(n + 1), lambda n: str(1000 + 7 * n), "p{}".format, "u{}@x.org".format])
    edges = random_edges(rng, size)
    ends = rng.choice(END_NAMES)
    columns = {name: [spell(edge[place]) for edge in edges] for place, name in enumerate(ends)}
    for group in rng.sample(other_columns(rng, edges, size), rng.randint(1, 4)):
        columns |= group
    names = rng.sample(list(columns), len(columns))
    header = rng.choice([names, names, None, rng.sample(MEANINGLESS, len(names))])
    truth = {frozenset(map(spell, edge)) for edge in edges}
    return header, [columns[name] for name in names], [names.index(end) for end in ends], truth


def write(path, header, columns):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([*filter(None, [header]), *zip(*columns, strict=True)])
    return path


def pairs(data, **options):
    network = nl.load(data, **options).network
    ids = network.ids.to_pylist()
    return {frozenset((ids[source], ids[target])) for source, target in zip(*network.edges()[:2], strict=True)}


@settings(max_examples=150)
@given(st.integers(0, 10**6))
def test_the_true_network_or_a_question_that_the_options_answer(tmp_path_factory, seed):
    header, columns, ends, truth = random_table(seed)
    path = write(tmp_path_factory.mktemp("table") / "edges.csv", header, columns)
    try:
        found = pairs(path)
    except nl.InputError as error:
        assert any(option in str(error) for option in ("_column", "`header", "`two_mode"))
        source, target = (header[end] if header else str(end + 1) for end in ends)
        found = pairs(path, source_column=source, target_column=target, weight_column="none", two_mode=False)
    assert found == truth


def test_most_tables_need_no_question(tmp_path):
    questions = 0
    for seed in range(60):
        try:
            dataset = nl.load(write(tmp_path / "edges.csv", *random_table(seed)[:2]))
        except nl.InputError:
            questions += 1
            continue
        notes = " ".join(dataset.reading.notes)
        assert len(dataset.reading.columns) == len(random_table(seed)[1])
        assert all(repr(column) in notes for column, use in dataset.reading.columns.items() if use == "unused")
    assert questions <= 15


@pytest.mark.parametrize("first", ["time", "source"])
def test_ends_that_seldom_recur_in_a_sample(first):
    rng, size = random.Random(0), 150_000
    times, sources = [10**7 + row for row in range(size)], [rng.randrange(60_000) for _ in range(size)]
    ends = sources, [(node + rng.randrange(1, 60_000)) % 60_000 for node in sources]
    columns = (times, *ends) if first == "time" else (*ends, [rng.randrange(1, 900) for _ in range(size)])
    uses = list(nl.load(columns).reading.columns.values())
    assert uses == (["unused", "source", "target"] if first == "time" else ["source", "target", "weight"])

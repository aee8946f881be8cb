"""Which column is which, and the account of each."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import nodelabel as nl
from tests.io.test_edge_tables import edges_of
from tests.io.test_ends import pairs

KITE = [(11, 12), (12, 13), (11, 13), (13, 14), (14, 15), (15, 16), (14, 16)]
TRUTH = {frozenset(map(str, edge)) for edge in KITE}


def rows(template, times=1):
    ward = dict.fromkeys((11, 12, 13), "cook") | dict.fromkeys((14, 15, 16), "porter")
    cells = ({"a": a, "b": b, "A": ward[a], "B": ward[b]} for a, b in KITE * times)
    return "".join(template.format(n=n, t=300 + 20 * n, odd=n % 2 + 1, **row) + "\n" for n, row in enumerate(cells))


def notes_of(data, *labels, **options):
    return " ".join(nl.describe(data, *labels, **options).summary["notes"])


@pytest.mark.parametrize(
    ("content", "uses"),
    [
        (rows("{a}\tbinds\t{b}"), "source relation target"),
        (rows("{a} 0.{t} {b}"), "source weight target"),
        (rows("{odd} {a} {b}", 2), "unused source target"),
        (rows("{t}\t{a}\t{b}\t{A}\t{B}", 3), "unused source target unused unused"),
        ("begin_time,end_time,send_col,receive_col\n" + rows("0.{t},0.{t},{a},{b}"), "unused unused source target"),
        (":START_ID,:END_ID,:TYPE\n" + rows("{a},{b},LIKES"), "source target relation"),
        ("giver,how,taker\n" + rows("{a},way{odd},{b}", 2), "source relation target"),
        ("From Bank,Account,To Bank,Account\n" + rows("{A},{a},{B},{b}", 2), "unused source unused target"),
    ],
)
def test_the_ends_are_the_columns_that_share_their_values(file, content, uses):
    path = file("edges.txt", content)
    assert pairs(path) == TRUTH
    columns = nl.describe(path).summary["columns"]
    assert list(columns.values()) == uses.split()
    assert all(repr(name) in notes_of(path) for name, use in columns.items() if use == "unused")


def test_relations_are_named_and_can_be_chosen(file):
    path = file("g.csv", "source,target,edge_type,via\na,b,card,web\na,c,phone,shop\n")
    assert "'edge_type' holds the relation. " in notes_of(path)
    assert [relation.name for relation in nl.load(path).relations] == ["card", "phone"]
    assert nl.load(path, relation_column="via").reading.columns["via"] == "relation"
    assert nl.load(path, relation_column="none").reading.columns["edge_type"] == "unused"


def test_the_hint_names_the_likeliest_weights(file):
    path = file("g.tsv", "#node1\tnode2\tfusion\ttextmining\tcombined_score\nA\tB\t0\t0.3\t0.7\nB\tC\t0\t0.1\t0.4\n")
    assert edges_of(path) == {("A", "B"): 1, ("B", "C"): 1}
    assert "`weight_column='combined_score'`" in notes_of(path)


def test_numbers_under_an_unknown_name_may_be_signed_weights(file):
    with pytest.raises(nl.InputError, match="`weight_column='stars'`, or `weight_column='none'`"):
        nl.load(file("g.csv", "source,target,stars\na,b,-3\na,c,3\n"))


FRIENDS = {frozenset(pair) for pair in ("ab", "ac", "ad", "be", "cd", "ce")}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.csv", "pupil,age,pal1,pal2,pal3\na,9,b,c,d\nb,8,a,e,NA\nc,9,d,e,\nf,9,,,\n"),
        ("g.csv", "pupil,pal1,pal2,pal3\na,b,c,d\nb,a,e\nc,d,e\nd,a\nf\n"),
        ("g.csv", "a,b,c,d\nb,a,e,\nc,d,e,\nd,a,,\nf,,,\n"),
        ("g.txt", "a b c d\nb a e\nc d e\nd a\nf\n"),
        ("g.txt", "a: b c d\nb: a e\nc: d e\nd: a\nf:\n"),
        ("g.adjlist", "# made today\na b c d\nb e\nc d e\nf\n"),
        ("g.csv", "name,friends\na,b;c;d\nb,a;e\nc,d;e\nd,a\ne,b\nf,\n"),
        ("g.json", '{"a": ["b", "c", "d"], "b": ["e"], "c": ["d", "e"], "f": []}'),
    ],
)
def test_a_row_may_be_a_node_and_its_contacts(file, name, content):
    assert pairs(file(name, content)) == FRIENDS
    assert nl.load(file(name, content)).network.size == 6


@pytest.mark.parametrize("content", ["p;q;r\ns;t;u\ns;v;u\n", "p q r\ns t u v\n"])
def test_lists_that_could_be_something_else_are_asked_about(file, content):
    with pytest.raises(nl.InputError, match="`layout='lists'`"):
        nl.load(file("g.csv", content))
    assert pairs(file("g.csv", content), layout="lists") == {frozenset(pair) for pair in ("pq", "pr", "st", "su", "sv")}


def test_three_authors_are_not_two(file):
    with pytest.raises(nl.InputError, match="cannot tell which columns"):
        nl.load(file("g.csv", "author1,author2,author3\nann,bo,cy\nbo,di,ann\n"))


def test_a_square_matrix_whose_names_sound_like_ends(file):
    edges = edges_of(file("g.csv", "node1,node2,node3\n0,1,1\n0,0,1\n0,0,0\n"))
    assert edges == {("node1", "node2"): 1, ("node1", "node3"): 1, ("node2", "node3"): 1}


@pytest.mark.parametrize("corner", ["", "guest"])
def test_a_matrix_of_two_kinds_of_node(file, corner):
    path = file("g.csv", f"{corner},tea,ball,fair\nann,1,0,2\nbo,0,1,\n")
    assert edges_of(path) == {("ann", "tea"): 1, ("ann", "fair"): 2, ("ball", "bo"): 1}
    assert "two kinds of node" in notes_of(path)


def test_a_matrix_without_names_keeps_its_rows_and_columns_apart():
    cells = np.eye(5, 4, dtype=int)
    with pytest.raises(nl.InputError, match="`layout='matrix'`"):
        nl.load(cells)
    assert pairs(cells, layout="matrix") == {frozenset((f"row:{n}", f"column:{n}")) for n in range(4)}


def test_user_1_is_not_film_1(file):
    path = file("g.csv", "userId,filmId\n1,1\n1,2\n2,1\n")
    assert edges_of(path).keys() == {("film:1", "user:1"), ("film:2", "user:1"), ("film:1", "user:2")}
    assert nl.load(path, two_mode=False).network.size == 2
    assert nl.describe(path, file("l.csv", "user_id,label\n1,x\n2,y\n")).summary["labelled"] == 2
    assert nl.load(pd.read_csv(path).assign(time="2024-01-05")).network.size == 4


def test_ends_that_may_be_two_kinds_are_pointed_out(file):
    unknown = file("g.csv", "vet_id,pet_id\n1,1\n1,2\n2,1\n")
    with pytest.raises(nl.InputError, match=r"`two_mode=True`.*`two_mode=False`"):
        nl.load(unknown)
    assert nl.load(unknown, two_mode=True).network.ids.to_pylist() == ["pet:1", "pet:2", "vet:1", "vet:2"]
    assert "Kinds of node: source (5), target (4)" in notes_of([(f"a{n % 5}", f"b{n % 4}") for n in range(20)])
    assert not notes_of(file("h.csv", "from_id,to_id\n1,2\n2,3\n"))


def test_a_header_of_ids_is_no_edge(file):
    assert nl.load(file("g.csv", "client_id,card_id\nk1,c1\nk2,c1\n")).network.size == 3


def test_hashtags_between_spaces_and_comments(file):
    assert len(edges_of(file("g.txt", "#owls kim\n#owls lu\nkim lu\nlu #bats\n"))) == 4
    assert "titles or comments: 1 ('#my network')" in notes_of(file("h.txt", "#my network\nkim lu\nlu mo\n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("21/03/2023, 09:15 - Kim: morning\n21/03/2023, 09:16 - Lu: hello\n", "chat export"),
        ("[21.03.23, 09:15:02] Kim: morning\n", "chat export"),
        ("2023-03-21,Kim\n2023-03-22,Lu\n", "no table of edges"),
        ("node,label\na,x\nb,y\n", "seems to hold labels"),
    ],
)
def test_what_holds_no_edges_is_refused(file, content, message):
    with pytest.raises(nl.InputError, match=message):
        nl.load(file("data.txt", content))


def test_the_case_of_an_id():
    one, other = "0x" + "aB" * 20, "0x" + "cd" * 20
    edges = [(one, other), (one.lower(), "Kim"), (other, "kim")]
    assert nl.load(edges).network.size == 4
    assert f"each read as one node: 1 ({one!r}, {one.lower()!r})" in notes_of(edges)
    assert "differ only in case, kept apart: 1 ('Kim', 'kim')" in notes_of(edges)
    assert nl.describe(edges, {one: "x", "Kim": "y"}).summary["labelled"] == 2


@pytest.mark.parametrize("kind", [np.array, list, tuple, pd.Series, pa.array])
def test_two_arrays_are_the_two_ends(kind):
    sources, targets = (kind(list(end)) for end in zip(*KITE, strict=True))
    assert pairs((sources, targets)) == pairs([sources, targets]) == TRUTH


def test_short_arrays_and_short_rows():
    assert edges_of((np.array([1, 2]), np.array([3, 4]), np.array([5, 6]))) == {("1", "3"): 5, ("2", "4"): 6}
    assert edges_of(((1, 2), (3, 4))) == edges_of([[1, 2], [3, 4]]) == {("1", "2"): 1, ("3", "4"): 1}
    assert edges_of([(0, 1, 2), (1, 2, 1)]) == {("0", "1"): 2, ("1", "2"): 1}


@pytest.mark.parametrize("authors", ['"Oak, O.; Pine, P.; Yew, Y."', '"Oak O., Pine P., Yew Y."', "Oak|Pine|Yew"])
def test_cooccur_splits_a_list_of_authors(file, authors):
    papers = "".join(f"{authors if n % 2 else 'Fir F.'},10.5/{n},Study {n}\n" for n in range(40))
    summary = nl.cooccur(file("papers.csv", "Authors,DOI,Title\n" + papers)).summary
    assert summary["entities"] == 4
    assert "read as several names" in summary["notes"][0]


def test_cooccur_keeps_one_name_a_row_whole():
    assert nl.cooccur({"paper": [1, 1, 2, 2], "author": ["Oak, Ola", "Yew, Yin"] * 2}).summary["entities"] == 2

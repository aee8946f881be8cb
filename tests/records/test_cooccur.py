import json
import math
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import nodelabel as nl
from nodelabel.records.cooccurrence import thin, unlikely_by_chance
from nodelabel.records.counts import Limits, count_on_engine
from nodelabel.records.counts_in_memory import count_in_memory
from nodelabel.records.engine import open_engine
from nodelabel.records.mentions import Columns, read_mentions

EVERYTHING = {"target_degree": math.inf, "all_components": True}


def corpus(documents=1500, seed=0):
    """Tables of mentions and tags: 60 entities on a ring, in three topics, who appear with those beside them."""
    rng = np.random.default_rng(seed)
    centres = rng.integers(60, size=documents)
    rows = [
        (f"d{d}", f"e{(centre + step) % 60}") for d, centre in enumerate(centres) for step in rng.integers(4, size=4)
    ]
    mentions = pd.DataFrame(rows, columns=["document", "entity"])
    tags = pd.DataFrame(
        {"document": [f"d{d}" for d in range(documents)], "topic": np.array(list("ABC"))[centres // 20]}
    )
    return mentions, tags.assign(location=np.where(centres < 30, "Rome", "Oslo"))


def two_by_two(both, only_a, only_b, neither):
    kinds = [("a", "b")] * both + [("a",)] * only_a + [("b",)] * only_b + [("",)] * neither
    return [(document, name) for document, names in enumerate(kinds) for name in names]


def same(one, other):
    for name in ("edges", "labels", "topics", "nodes", "locations", "associations"):
        pd.testing.assert_frame_equal(getattr(one, name).to_pandas(), getattr(other, name).to_pandas())


def test_chi_squared_has_no_continuity_correction_and_weights_are_its_log():
    rows = two_by_two(20, 30, 60, 890)
    assert nl.cooccur(rows, weights="chi-squared").edges["weight"].to_pylist() == [pytest.approx(73.2265, abs=1e-4)]
    assert nl.cooccur(rows).edges["weight"].to_pylist() == [pytest.approx(math.log(73.2265))]
    assert nl.cooccur(rows, weights="count").edges["weight"].to_pylist() == [20]


def test_those_who_avoid_each_other_or_are_everywhere_are_not_linked():
    assert stats.chi2_contingency([[10, 400], [400, 190]]).statistic > 400
    assert len(nl.cooccur(two_by_two(10, 400, 400, 190))) == 0
    assert len(nl.cooccur(two_by_two(50, 0, 0, 0))) == 0


def test_scaled_log_odds_match_the_worked_example():
    rows = two_by_two(40, 10, 160, 790)
    mentions = [(document, name * (name == "a")) for document, name in rows]
    [row] = nl.cooccur(mentions, [(document, "p") for document, name in rows if name == "b"]).associations.to_pylist()
    assert (row["log_odds"], row["score"]) == pytest.approx((2.90757, 2.52182), abs=5e-5)


def test_a_rare_tag_is_not_given_to_those_who_never_had_it():
    mentions = [(document, "a" * (document < 5)) for document in range(20_000)]
    assert nl.cooccur(mentions, [(10, "rare")], min_tagged=1).associations.num_rows == 0


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.integers(0, 12), st.sampled_from([*"abcdefg", ""])), min_size=1, max_size=80),
    st.lists(st.tuples(st.integers(0, 14), st.sampled_from("xyz")), max_size=30),
    st.builds(Limits, *[st.integers(1, 3)] * 3, st.integers(3, 7)),
    st.sampled_from([None, 0, 1]),
)
def test_both_ways_of_counting_equal_plain_loops(rows, tags, limits, half):
    tags = [*tags, (rows[0][0], "x")]
    documents = sorted({str(document) for document, _ in rows + tags})
    documents = documents if half is None else documents[half::2]
    held = {document: sorted({e for d, e in rows if str(d) == document and e}) for document in documents}
    held = {document: entities for document, entities in held.items() if len(entities) <= limits.max_entities}
    totals = Counter(entity for entities in held.values() for entity in entities)
    held = {document: [e for e in entities if totals[e] >= limits.min_mentions] for document, entities in held.items()}
    pairs = Counter(pair for entities in held.values() for pair in combinations(entities, 2))
    tagged = Counter((entity, f"topic:{tag}") for document, tag in set(tags) for entity in held.get(str(document), ()))

    mentions = read_mentions(rows, tags, Columns(), {})
    with open_engine() as engine:
        frames = (
            engine.frame(pa.table({"document": [str(d) for d, _ in part], name: pa.array(cells, "string")}))
            for part, name, cells in [
                (rows, "entity", [e or None for _, e in rows]),
                (tags, "tag", [f"topic:{t}" for _, t in tags]),
            ]
        )
        for counts, spell in [
            (count_in_memory(engine, mentions, limits, half), mentions.entities.to_pylist().__getitem__),
            (count_on_engine(engine, *frames, limits, half), str),
        ]:
            assert (counts.documents, counts.crowded) == (len(held), len(documents) - len(held))
            assert counts.distinct_entities == len(totals)
            found = {
                (spell(r["source"]), spell(r["target"])): r["joint"] for r in engine.collect(counts.pairs).to_pylist()
            }
            assert found == {pair: count for pair, count in pairs.items() if count >= limits.min_cooccurrence}
            found = {(spell(r["entity"]), r["tag"]): r["joint"] for r in engine.collect(counts.entity_tags).to_pylist()}
            assert found == {pair: count for pair, count in tagged.items() if count >= limits.min_tagged}


def test_more_pairs_than_one_buffer_holds(monkeypatch):
    whole = nl.cooccur(*corpus())
    monkeypatch.setattr("nodelabel.records.counts_in_memory._ROWS_PER_CALL", 1)
    same(nl.cooccur(*corpus()), whole)


@given(
    st.dictionaries(st.sampled_from(list(combinations(range(9), 2))), st.integers(1, 6), min_size=1), st.floats(0.1, 2)
)
def test_the_degree_filter_equals_the_papers_trial_loop(edges, target):
    nodes = {node for edge in edges for node in edge}
    for threshold in range(8):
        degrees = Counter(node for edge, strength in edges.items() if strength > threshold for node in edge)
        if sum(math.log(degree + 1) for degree in degrees.values()) / len(nodes) <= target:
            break
    kept = thin(*np.array(list(edges)).T, np.array(list(edges.values()), float), target)
    assert kept.tolist() == [strength > threshold for strength in edges.values()]


@pytest.mark.parametrize("options", [{}, {"disjoint_labels": True}])
def test_neither_the_engine_nor_the_order_of_rows_matters(options):
    mentions, tags = corpus()
    plain = nl.cooccur(mentions, tags, **options)
    assert plain.labels.num_rows > 10
    same(nl.cooccur(mentions.sample(frac=1, random_state=0), tags[::-1], **options), plain)
    same(nl.cooccur(mentions, tags, engine="duckdb", **options), plain)


def test_labels_topics_and_locations():
    result = nl.cooccur(*corpus(), **EVERYTHING)
    labels, places = (
        dict(zip(*table.to_pydict().values(), strict=True)) for table in (result.labels, result.locations)
    )
    assert [labels[f"e{n}"] for n in (10, 30, 50)] == ["A", "B", "C"]
    assert [places[f"e{n}"] for n in (10, 50)] == ["Rome", "Oslo"]
    assert result.summary["threshold"] == pytest.approx(stats.chi2.isf(0.01 / (60 * 59 / 2), 1))
    assert set(nl.cooccur(*corpus(), topics="a, C", **EVERYTHING).summary["classes"]) == {"A", "C"}
    with pytest.raises(nl.InputError, match="no document has the topic 'D'"):
        nl.cooccur(*corpus(), topics=["D"])


def small_corpus():
    """Forty groups of three, each in three documents of one topic, and one group that is in ten."""
    groups = [group for group in range(40) for _ in range(3)] + [40] * 10 + [None] * 600
    mentions = [(d, "" if group is None else f"e{group}-{n}") for d, group in enumerate(groups) for n in range(3)]
    return mentions, [(d, "ABCDE"[(d if group is None else group) % 5]) for d, group in enumerate(groups)]


def test_a_small_corpus_gets_looser_thresholds_but_for_those_that_are_given():
    result = nl.cooccur(*small_corpus())
    assert (result.summary["nodes"], result.summary["labelled"]) == (123, 123)
    assert "`min_cooccurrence=3`" in repr(result)
    assert nl.cooccur(*small_corpus(), min_cooccurrence=5).summary["nodes"] == 3
    assert nl.cooccur(*small_corpus(), all_components=False).summary["nodes"] == 3
    assert nl.cooccur(*small_corpus(), label_p=0.001).summary["labelled"] == 3


def test_the_preset_is_the_papers_settings_whatever_the_corpus():
    summary = nl.cooccur(*small_corpus(), preset="paper").summary
    paper = {"min_cooccurrence": 5, "link_p": 0.01, "bonferroni": True, "target_degree": 1.4, "label_p": 0.001}
    paper |= {"all_components": False, "weights": "log", "min_tagged": 1, "max_entities": None}
    assert summary["settings"].items() >= paper.items()
    assert (summary["nodes"], summary["chosen"]) == (3, [])


@pytest.mark.parametrize("seed", range(3))
def test_looser_thresholds_find_no_network_in_noise(seed):
    rng = np.random.default_rng(seed)
    mentions = [(document, f"e{entity}") for document in range(2000) for entity in rng.integers(1500, size=4)]
    assert nl.cooccur(mentions, min_mentions=3, min_cooccurrence=2, **EVERYTHING).summary["edges"] > 30
    assert nl.cooccur(mentions).summary["edges"] <= 1


@given(st.integers(1, 4), st.integers(4, 30), st.integers(4, 30), st.floats(1e-9, 1e-2))
def test_a_pair_that_passes_for_unlikely_passes_fishers_test(joint, one, other, level):
    [passes] = unlikely_by_chance(*(np.array([count]) for count in (joint, one, other)), 2000, level)
    exact = stats.hypergeom.sf(joint - 1, 2000, one, other)
    assert exact <= level * 1.0001 if passes else exact > level / 2


def test_all_significant_topics_are_rows_of_their_own():
    mentions, tags = corpus()
    second = tags[tags.topic == "A"].iloc[::2].assign(topic="Z")
    result = nl.cooccur(mentions, pd.concat([tags, second]), **EVERYTHING)
    assert [row["label"] for row in result.topics.to_pylist() if row["node"] == "e10"] == ["A", "Z"]
    assert result.labels.to_pandas().equals(result.topics.to_pandas().drop_duplicates("node", ignore_index=True))


def test_disjoint_labels_never_see_the_documents_of_the_links():
    mentions, tags = corpus()
    for_links = tags.document.isin(sorted(tags.document)[::2])
    changed = tags.assign(topic=tags.topic.where(~for_links, "Z"))
    same(nl.cooccur(mentions, changed, disjoint_labels=True), nl.cooccur(mentions, tags, disjoint_labels=True))


def test_a_document_that_names_everyone_is_left_out():
    mentions, tags = corpus()
    crowd = pd.DataFrame({"document": "list", "entity": [f"e{n}" for n in range(5000)]})
    result = nl.cooccur(pd.concat([mentions, crowd]), tags)
    same(result, nl.cooccur(mentions, tags))
    assert "Left out 1 document with" in repr(result)


def test_lists_aliases_and_untidy_cells_give_the_clean_result():
    mentions, tags = corpus()
    clean = nl.cooccur(mentions, tags)
    same(nl.cooccur(mentions.groupby("document").agg(list), tags.assign(topic=[[t] for t in tags.topic])), clean)
    untidy = mentions.assign(
        entity=mentions.entity.mask((mentions.entity == "e7") & (mentions.index % 2 == 0), "seven") + " "
    )
    same(nl.cooccur(untidy[["entity", "document"]], tags, aliases={"seven": "e7"}), clean)
    numbered = [frame.assign(document=frame.document.str[1:].astype(int)) for frame in (mentions, tags)]
    same(nl.cooccur(*numbered), clean)
    mixed = nl.cooccur(mentions, tags.assign(topic=tags.topic.mask(tags.index % 2 == 0, tags.topic.str.lower())))
    assert mixed.summary["classes"] == {label.lower(): count for label, count in clean.summary["classes"].items()}


def test_the_command_writes_what_predict_takes(cli, tmp_path):
    for name, frame in zip(("m.csv", "t.csv"), corpus(), strict=True):
        frame.to_csv(tmp_path / name, index=False)
    out = tmp_path / "new" / "out"
    run = cli(
        "cooccur", tmp_path / "m.csv", "--tags", tmp_path / "t.csv", "--out", out, "--target-degree", "inf", "--json"
    )
    summary = json.loads(run.out)
    dataset = nl.load(out / "edges.csv")
    assert (dataset.network.size, dataset.network.edge_count) == (summary["nodes"], summary["edges"])
    assert len(pd.read_csv(out / "labels.csv")) == summary["labelled"] > 50
    assert cli("cooccur", out / "edges.csv", "--out", out).err.count("would be overwritten") == 1


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"min_mentions": 500}, "Lower `min_mentions`"),
        ({"min_cooccurrence": 500}, "Lower `min_cooccurrence`."),
        ({"link_p": 1e-150}, "Raise `link_p`"),
        ({"target_degree": 0.05}, "Raise `target_degree`"),
    ],
)
def test_when_little_survives_the_option_to_loosen_is_named(options, remedy):
    assert remedy in repr(nl.cooccur(*corpus(), preset="paper", **options))


@pytest.mark.parametrize(
    ("mentions", "tags", "options", "message"),
    [
        ("x,y,z\n1,2,3\n", None, ["--header"], "--document-column and --entity-column"),
        ("paper,author\n1,a\n,b\n", None, [], "row 3: the column 'paper' is empty"),
        ("paper,author\n", None, [], "has no rows"),
        ("paper,author\n1,a\n", "paper,topic\np1,x\n", [], "Give both the same ids"),
        ("paper,author\n1,a\n", None, ["--link-p", "99"], "a p-value such as 0.01"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(cli, file, tmp_path, mentions, tags, options, message):
    run = cli(
        "cooccur",
        file("m.csv", mentions),
        *(["--tags", file("t.csv", tags)] if tags else []),
        "--out",
        tmp_path / "out",
        *options,
    )
    assert run.status == 2
    assert message in run.err
    assert not (tmp_path / "out").exists()


def test_one_of_a_kind_is_singular():
    summary = repr(nl.cooccur([("d", "a"), ("d", "b")], min_mentions=1, min_cooccurrence=1))
    assert "1 document with 2 entities" in summary
    assert "1 pair\n" in summary
    assert "1 entity." in repr(nl.cooccur([("d", "a")]))


@pytest.mark.parametrize("rounded", [[1.0, 1.0, 1.2346e17], ["1", "1", "1.2346E+17"]])
def test_rounded_ids_are_refused_with_their_row(rounded):
    mentions = pd.DataFrame({"paper": [1, 2, 3], "author": [4, 5, 6]})
    for column in mentions:
        with pytest.raises(nl.InputError, match=f"the mentions, row 3: .*'{column}' is a rounded number"):
            nl.cooccur(mentions.assign(**{column: rounded}))
    with pytest.raises(nl.InputError, match=r"the tags, row 3: .*'paper' is a rounded number"):
        nl.cooccur(mentions, {"paper": rounded, "topic": ["a", "b", "c"]})

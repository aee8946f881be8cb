"""From articles to people and predictions, with the real model."""

import csv
import json
import random
from itertools import product

import pytest

from nodelabel import InputError, cooccur, news
from tests.news.site import page, rss

CAST = {
    "sport": ["Roger Federer", "Rafael Nadal", "Serena Williams", "Venus Williams", "Andy Murray", "Maria Sharapova"],
    "politics": ["Angela Merkel", "Tony Blair", "Gordon Brown", "Nancy Pelosi", "Barack Obama", "Jacques Chirac"],
}
FILLER = ["talks", "weather", "crowd", "evening", "plans", "result", "meeting", "season", "city", "reply", "visit"]
TOPIC_OF = {person: topic for topic, people in CAST.items() for person in people}


def articles():
    """Each person appears with the next on a ring, and mostly under their own topic."""
    rng, ring = random.Random(0), list(TOPIC_OF)
    for number, (place, _) in enumerate(product(range(len(ring)), range(8))):
        one, other = ring[place], ring[(place + 1) % len(ring)]
        filler = [f"Reporters wrote about the {' and the '.join(rng.sample(FILLER, 6))}." for _ in range(2)]
        text = f"On Monday {one} spoke with {other} in London, and {one.split()[1]} said it went well."
        yield {
            "title": f"report {number}",
            "text": "\n".join([text, *filler]),
            "tags": TOPIC_OF[one],
            "date": f"2024-01-{place + 1:02}",
        }


def test_from_served_feeds_to_predictions(cli, site, store, file, tmp_path, model):
    for topic in CAST:
        own = {f"/{n}": row for n, row in enumerate(articles()) if row["tags"] == topic}
        site.pages |= {path: page(row["text"]) for path, row in own.items()}
        site.pages[f"/{topic}"] = rss(*({"title": row["title"], "link": path} for path, row in own.items()))
    feeds = file(
        "feeds.csv", f"url,tags,location\n{site.url('/sport')},sport,UK\n{site.url('/politics')},politics,US\n"
    )
    assert "96 new" in cli("news", "crawl", feeds, "--store", store).err
    out = tmp_path / "out"
    summary = json.loads(cli("news", "network", "--store", store, "--out", out, "--label-p", 0.01, "--json").out)
    assert (summary["nodes"], summary["edges"]) == (12, 12)

    labels, places = (
        dict(list(csv.reader((out / name).read_text().splitlines()))[1:]) for name in ("labels.csv", "locations.csv")
    )
    assert len(labels) == 10
    assert labels.items() <= TOPIC_OF.items()
    assert places["Tony Blair"] == "US"
    known = "".join(
        f"{node},{label}\n" for node, label in labels.items() if node not in ("Venus Williams", "Nancy Pelosi")
    )
    run = cli("predict", out / "edges.csv", file("known.csv", f"node,label\n{known}"), "--method", "harmonic")
    predicted = {row["node"]: row["label"] for row in csv.DictReader(run.out.splitlines())}
    assert (predicted["Venus Williams"], predicted["Nancy Pelosi"]) == ("sport", "politics")


def test_work_is_incremental_and_gives_the_same_network(store, tmp_path, model):
    rows = list(articles())
    for part in (rows[:40], rows[40:]):
        news.add(part, store)
        assert news.network(store).summary["newly_read"] == len(part)
    before = model.tokens_read
    stepwise = news.network(store)
    assert (stepwise.summary["newly_read"], model.tokens_read) == (0, before)
    news.add(rows, tmp_path / "whole.db")
    assert news.network(tmp_path / "whole.db").edges == stepwise.edges
    assert 0 < model.tokens_read - before < sum(len(row["text"].split()) for row in rows) / 3


def test_periods_copies_and_aliases(store, model):
    rows = list(articles())
    news.add([*rows, *(row | {"title": "another headline", "tags": "wire"} for row in rows[:8])], store)
    result = news.network(store, since="2024-01-01", until="2024-01-03", weights="count", link_p=0.25, bonferroni=False)
    assert (result.summary["articles"], result.summary["documents"]) == (32, 24)
    assert set(result.edges["weight"].to_pylist()) == {8}
    assert "wire" in [row["tag"] for row in news.who("Federer", store, label_p=0.01).summary["topics"]]
    with pytest.raises(InputError, match="run from 2024-01-01 to 2024-01-12"):
        news.network(store, since="2025")
    nodes = news.network(store, aliases={"Tony Blair": "A. C. L. Blair", "Andy Murray": "-"}).nodes["node"].to_pylist()
    assert set(nodes) ^ set(TOPIC_OF) == {"Tony Blair", "A. C. L. Blair", "Andy Murray"}


def test_who_shows_merges_and_an_alias_file_undoes_them(cli, store, file, model):
    extra = "The chancellor, Angela Merkle, told Tony Blair that Ola Lindqvist had resigned."
    news.add([*articles(), {"title": "late", "text": extra, "tags": "politics", "date": "2024-02-01"}], store)
    shown = cli("news", "who", "angela", "merkel", "--store", store).out
    for part in ("Angela Merkel, in 17 stories", "Angela Merkle", "Tony Blair (9)", "2024-02-01  late"):
        assert part in shown
    assert news.network(store).merges.to_pylist() == [{"alias": "Angela Merkle", "name": "Angela Merkel"}]
    assert (
        news.network(store, aliases=file("own.csv", "alias,name\nAngela Merkle,Angela Merkle\n")).merges.num_rows == 0
    )
    williams = news.who("Williams", store).summary
    assert {williams["name"], *williams["others"]} == {"Serena Williams", "Venus Williams"}
    assert news.who("Ola Lindqvist", store).summary["stories"] == 1
    assert "Did you mean 'Rafael Nadal'" in cli("news", "who", "Rafal Nadall", "--store", store).err


def test_an_article_that_names_5000_changes_no_link(store, model):
    news.add(articles(), store)
    before, tokens = news.network(store), model.tokens_read
    made_up = ["".join(letters).title() for letters in product("bdfgklmnpr", "aeiou", "bdfgklmnpr", "aeiouy", "nx")]
    news.add([{"text": ", ".join(f"{name}a {name}son" for name in made_up[:5000])}], store)
    assert news.network(store).edges.drop("weight") == before.edges.drop("weight")
    assert model.tokens_read == tokens


def test_the_folder_has_mentions_and_each_kind_of_label_apart(cli, store, tmp_path, model):
    rows = [row | {"leaning": {"sport": "left", "politics": "right"}[row["tags"]]} for row in articles()]
    news.add([row | {"source": {"id": 1, "name": "The Bugle"}} for row in rows], store)
    assert "labels-leaning.csv" in repr(news.add(rows, store, tag_column="leaning"))
    cli("news", "network", "--store", store, "--out", tmp_path / "out", "--label-p", 0.01)

    def table(name):
        return list(csv.DictReader((tmp_path / "out" / name).read_text().splitlines()))

    assert {row["label"] for row in table("labels.csv")} == {row["label"] for row in table("topics.csv")} == set(CAST)
    assert {row["label"] for row in table("labels-leaning.csv")} == {"left", "right"}
    assert [(row["article"], row["person"], row["outlet"], row["date"]) for row in table("mentions.csv")[:2]] == [
        ("1", person, "The Bugle", "2024-01-01") for person in CAST["sport"][:2]
    ]
    assert cooccur(tmp_path / "out" / "mentions.csv").edges.equals(news.network(store).edges)


def test_the_review_can_be_edited_where_it_lies(cli, store, tmp_path, model):
    news.add([*articles(), {"text": "The chancellor, Angela Merkle, told Tony Blair the news."}], store)
    out = tmp_path / "out"
    command, review = ("news", "network", "--store", store, "--out", out), out / "review.csv"
    cli(*command)
    assert "Angela Merkel,Angela Merkle,yes,the surname is spelt differently" in review.read_text().replace('"', "")
    assert cli(*command, "--aliases", review).status == 0
    assert "Merkle" in (out / "merges.csv").read_text()
    review.write_text(edited := review.read_text().replace(",yes,", ",no,"))
    assert cli(*command, "--aliases", review).status == 0
    assert "Merkle" not in (out / "merges.csv").read_text()
    assert review.read_text() == edited


def test_articles_in_another_language_get_a_warning(cli, store, tmp_path, model):
    news.add(articles(), store)
    assert not news.network(store).summary["warnings"]
    news.add([{"text": f"Am Montag sprach die Kanzlerin mit dem Minister über Plan {n}."} for n in range(9)], store)
    assert "with --model" in cli("news", "network", "--store", store, "--out", tmp_path / "out").err

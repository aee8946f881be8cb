import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from nodelabel import InputError, news
from nodelabel.news.scanning import scan_new_articles
from nodelabel.news.store import open_store

ROWS = [
    {
        "title": "One",
        "text": 'She said "no",\nand left.',
        "date": "2024-01-01",
        "tags": ["sport", "uk"],
        "location": "Hull",
    },
    {"title": "Two", "text": "Zoë stayed.", "date": None, "tags": [], "location": None},
]


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet", "xlsx"])
def test_every_format_adds_the_same_once(cli, tmp_path, store, sql, suffix):
    path, frame = tmp_path / f"articles.{suffix}", pd.DataFrame(ROWS)
    if suffix == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, "to_" + suffix.replace("xlsx", "excel"))(path, index=False)
    assert [json.loads(cli("news", "add", path, "--store", store, "--json").out)["added"] for _ in range(2)] == [2, 0]
    assert sql("SELECT title, text, time FROM articles") == [
        ("One", ROWS[0]["text"], 1704067200),
        ("Two", "Zoë stayed.", None),
    ]
    assert sql("SELECT article, kind, tag FROM tags") == [
        (1, "location", "Hull"),
        (1, "topic", "sport"),
        (1, "topic", "uk"),
    ]


def test_articles_in_another_encoding(file, store, sql):
    news.add(file("articles.csv", "title,text\nOne,Łukasz stayed.\n".encode("cp1250")), store, encoding="cp1250")
    assert sql("SELECT text FROM articles") == [("Łukasz stayed.",)]


def test_files_whose_ids_repeat_lose_nothing(store):
    news.add([{"id": 1, "text": "first"}], store)
    assert news.add([{"id": 1, "text": "second"}], store).summary["articles"] == 2


@pytest.mark.parametrize(
    ("text", "message"), [("a,b\n1,2\n", "`text_column`"), ("text,date\nx,01/02/2024\n", "row 2.*`day_first")]
)
def test_a_bad_table_makes_no_store(file, store, text, message):
    with pytest.raises(InputError, match=message):
        news.add(file("articles.csv", text), store)
    assert not store.exists()


def test_copies_are_one_story_but_notices_from_one_template_are_not(store, sql):
    lines = [f"The harbour board heard on day {day} that the work on the new bridge is late." for day in range(9)]
    wire = " ".join([*lines, "Ola Berg said that she would resign."])
    copy = "OSLO (Wire) - " + wire.replace(". ", ".\n\n") + " Sign up for our newsletter to get more of this."
    news.add(
        [{"text": text} for text in (wire, copy, wire.replace("Ola Berg", "Ida Lund"), " ".join(lines[:2]))], store
    )
    with open_store(store) as opened:
        assert [scan_new_articles(opened), scan_new_articles(opened)] == [4, 0]
    assert sql("SELECT story FROM scans") == [(1,), (1,), (3,), (4,)]


@pytest.mark.parametrize("name", ["Zoë\xa0Ames", "Zoe\u0308  Ames", "Zo&euml; A\xadmes", "Zoë\r\nAmes"])
def test_a_name_is_found_however_its_text_was_saved(store, sql, name):
    news.add([{"text": f"they met {name} and\nthen went\nhome"}], store)
    with open_store(store) as opened:
        scan_new_articles(opened)
    assert sql("SELECT text FROM phrases") == [("Zoë Ames",)]


def test_a_version_1_store_opens_and_needs_no_model(store, sql, monkeypatch):
    with closing(sqlite3.connect(store)) as connection:
        connection.executescript(Path(__file__).with_name("store_v1.sql").read_text())
    monkeypatch.delattr("nodelabel.news.model.NameModel._loaded")
    assert news.who("lovelace", store).table.to_pylist() == [
        {"date": "2024-01-01", "title": "a prize", "url": "https://example.org/a"}
    ]
    assert news.network(store, min_mentions=1).mentions.to_pylist()[0]["outlet"] == "example.org"
    assert news.add(ROWS, store).summary["articles"] == 3
    assert sql("PRAGMA user_version") == [(2,)]
    assert sql("SELECT tag FROM tags WHERE article = 1") == [("science",)]


@pytest.mark.parametrize(
    ("again", "options", "kind"),
    [
        (True, {"tag_column": "leaning"}, "leaning"),
        (True, {"tag_column": "section"}, "section"),
        (True, {"tag_column": "leaning", "tag_kind": "Topic"}, "topic"),
        (True, {"tag_column": "desk"}, "topic"),
        (False, {"tag_column": "desk"}, "topic"),
        (False, {"tag_column": "section"}, "topic"),
        (False, {"tag_column": "leaning"}, "leaning"),
    ],
)
def test_another_column_of_tags_is_another_kind(store, sql, again, options, kind):
    def rows(word):
        return [{"text": f"{word} {n}", "desk": word, "leaning": "left", "section": "page 1"} for n in range(3)]

    assert news.add(rows("sport"), store, tag_column="desk").summary["tag_kind"] == "topic"
    assert news.add(rows("sport" if again else "money"), store, **options).summary["tag_kind"] == kind
    assert {row[0] for row in sql("SELECT kind FROM tags")} == {"topic", kind}


def test_a_newer_store_is_refused(store, sql):
    news.add(ROWS, store)
    sql("PRAGMA user_version = 3")
    with pytest.raises(InputError, match=r"version 3.*Upgrade"):
        news.add(ROWS, store)


def test_other_files_are_left_alone(store, sql, file):
    sql("CREATE TABLE accounts (id)")
    for path in (store, file("notes.txt", "not a database, but somebody's notes " * 9)):
        before = path.read_bytes()
        with pytest.raises(InputError, match="not a news store"):
            news.add(ROWS, path)
        assert path.read_bytes() == before


def test_a_missing_store_is_not_made_by_reading(cli, store, tmp_path):
    run = cli("news", "network", "--store", store, "--out", tmp_path / "out")
    assert (run.status, store.exists()) == (2, False)
    assert "There is no store" in run.err


def test_without_the_extra_the_remedy_is_named(cli, store, monkeypatch):
    monkeypatch.setattr("nodelabel.core.extras.find_spec", lambda name: None)
    for arguments in (["crawl", "feeds.csv"], ["who", "Ann"]):
        assert "pip install 'nodelabel[news]'" in cli("news", *arguments, "--store", store).err


@pytest.mark.parametrize(
    ("cells", "tags"),
    [
        ([["x", None], None, [None], ["y"]], [(1, "x"), (4, "y")]),
        ([["Washington, DC", "x"]], [(1, "Washington, DC"), (1, "x")]),
        ([[None, "x", 7], "[2020 vote]", [1, 2]], [(1, "7"), (1, "x"), (2, "[2020 vote]"), (3, "1"), (3, "2")]),
    ],
)
def test_lists_of_tags(store, sql, cells, tags):
    news.add([{"text": f"Story {number}", "tags": cell} for number, cell in enumerate(cells)], store)
    assert sql("SELECT article, tag FROM tags") == tags


def test_lists_of_tags_that_are_objects_are_refused(store):
    with pytest.raises(InputError, match="the column 'tags' holds struct"):
        news.add([{"text": "Story", "tags": [{"name": "x"}]}], store)


def test_dates_that_are_objects_are_refused(store):
    with pytest.raises(InputError, match="the column 'date' holds struct"):
        news.add([{"text": "Story", "date": {"$date": "2001-01-01"}}], store)


def test_half_an_emoji_is_spelt_out(file, store, sql):
    news.add(file("a.jsonl", r'{"text": "Cut \ud83d", "tags": ["x", "\ud83d"], "\ud83d": 1}'), store)
    assert sql("SELECT text FROM articles") == [(r"Cut \ud83d",)]
    assert sql("SELECT tag FROM tags") == [(r"\ud83d",), ("x",)]


def test_one_article_is_singular(file, tmp_path):
    summary = repr(news.add(file("a.csv", "title,text\nHello,Some words\n"), store=tmp_path / "one.db"))
    assert "Added 1 article from" in summary
    assert "1 rows" not in summary

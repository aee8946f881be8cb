"""The one pass over each article's text, which leaves its phrases in the store."""

import html
import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from nodelabel.core.progress import progress
from nodelabel.news.copies import story_of
from nodelabel.news.phrases import Phrase, context, find_phrases
from nodelabel.news.store import Store, scalar, transaction

CONTEXTS_KEPT = 3
ARTICLES_PER_TRANSACTION = 200
_ODD_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
PHRASE_ID = np.dtype("<u4")

_UNSCANNED = (
    "FROM articles WHERE id > ? AND id NOT IN (SELECT article FROM scans) AND id NOT IN (SELECT article FROM to_fetch)"
)


def scan_new_articles(store: Store) -> int:
    """Scan each article whose text is final and has not been scanned. Return their number."""
    total = scalar(store, f"SELECT count(*) {_UNSCANNED}", 0)
    done = last = 0
    with progress("Finding capitalised phrases", total) as advance:
        while done < total:
            query = f"SELECT id, title, text {_UNSCANNED} ORDER BY id LIMIT {ARTICLES_PER_TRANSACTION}"
            rows = store.execute(query, (last,)).fetchall()
            # This part holds no lock, which gives a running crawler its turn to write.
            texts = [full_text(title, body) for _, title, body in rows]
            found = [list(find_phrases(text)) for text in texts]
            with transaction(store):
                for (article, _, body), text, phrases in zip(rows, texts, found, strict=True):
                    if not scalar(store, "SELECT count(*) FROM scans WHERE article = ?", article):
                        story = story_of(store, article, body)
                        _record(store, article, story, text, phrases if story == article else [])
            if not rows:  # another process has scanned the rest
                break
            done, last = done + len(rows), rows[-1][0]
            advance(len(rows))
    return done


def full_text(title: str, body: str) -> str:
    """The title comes last, so that a name's context is a sentence where it can be, and not a headline."""
    body = body.replace("\r\n", "\n")
    if 3 * len(re.findall("\n[a-z]", body)) > body.count("\n"):  # wrapped at a margin, perhaps within a name
        body = re.sub("(?<!\n)\n(?!\n)", " ", body)
    text = unicodedata.normalize("NFC", html.unescape(f"{body}\n{title}")).replace("\xad", "")
    return _ODD_SPACES.sub(" ", text)


def _record(store: Store, article: int, story: int, text: str, phrases: list[Phrase]) -> None:
    held = {word for phrase in phrases if " " in phrase.text for word in phrase.text.split()}
    ids = []
    for phrase in _first_sightings(phrases):
        # A lone word says little at a sentence's start, and nothing new where a longer phrase of the article holds it.
        counts = " " in phrase.text or not (phrase.opens_sentence or phrase.text in held)
        [(number, stories)] = store.execute(
            "INSERT INTO phrases VALUES (NULL, ?1, ?2) ON CONFLICT (text) DO UPDATE SET stories = stories + ?2 "
            "RETURNING id, stories",
            (phrase.text, counts),
        )
        ids.append(number)
        if stories == 0 or (counts and stories <= CONTEXTS_KEPT):
            left, right = context(text, phrase.start, phrase.start + len(phrase.text))
            row = number, stories, text[left:right], phrase.start - left
            store.execute("INSERT OR IGNORE INTO contexts VALUES (?, ?, ?, ?)", row)
    store.execute("INSERT INTO scans VALUES (?, ?, ?)", (article, story, np.array(ids, PHRASE_ID).tobytes()))


def _first_sightings(phrases: list[Phrase]) -> Iterable[Phrase]:
    """Each distinct phrase in order of appearance; a lone word, if it can be, at a place that opens no sentence."""
    first: dict[str, Phrase] = {}
    for phrase in phrases:
        earlier = first.setdefault(phrase.text, phrase)
        if earlier.opens_sentence and not phrase.opens_sentence and " " not in phrase.text:
            first[phrase.text] = phrase
    return first.values()

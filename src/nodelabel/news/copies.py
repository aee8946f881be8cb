"""Telling the copies of a syndicated story from new stories."""

import re
from hashlib import blake2b

from nodelabel.news.phrases import find_phrases, sentences
from nodelabel.news.store import Store

SKETCH_SIZE = 6  # copies that share 60% of their sentences miss each other less than once in a hundred
RIVALS_PER_HASH = 8  # bounds the work where the hash is that of a publisher's boilerplate
SHARED_TEXT = 0.6
SHARED_PHRASES = 0.9
_NOT_WORDS = re.compile(r"[\W_]+")


def story_of(store: Store, article: int, body: str) -> int:
    """The earlier article of which this one is a copy, or else the article itself, which is then remembered."""
    own = _sentence_lengths(body)
    sketch = sorted(own)[:SKETCH_SIZE]
    query = "SELECT article FROM sketches WHERE hash = ? ORDER BY article DESC LIMIT ?"
    for rival in sorted({row[0] for hashed in sketch for row in store.execute(query, (hashed, RIVALS_PER_HASH))}):
        [(other,)] = store.execute("SELECT text FROM articles WHERE id = ?", (rival,))
        if _shares_text(own, _sentence_lengths(other)) and _shares_phrases(body, other):
            return rival
    store.executemany("INSERT INTO sketches VALUES (?, ?)", [(hashed, article) for hashed in sketch])
    return article


def _sentence_lengths(text: str) -> dict[int, int]:
    """Each sentence's hash and length, without its case, spacing and punctuation, which publishers restyle."""
    plain = (_NOT_WORDS.sub("", sentence).lower().encode() for sentence in sentences(text))
    return {int.from_bytes(blake2b(data, digest_size=7).digest()): len(data) for data in plain if len(data) > 20}


def _shares_text(one: dict[int, int], other: dict[int, int]) -> bool:
    shared = sum(length for hashed, length in one.items() if hashed in other)
    return shared >= SHARED_TEXT * max(sum(one.values()), sum(other.values()))


def _shares_phrases(*texts: str) -> bool:
    """Notices written to one template share most of their text, but not their names."""
    one, other = ({phrase.text for phrase in find_phrases(text) if " " in phrase.text} for text in texts)
    return len(one & other) >= SHARED_PHRASES * min(len(one), len(other))

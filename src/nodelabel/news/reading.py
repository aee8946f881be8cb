"""Names from phrases. Names repeat, so the model reads each phrase in a context or three and not at every mention."""

from collections.abc import Collection, Iterator
from itertools import groupby

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.progress import progress
from nodelabel.news.model import NameModel
from nodelabel.news.names import Name, fold, parse_name
from nodelabel.news.phrases import nickname_in, word_spans
from nodelabel.news.scanning import CONTEXTS_KEPT
from nodelabel.news.store import Store, transaction
from nodelabel.news.words import SUFFIXES, TITLES

COMMON = 5  # stories; a mistake on a phrase this common could make a node, so it gets all its contexts read
CERTAIN = 0.9  # a first reading this sure, either way, is the only one
SURE = 0.8  # a lone word is often a firm or a place as well, so its readings must agree
CONTEXTS_PER_TRANSACTION = 1000
CHANCE = np.dtype("<f2")

Row = tuple[int, str, int]


def names_by_phrase(
    store: Store, model: NameModel, *, rare_too: bool = False, sought: Collection[str] = ()
) -> dict[int, list[Name]]:
    """The names in each phrase that has any. The model reads what the store has no reading of.

    A phrase seen in a single story is left unread, unless it could be a variant of a repeated name, holds one of
    the `sought` words (folded), or `rare_too` is set.
    """
    query = "SELECT id, text, stories FROM phrases WHERE stories BETWEEN ? AND ?"
    repeated = 1 if rare_too else 2
    names = _read(store, model, store.execute(query, (repeated, 1 << 62)).fetchall())
    surnames = {name.words[-1] for found in names.values() for name in found}
    beginnings = {(name.words[0], name.words[-1][:2]) for found in names.values() for name in found if not name.lone}

    def matters(text: str) -> bool:
        words = [word for word in fold(text) if word not in SUFFIXES] or [""]
        return words[-1] in surnames or (words[0], words[-1][:2]) in beginnings or any(word in sought for word in words)

    return names | _read(store, model, [row for row in store.execute(query, (0, repeated - 1)) if matters(row[1])])


def _read(store: Store, model: NameModel, phrases: list[Row]) -> dict[int, list[Name]]:
    """Read one context of each phrase, and all of them where it is common or the first leaves a doubt."""
    first = _chances(store, model, phrases, 1)
    doubtful = [row for row in phrases if row[2] >= COMMON or (np.abs(first[row[0]][:, 0] - 0.5) < CERTAIN - 0.5).any()]
    chances = first | _chances(store, model, doubtful, CONTEXTS_KEPT)
    return {phrase: found for phrase, text, _ in phrases if (found := names_in(text, chances[phrase]))}


def _chances(store: Store, model: NameModel, phrases: list[Row], contexts: int) -> dict[int, Floats]:
    """Each word's mean chances in the phrase's first few contexts."""
    which = "phrase = ?2 AND number BETWEEN min(?3, 1) AND min(?3, ?4)"
    unread = f"""SELECT number, text, start FROM contexts WHERE {which}
        AND number NOT IN (SELECT number FROM readings WHERE model = ?1 AND phrase = ?2)"""
    pending = [
        (phrase, number, context, [start + offset for offset, _ in word_spans(text)])
        for phrase, text, stories in phrases
        for number, context, start in store.execute(unread, (model.name, phrase, stories, contexts))
    ]
    _read_contexts(store, model, pending)
    read = f"SELECT chances FROM readings WHERE model = ?1 AND {which}"
    chances = {}
    for phrase, _, stories in phrases:
        blobs = [blob for (blob,) in store.execute(read, (model.name, phrase, stories, contexts))]
        chances[phrase] = np.frombuffer(b"".join(blobs), CHANCE).reshape(len(blobs), -1, 2).mean(axis=0)
    return chances


def _read_contexts(store: Store, model: NameModel, contexts: list[tuple[int, int, str, list[int]]]) -> None:
    with progress("Reading names", len(contexts)) as advance:
        for first in range(0, len(contexts), CONTEXTS_PER_TRANSACTION):
            batch = contexts[first : first + CONTEXTS_PER_TRANSACTION]
            rows = [
                (model.name, phrase, number, tagged.at(offsets).astype(CHANCE).tobytes())
                for (phrase, number, _, offsets), tagged in zip(
                    batch, model.tag([row[2] for row in batch]), strict=True
                )
            ]
            with transaction(store):
                store.executemany("INSERT OR IGNORE INTO readings VALUES (?, ?, ?, ?)", rows)
            advance(len(batch))


def names_in(phrase: str, chances: Floats) -> list[Name]:
    """The names in a phrase, given each word's chances of being in a name and of beginning one."""
    return [name for start, stop in name_spans(phrase, chances) if (name := parse_name(phrase[start:stop]))]


def name_spans(phrase: str, chances: Floats) -> Iterator[tuple[int, int]]:
    """Where the names of a phrase stand, each with its title and suffix."""
    spans = word_spans(phrase)
    words = [phrase[start:stop].lower().rstrip(".") for start, stop in spans]
    inside = (chances[:, 0] > (SURE if len(spans) == 1 else 0.5)).tolist()
    if inside[0] and len(spans) <= 3 and nickname_in(phrase):  # the brackets make the model lose its thread
        inside = [True] * len(spans)
    for is_name, group in groupby(range(len(spans)), inside.__getitem__):
        if not is_name:
            continue
        places = list(group)
        first, last = places[0], places[-1]
        if first and chances[first, 1] < 0.5 and chances[first - 1, 0] > min(1 - SURE, chances[first, 1] + 1 - CERTAIN):
            first -= 1  # the model says that the name has already begun, and half believes in the word before
        firsts = [first - (first == 1 and words[0] in TITLES)]
        for place in places[:-1]:  # the model often starts afresh at a middle name, so each part must have two words
            if chances[place, 1] > 0.5 and place >= max(first, firsts[-1]) + 2:
                firsts.append(place)
        last += last + 1 < len(words) and words[last + 1] in SUFFIXES
        for start, stop in zip(firsts, [*firsts[1:], last + 1], strict=True):
            yield spans[start][0], spans[stop - 1][1]

"""Runs of capitalised words: the candidates among which the model finds names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nodelabel.news.words import ABBREVIATED_TITLES, FUNCTION_WORDS, PARTICLES, SUFFIXES, TITLES

MOST_WORDS = 8  # a longer run is a headline or a list, and is cut into pieces
CONTEXT_WORDS = 5

_UPPER = "".join(filter(str.isupper, map(chr, range(0x1F00))))
_CAPITAL, _SMALL = f"[{_UPPER}]", rf"[^\W\d_{_UPPER}]"
# A capital after three small letters starts another word: text stripped of its markup runs together. Not so McCain.
_LETTERS = rf"(?:{_SMALL}|(?<!{_SMALL}{{3}}){_CAPITAL}|(?<=Fitz){_CAPITAL}){{0,40}}+"
_WORD = (
    rf"(?:(?:{_CAPITAL}\.)++|(?:{'|'.join(sorted(ABBREVIATED_TITLES | {'jr', 'sr', 'st'})).title()})\."
    rf"|(?:[ae]l-|d['’])?{_CAPITAL}(?:['’](?={_CAPITAL}|{_SMALL}{{3}}))?{_LETTERS}(?:-{_CAPITAL}{_LETTERS}"
    rf"|-{_SMALL}{{2,4}}\b(?<!-led)(?<!-era)(?<!-born)(?<!-like)(?<!-run)(?<!-made)|-elect\b){{0,3}})"
)
_NICKNAME = rf"[(\"“]{_CAPITAL}{_SMALL}+[)\"”]"
_GAP = rf"(?: (?:(?:{'|'.join(sorted(PARTICLES))}|{_NICKNAME}) ){{0,2}}|, (?=[JS]r\b))"
_RUN = re.compile(rf"(?={_CAPITAL}|[aed])(?:(?<!\w)|(?<={_SMALL}{{3}})(?={_CAPITAL})){_WORD}(?:{_GAP}{_WORD})*+")
_WORDS = re.compile(rf"{_NICKNAME}|({_WORD}|\w+)")
_SENTENCE_END = re.compile(r"\n+|(?<=[^\W_A-Z]{3}[.!?])[\"”’]? +(?=[\"“‘]?[A-Z])")
_OPENERS = frozenset('\n.!?:"“‘|')


class Phrase(NamedTuple):
    text: str
    start: int
    opens_sentence: bool


def find_phrases(text: str) -> Iterator[Phrase]:
    """Each run of capitalised words. A title cuts a run, and is kept only before a lone word.

    >>> [phrase.text for phrase in find_phrases("When Prime Minister Tony Blair met Mr de Villepin's aide in Rome")]
    ['Tony Blair', 'Mr de Villepin', 'Rome']
    """
    for run in _RUN.finditer(text):
        before = text[max(0, run.start() - 3) : run.start()].rstrip(" ")
        opens = not before or before[-1] in _OPENERS
        if run[0].isalpha():
            if len(run[0]) > 1 and run[0].lower() not in FUNCTION_WORDS:
                yield Phrase(run[0], run.start(), opens)
            continue
        for spans in _unglued(word_spans(run[0]), run[0]):
            for start, stop in _pieces(spans, run[0], opens):
                yield Phrase(run[0][start:stop], run.start() + start, opens and start == 0)


def word_spans(phrase: str) -> list[tuple[int, int]]:
    """Where a phrase's words are, leaving out a nickname in brackets or quotes."""
    return [word.span() for word in _WORDS.finditer(phrase) if word[1]]


def nickname_in(phrase: str) -> str:
    return found[0][1:-1] if (found := re.search(_NICKNAME, phrase)) else ""


def _unglued(spans: list[tuple[int, int]], run: str) -> Iterator[list[tuple[int, int]]]:
    """Cut where a link or pop-up has run into the text: before a shouted word, and after a word that comes again."""
    words = [run[start:stop] for start, stop in spans]
    first = 0
    for place in range(1, len(words)):
        before, word = words[place - 1 : place + 1]
        is_shouted = len(word) > 3 and word.isalpha() and word.isupper() and not before.isupper()
        comes_again = before in words[place + 1 : place + MOST_WORDS // 2 + 1] and before.isalpha()
        if is_shouted or (comes_again and word not in words[place + 1 : place + MOST_WORDS]):
            yield spans[first:place]
            first = place
    yield spans[first:]


def _pieces(spans: list[tuple[int, int]], run: str, opens: bool) -> Iterator[tuple[int, int]]:
    keys = [run[start:stop].lower() for start, stop in spans]
    first, title = 0, None
    for place, key in enumerate([*keys, None]):
        # The last word stays, as in Stephen King and Martin Luther King Jr.
        more = place + 1 < len(keys) and keys[place + 1].rstrip(".") not in SUFFIXES
        is_title = key is not None and more and key.rstrip(".") in TITLES
        is_initial = key in ("a", "i") and more and not (opens and place == 0)
        is_cut = key is None or is_title or (key in FUNCTION_WORDS and not is_initial)
        if not is_cut and place - first < MOST_WORDS:
            continue
        words = sum(word not in PARTICLES for word in keys[first:place])
        if words > 1 or (words == 1 and not is_title):
            yield spans[title if words == 1 and title is not None else first][0], spans[place - 1][1]
        first, title = place + is_cut, place if is_title else None


def context(text: str, start: int, stop: int) -> tuple[int, int]:
    """The span of a phrase with a few words on either side, within its paragraph."""
    reach = 20 * CONTEXT_WORDS
    before = text[max(0, start - reach) : start].rpartition("\n")[2].split(" ")[-CONTEXT_WORDS - 1 :]
    after = text[stop : stop + reach].partition("\n")[0].split(" ")[: CONTEXT_WORDS + 1]
    # Text that has run into the phrase is from somewhere else, and misleads the model.
    left, right = (
        0 if text[at : at + 1].isalnum() else len(" ".join(side)) for at, side in [(start - 1, before), (stop, after)]
    )
    return start - left, stop + right


def sentences(text: str) -> list[str]:
    """A rough split, which leaves a sentence whole where its full stop might close an abbreviation."""
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]

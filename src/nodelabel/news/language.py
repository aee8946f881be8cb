"""Whether a store's articles are in English, the only language of the default name model."""

import re

from nodelabel.news.store import IN_PERIOD, Store, scalar
from nodelabel.news.words import COMMON_IN_ENGLISH, COMMON_IN_OTHER_LANGUAGES

SAMPLE = 1000  # articles
LETTERS_READ = 1000
LONG = 60  # words; so many in English are never without one of its common words
_WORD = re.compile(r"[^\W\d_]+")


def share_not_in_english(store: Store, since: int | None, until: int | None) -> float:
    step = max(1, scalar(store, "SELECT count(*) FROM articles") // SAMPLE)
    query = (
        f"SELECT title || ' ' || substr(text, 1, {LETTERS_READ}) FROM articles WHERE id % {step} = 0 AND {IN_PERIOD}"
    )
    verdicts = [is_other_language(text) for (text,) in store.execute(query, (since, until))]
    return sum(verdicts) / max(1, len(verdicts))


def is_other_language(text: str) -> bool:
    """A headline or a list of names, which shows no language, passes for English.

    >>> is_other_language("Die Kanzlerin sprach mit dem Minister"), is_other_language("Van Gaal slams De Jong")
    (True, False)
    """
    words = _WORD.findall(text)
    small = [word for word in words if not word[0].isupper()]
    english = sum(word.lower() in COMMON_IN_ENGLISH for word in words)
    other = sum(word in COMMON_IN_OTHER_LANGUAGES or not word.isascii() for word in small)
    return other > english or (len(small) >= LONG and 20 * english < len(small))

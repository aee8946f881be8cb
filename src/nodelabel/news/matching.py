"""From the names in each article to people. In doubt, a name is left to nobody."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

import numpy as np
from scipy import sparse

from nodelabel.news.merging import DOMINANT, Matrix, merge_names
from nodelabel.news.names import Name, fold, parse_name
from nodelabel.news.words import PARTICLES

NOBODY = "-"
CROWD = 200  # names; in a longer list, being named together says nothing
HUB_ARTICLES, HUB_SHARE = 100, 0.05  # two names have nothing in common for both appearing with a president
FEWEST_PRECEDENTS = 3
HOUSEHOLD_NAME = 10  # precedents, after which a surname needs no company to be recognised

Article = Sequence[Name]


def match_names(articles: Sequence[Article], aliases: Mapping[str, str]) -> list[list[str | None]]:
    """The person, by their commonest name, whom each name of each article means. Names come in order of appearance.

    `aliases` overrides: it maps a name to a person, to itself to keep it from all merges, or to "-" to drop it.

    >>> names = [parse_name(text) for text in ("Tony Blair", "Cherie Blair", "Tony", "Blair")]
    >>> match_names([names], {})
    [['Tony Blair', 'Cherie Blair', 'Tony Blair', None]]
    """
    people = _People(articles, aliases)
    partial = _PartialNames(people, articles)
    return [partial.resolve(article) for article in articles]


def _key(text: str) -> str:
    name = parse_name(text)
    return name.key if name else "".join(fold(text))


class _People:
    """Full names, merged into people."""

    def __init__(self, articles: Sequence[Article], aliases: Mapping[str, str]) -> None:
        uses = Counter(chain.from_iterable(articles))
        tails = {tail for name in uses if not name.lone for tail in _tails(name.words)}
        # Van Gaal is a surname where there is a Louis van Gaal, but Al Gore is always whole.
        particles = PARTICLES - {"al"}
        self.partial = {name for name in uses if name.lone or (name.words[0] in particles and name.words in tails)}
        distinct: dict[str, Name] = {}
        for name in sorted(uses.keys() - self.partial, key=lambda name: (name.text.isupper(), -uses[name], name.text)):
            distinct.setdefault(name.key, name)
        names, number = list(distinct.values()), {key: place for place, key in enumerate(distinct)}
        rows = [{number[name.key] for name in article if name not in self.partial} for article in articles]
        named = _incidence(rows, len(names))
        counts = np.bincount(named.indices, minlength=len(names)).tolist()
        named = named[np.diff(named.indptr) <= CROWD]

        self.by_key = {_key(main): main for main in aliases.values()} | {
            _key(alias): main for alias, main in aliases.items()
        }
        chosen = {number[key]: person for key, person in self.by_key.items() if key in number}
        apart = {_key(alias) for alias, main in aliases.items() if alias == main}
        free = sparse.diags_array(np.array([key not in apart for key in distinct], bool), dtype=bool)
        telling = sparse.diags_array(np.array(counts) <= max(HUB_ARTICLES, HUB_SHARE * len(articles)), dtype=bool)
        groups = merge_names(names, counts, (named @ free).T.tocsr() @ (named @ telling), chosen) if names else []

        self.articles: Counter[str] = Counter()
        for group in groups:
            main = min(group, key=lambda n: (n not in chosen, len(names[n].words[0]) == 1, -counts[n], names[n].key))
            person = chosen.get(main, names[main].text)
            self.by_key.update((names[n].key, person) for n in group)
            self.articles[person] += sum(counts[n] for n in group)
        self.number = {person: place for place, person in enumerate(self.articles)}
        named = named @ _incidence([[self.number[self.by_key[key]]] for key in distinct], len(self.number))
        self.neighbours = named.T.tocsr() @ named
        self.neighbours.sort_indices()

    def of(self, name: Name) -> str | None:
        """The person of a full name."""
        return None if name in self.partial else self.by_key[name.key]

    def have_met(self, person: str, others: Iterable[str]) -> bool:
        row = self.number[person]
        met = self.neighbours.indices[self.neighbours.indptr[row] : self.neighbours.indptr[row + 1]]
        wanted = [self.number[other] for other in others if other != person and other in self.number]
        return bool(len(met) and (met.take(np.searchsorted(met, wanted), mode="clip") == wanted).any())


class _PartialNames:
    """Surnames and first names on their own. What they mean where an article spells it out is their precedent."""

    def __init__(self, people: _People, articles: Sequence[Article]) -> None:
        self.people = people
        self.usual: dict[Name, tuple[str | None, int]] = {}
        self.gender: Counter[str] = Counter()
        self.precedents: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self.bearers: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        self.in_full: Counter[tuple[str, ...]] = Counter()
        alone: Counter[Name] = Counter()
        for article in articles:
            present = self._present(article)
            self.in_full.update(present.keys())
            for name in dict.fromkeys(article):
                if person := people.of(name):
                    self.gender[person] += name.gender
                    for tail in _tails(name.words):
                        self.bearers[tail][person] = people.articles[person]
                elif len(found := present.get(name.words, {})) == 1:
                    self.gender[next(iter(found))] += name.gender
                    self.precedents[name.title, name.key].update(found.keys())
                elif not found and not name.title:
                    alone[name] += 1

        def is_whole(name: Name) -> bool:
            """Madonna is. Biden, Obama-Biden and the Bidens are not, where there is a Joe Biden."""
            in_full = max(self.in_full[name.words[-1:]], self.in_full[(name.key.removesuffix("s"),)])
            return in_full <= (1 - DOMINANT) * alone[name]

        self.mononyms = {
            name.key: name.text
            for name in sorted(alone, key=lambda name: (not name.text.isupper(), alone[name], name.text))
            if is_whole(name)
        }

    def resolve(self, article: Article) -> list[str | None]:
        present = self._present(article)
        named = {person for name in article if (person := self.people.of(name))}
        found = [
            self.people.of(name) or self._person(name, place, present, named) for place, name in enumerate(article)
        ]
        return [None if person == NOBODY else person for person in found]

    def _present(self, article: Article) -> dict[tuple[str, ...], dict[str, int]]:
        """For each part of the article's full names, the people who have it and where each is first named."""
        surnames: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
        given: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
        for place, name in enumerate(article):
            if person := self.people.of(name):
                given[name.words[:1]].setdefault(person, place)
                for tail in _tails(name.words):
                    surnames[tail].setdefault(person, place)
        return given | surnames

    def _person(
        self, name: Name, place: int, present: Mapping[tuple[str, ...], dict[str, int]], named: set[str]
    ) -> str | None:
        here = {
            person: at for person, at in present.get(name.words, {}).items() if self.gender[person] * name.gender >= 0
        }
        if here:
            # "President Trump ... his daughter Ivanka Trump": an office, before any full name, has its usual holder.
            if name.title and not name.gender and place < min(here.values()) and (usual := self._usual(name, named)):
                return usual
            return next(iter(here)) if len(here) == 1 and not name.suffix else None
        return self.people.by_key.get(name.key) or self._usual(name, named) or self.mononyms.get(name.key)

    def _usual(self, name: Name, named: set[str]) -> str | None:
        """The person whom this name nearly always means, if they are known to keep this article's company."""
        if name not in self.usual:
            self.usual[name] = self._dominant_bearer(name)
        person, precedents = self.usual[name]
        if person is None or len(named) > CROWD:
            return None
        is_known = self.people.have_met(person, named) if named else precedents >= HOUSEHOLD_NAME
        return person if is_known else None

    def _dominant_bearer(self, name: Name) -> tuple[str | None, int]:
        """With the number of precedents. A first name alone could be anyone's, so it has no bearers."""
        precedents = self.precedents.get((name.title, name.key), Counter())
        bearers = self.bearers.get(name.words)
        if not bearers or name.suffix:
            return None, 0
        evidence = precedents if precedents.total() >= FEWEST_PRECEDENTS else bearers
        [(person, count)] = evidence.most_common(1)
        fits = person in bearers and self.gender[person] * name.gender >= 0
        return person if fits and count >= DOMINANT * evidence.total() else None, precedents.total()


def _tails(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    return (words[start:] for start in range(1, len(words)))


def _incidence(rows: Sequence[set[int] | list[int]], width: int) -> Matrix:
    starts = np.cumsum([0, *map(len, rows)])
    columns = np.fromiter(chain.from_iterable(rows), np.int32, starts[-1])
    return sparse.csr_array((np.ones(len(columns), bool), columns, starts), (len(rows), width))

"""From the names in each article to people. In doubt, a name is left to nobody."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from nodelabel.io.transactions import DROPPED
from nodelabel.news.company import CROWD, Company, incidence
from nodelabel.news.merging import DOMINANT, Merger
from nodelabel.news.names import Name, fold, parse_name
from nodelabel.news.words import PARTICLES

FEWEST_PRECEDENTS = 3
HEADLINE_LEAD = 5  # times as many stories
HOUSEHOLD_NAME = 10  # precedents, after which a surname needs no company to be recognised

Article = Sequence[Name]
Review = list[tuple[str, str, bool, str]]
"""(person, another name, whether it was taken for that person, why)"""


@dataclass(frozen=True)
class Overrides:
    """`aliases` maps a name to a person, to itself to keep it from all merges, or to "-" to drop it."""

    aliases: Mapping[str, str] = field(default_factory=dict)
    parted: Collection[tuple[str, str]] = ()  # pairs that are two people


def match_names(
    articles: Sequence[Article], overrides: Overrides | None = None
) -> tuple[list[list[str | None]], Review]:
    """The person, by their commonest name, whom each name of each article means; and the evidence.

    Names come in order of appearance.

    >>> names = [parse_name(text) for text in ("Tony Blair", "Cherie Blair", "Tony", "Blair")]
    >>> match_names([names])[0]
    [['Tony Blair', 'Cherie Blair', 'Tony Blair', None]]
    """
    people = _People(articles, overrides or Overrides())
    partial = _PartialNames(people, articles)
    return [partial.resolve(article) for article in articles], people.review


def _key(text: str) -> str:
    name = parse_name(text)
    return name.key if name else "".join(fold(text))


class _People:
    """Full names, merged into people."""

    def __init__(self, articles: Sequence[Article], overrides: Overrides) -> None:
        uses = Counter(chain.from_iterable(articles))
        tails = {name.words[start:] for name in uses if not name.lone for start in (1, 2)}
        # Van Gaal is a surname where there is a Louis van Gaal, but Al Gore is always whole.
        particles = PARTICLES - {"al"}
        self.partial = {name for name in uses if name.lone or (name.words[0] in particles and name.words in tails)}
        distinct: dict[str, Name] = {}
        by_use = sorted(uses.keys() - self.partial, key=lambda n: (n.text.isupper(), -uses[n], n.text, n.nickname))
        for name in by_use:
            distinct.setdefault(name.key, name)
        self.names, number = list(distinct.values()), {key: place for place, key in enumerate(distinct)}
        rows = [{number[name.key] for name in article if name not in self.partial} for article in articles]
        company = Company(rows, len(self.names))

        aliases = overrides.aliases
        self.by_key = {_key(main): main for main in aliases.values()} | {_key(a): main for a, main in aliases.items()}
        self.chosen = {number[key]: person for key, person in self.by_key.items() if key in number}
        self.alone = {_key(alias) for alias, main in aliases.items() if alias == main}
        self.parted = {(_key(one), _key(other)) for one, other in overrides.parted}
        merger, counts = Merger(self.names, company, self._may_join), company.counts
        run_together = _run_together(self.names, rows, counts)

        self.articles: Counter[str] = Counter()
        for group in merger.groups:
            own = DROPPED if run_together.issuperset(group) else self.names[merger.main(group)].text
            person = next((self.chosen[n] for n in group if n in self.chosen), own)
            self.by_key.update((self.names[n].key, person) for n in group)
            self.articles[person] += sum(counts[n] for n in group)
        self.dropped = {
            self.names[n].key for n, person in self.chosen.items() if person == DROPPED and n not in run_together
        }
        self.review = self._review(merger, overrides)
        self.number = {person: place for place, person in enumerate(self.articles)}
        named = company.named @ incidence([[self.number[self.by_key[key]]] for key in distinct], len(self.number))
        self.neighbours = named.T.tocsr() @ named
        self.neighbours.sort_indices()

    def _may_join(self, group: list[int]) -> bool:
        chosen = {self.chosen[number] for number in group if number in self.chosen}
        keys = {self.names[number].key for number in group}
        if len(chosen) > 1 or keys & self.alone:
            return False
        keys.update(map(_key, chosen))
        return not (self.parted and any((one, other) in self.parted for one in keys for other in keys if one != other))

    def _review(self, merger: Merger, overrides: Overrides) -> Review:
        """It repeats the user's own rows, so that it can take the place of their file."""
        person = [self.by_key[name.key] for name in self.names]
        why = {verdict.other: verdict.evidence for verdict in reversed(merger.merges)}
        why |= {verdict.name: verdict.evidence for verdict in reversed(merger.merges)}
        rows = {
            (person[number], name.text): (True, why[number])
            for number, name in enumerate(self.names)
            if number in why and name.text != person[number]
        }
        for number, name in enumerate(self.names):
            if person[number] == DROPPED and number not in self.chosen:
                rows[DROPPED, name.text] = True, "the surnames of other people, run together"
        for alias, main in overrides.aliases.items():
            rows.setdefault((main, alias), (True, "your aliases"))
        for rare, common, evidence in merger.near_misses:
            pair = person[common], person[rare]
            if pair[0] != pair[1] and DROPPED not in pair and pair[::-1] not in rows:
                rows.setdefault(pair, (False, evidence))
        for alias, main in overrides.parted:
            rows.setdefault((main, alias), (False, "your aliases"))
        return [(*pair, *verdict) for pair, verdict in rows.items()]

    def of(self, name: Name) -> str | None:
        """The person of a full name."""
        return None if name in self.partial else self.by_key[name.key]

    def have_met(self, person: str, others: Iterable[str]) -> bool:
        row = self.number[person]
        met = self.neighbours.indices[self.neighbours.indptr[row] : self.neighbours.indptr[row + 1]]
        wanted = [self.number[other] for other in others if other != person and other in self.number]
        return bool(len(met) and (met.take(np.searchsorted(met, wanted), mode="clip") == wanted).any())


def _run_together(names: Sequence[Name], articles: Sequence[set[int]], counts: Sequence[int]) -> set[int]:
    """Names such as Trump Pelosi, from headlines: where one stands, each word is a far commoner person's surname."""
    surnames = {name.words[-1] for name in names}
    suspects = {number for number, name in enumerate(names) if counts[number] > 1 and surnames.issuperset(name.words)}
    explained: Counter[int] = Counter()
    for article in articles:
        if present := article & suspects:
            commonest: Counter[str] = Counter()
            for number in article:
                commonest[names[number].words[-1]] = max(commonest[names[number].words[-1]], counts[number])
            explained.update(
                n for n in present if all(commonest[word] >= HEADLINE_LEAD * counts[n] for word in names[n].words)
            )
    return {number for number, stories in explained.items() if stories >= DOMINANT * counts[number]}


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
        return [None if person == DROPPED else person for person in found]

    def _present(self, article: Article) -> dict[tuple[str, ...], dict[str, int]]:
        """For each part of the article's full names, the people who have it and where each is first named."""
        surnames: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
        given: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
        for place, name in enumerate(article):
            if (person := self.people.of(name)) and (person != DROPPED or name.key in self.people.dropped):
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

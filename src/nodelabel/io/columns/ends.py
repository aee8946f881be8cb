"""Which two columns hold the ends of an edge: those that the user or their names say, or else their values.

The ends of a network of one kind of node share their values. A time, a fraction, one of three words, or a fact about
another column is no end. Where two readings remain, the user is asked.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any, Literal

from nodelabel.core.errors import InputError, examples
from nodelabel.io import cells
from nodelabel.io.columns import names
from nodelabel.io.columns.kinds import kind_named
from nodelabel.io.columns.sample import Sample
from nodelabel.io.edge_list import WEIGHT_NAMES
from nodelabel.io.table import ENDS_IN_ID, name_key

MOST_CANDIDATES = 40
LARGE_SAMPLE = 500_000
FEWEST_ROWS_TO_OVERRULE = 6
FEWEST_ROWS_TO_TELL_LABELS = 20
MOST_CATEGORIES = 12
LEAST_OVERLAP = {"text": 0.02, "whole": 0.1}  # numbers also coincide by accident
CLEAR_OVERLAP = 0.5

Pair = tuple[str, str]


@dataclass(frozen=True)
class Ends:
    source: str
    target: str
    basis: Literal["option", "names", "values", "position"]

    @property
    def columns(self) -> Pair:
        return self.source, self.target


def find_ends(sample: Sample, columns: Sequence[str], options: Mapping[str, Any]) -> Ends:
    """The ends among these `columns` of the sampled table, which are those that have no other use yet."""
    table = sample.table
    if len(table.columns) < 2:
        raise InputError(f"{table.name} has one column, {table.columns[0]!r}. An edge table needs two: source, target.")
    source, target = (table.find((), options.get(f"{end}_column"), f"`{end}_column`") for end in ("source", "target"))
    if source and source == target:
        raise InputError(f"{table.name}: the column {source!r} is both source and target. Name two columns.")
    if source and target:
        return Ends(source, target, "option")
    search = _Search(sample, list(dict.fromkeys([*columns, *filter(None, (source, target))])), source, target)
    return search.by_names() or search.by_values()


@dataclass(frozen=True, eq=False)
class _Search:
    sample: Sample
    columns: list[str]
    source: str | None  # where it is already known
    target: str | None

    def by_names(self) -> Ends | None:
        paired = {pair[:2]: pair.stem for pair in names.paired_names(self.columns) if self._allows(pair[:2])}
        known = [pair for pair in product(*self._named_sides()) if pair[0] != pair[1]]
        if known:
            pairs = [pair for pair in known if pair in paired] or known
        else:
            pairs = [pair for pair, stem in paired.items() if stem and stem[-1] in names.NODE_WORDS]
            pairs = [pair for pair in pairs if not any(self.sample[column].form == "time" for column in pair)]
        if not pairs:
            return None
        pair = pairs[0] if len(pairs) == 1 else self._one_of_named(pairs, paired)
        if len(series := names.longest_series(self.columns)) > 2 and set(pair) <= set(series):
            raise self._doubt(pair, lists=True)
        # A column called source may say where a row came from, and one called target what to predict.
        if len(self.columns) > 2 and (self._is_suspect(pair) or (not known and self._are_facts(pair))):
            free = replace(self, source=None, target=None)
            if rivals := [rival for rival in free._sharing() if set(rival) != set(pair)]:
                raise self._doubt(rivals[0])
        return Ends(*pair, "names")

    def _named_sides(self) -> tuple[list[str], list[str]]:
        free = [column for column in self.columns if column not in (self.source, self.target)]
        sources, targets = (
            [given] if given else [column for column in free if name_key(column) in keys]
            for given, keys in ((self.source, names.SOURCE_NAMES), (self.target, names.TARGET_NAMES))
        )
        return sources, targets

    def _one_of_named(self, pairs: list[Pair], stems: dict[Pair, tuple[str, ...]]) -> Pair:
        pairs = [pair for pair in pairs if not self._is_suspect(pair) and not self._are_facts(pair)] or pairs
        sizes = {pair: sum(len(self.sample[column].distinct) for column in pair) for pair in pairs}
        if len(pairs) == 1:
            return pairs[0]
        # Pairs of one size are two names for the same nodes, such as their ids and their addresses.
        preferred = ("", *names.NODE_WORDS)
        last = {pair: "".join(stems.get(pair, ("?",))[-1:]) for pair in pairs}
        ranks = {pair: preferred.index(word) if word in preferred else len(preferred) for pair, word in last.items()}
        best, second, *_ = sorted(pairs, key=ranks.__getitem__)
        if ranks[best] < ranks[second] and sizes[best] >= 0.9 * max(sizes.values()):
            return best
        raise self._doubt(max(pairs, key=sizes.__getitem__))

    def _is_suspect(self, pair: Pair) -> bool:
        return any(self.sample[column].is_few for column in pair) and not self.sample.overlap(*pair)

    def by_values(self) -> Ends:
        sample, (sources, targets) = self.sample, self._named_sides()
        named = [] if self.source or self.target else sources + targets
        if len(named) == 1 and named[0] in (self._able() if len(self._able()) == 2 else self._varied()):
            return _Search(sample, self.columns, next(iter(sources), None), next(iter(targets), None)).by_values()
        if len(self.columns) == 2:
            return self._of_two_columns()
        expected, by_name = self._expected()
        if self._is_too_sparse(expected):
            return replace(self, sample=Sample(sample.table, LARGE_SAMPLE)).by_values()
        if sharing := self._sharing():
            pair = self._one_of_sharing(sharing, expected, by_name)
        else:
            pair = self._without_sharing(expected, by_name)
        return Ends(*self._in_order(pair), "values" if pair != expected else "names" if by_name else "position")

    def _of_two_columns(self) -> Ends:
        pair = self.columns[0], self.columns[1]
        times = [column for column in pair if self.sample[column].form == "time"]
        if len(times) == 1 and not self.sample.table.has_header:
            raise InputError(
                f"{self.sample.table.name} is no table of edges: column {times[0]} holds times, and only one other "
                "column is left. If the times are nodes, name the ends with `source_column` and `target_column`."
            )
        is_constant = [self.sample[column].is_few and len(self.sample[column].distinct) == 1 for column in pair]
        is_no_star = any(is_constant) and all(self.sample[column].repeats for column in pair) and not all(is_constant)
        if (
            len(times) == 1
            or (is_no_star and self.sample.table.has_header)
            or any(self._is_named_weight(column) for column in pair)
        ):
            raise self._doubt(None)
        nodes, other = (self.sample[column] for column in pair)
        are_classes = other.is_few and len(other.distinct) > 1 and len(self.sample) >= FEWEST_ROWS_TO_TELL_LABELS
        if name_key(pair[1]) in ("label", "class") or (
            are_classes and not nodes.repeats and not self.sample.overlap(*pair)
        ):
            raise InputError(
                f"{self.sample.table.name} seems to hold labels, and DATA must hold edges. If these are edges, add "
                f"`source_column={pair[0]!r}` `target_column={pair[1]!r}`."
            )
        return Ends(*self._in_order(pair), "position")

    def _able(self) -> list[str]:
        """The columns that could name nodes."""

        def is_able(column: str) -> bool:
            values = self.sample[column]
            if column in (self.source, self.target) or cells.is_list(self.sample.table.arrow[column].type):
                return True
            is_index = column.isdecimal() or name_key(column) in ("unnamed0", "index", "edgeid", "rowid")
            if self.sample.table.has_header and values.form == "whole" and (is_index or names.says_time(column)):
                return False
            return values.form in LEAST_OVERLAP and not self._is_named_weight(column)

        return [column for column in self.columns[:MOST_CANDIDATES] if is_able(column)]

    def _is_named_weight(self, column: str) -> bool:
        return name_key(column) in WEIGHT_NAMES and self.sample[column].is_number

    def _varied(self) -> list[str]:
        return [column for column in self._able() if not self.sample[column].is_few]

    def _pairs(self, columns: list[str]) -> list[Pair]:
        return [pair for pair in combinations(columns, 2) if {self.source, self.target} <= {*pair, None}]

    def _allows(self, pair: Pair) -> bool:
        return self.source in (None, pair[0]) and self.target in (None, pair[1])

    def _expected(self) -> tuple[Pair | None, bool]:
        """The two columns that are named as ids are, or else the first two; and whether their names chose them."""
        able = self._able()
        ids = [column for column in able if ENDS_IN_ID.search(column) or kind_named(column)]
        if len(ids) > 2:
            ids = [column for column in ids if not self.sample[column].is_few]
        if len(ids) > 2 or "id" in map(name_key, ids):  # one of them may number the rows
            ids = [column for column in ids if self.sample[column].repeats or (kind_named(column) and len(ids) == 2)]
        if len(named := self._pairs(ids)) == 1:
            return named[0], True
        return next(iter(self._pairs(able)), None), False

    def _is_too_sparse(self, expected: Pair | None) -> bool:
        """Among millions of nodes, few recur in a small sample. That is enough only to confirm what was expected."""
        sample = self.sample
        if len(sample) >= min(len(sample.table), LARGE_SAMPLE):
            return False
        best = max(self._pairs(self._varied()), key=lambda pair: sample.overlap(*pair), default=expected)
        if best is None or best == expected or not 0 < sample.overlap(*best) < CLEAR_OVERLAP:
            return False
        return min(len(sample[column].distinct) for column in best) > len(sample) / 20

    def _sharing(self) -> list[Pair]:
        """The pairs that share their values, or are words under paired names. Those that share most come first."""
        sample, paired = self.sample, [set(pair[:2]) for pair in names.paired_names(self.columns)]

        def shares(pair: Pair) -> bool:
            forms = {sample[column].form for column in pair}
            least = LEAST_OVERLAP["text" if "text" in forms else "whole"]
            return sample.overlap(*pair) >= least or (forms == {"text"} and set(pair) in paired)

        pairs = [pair for pair in self._pairs(self._varied()) if shares(pair) and not self._are_facts(pair)]
        return sorted(pairs, key=lambda pair: -sample.overlap(*pair))

    def _are_facts(self, pair: Pair) -> bool:
        """Whether each of the two describes another column, as the wards of two people who meet do."""
        others = [column for column in self._varied() if column not in pair]
        first, second = ([key for key in others if self.sample.describes(column, key)] for column in pair)
        return bool(first and second) and len({*first, *second}) > 1

    def _one_of_sharing(self, sharing: list[Pair], expected: Pair | None, by_name: bool) -> Pair:
        sample = self.sample
        in_words = [pair for pair in sharing if all(sample[column].form == "text" for column in pair)]
        best, *rivals = in_words or sharing
        if expected and not in_words and self._holds_its_own(expected, by_name, sharing):
            return expected
        overlap, size = sample.overlap(*best), len(sample[best[0]].distinct) + len(sample[best[1]].distinct)
        if any(set(rival) & set(best) for rival in rivals if in_words):
            raise self._doubt(best, lists=True)
        # Other columns that have more values than these may be the ends, and these only say something of each edge.
        others = [column for column in self._varied() if column not in best]
        richer = [c for c in others if 2 * len(sample[c].distinct) > size and sample[c].repeats]
        if in_words:
            is_small = size <= 2 * MOST_CATEGORIES
            are_apart = any(set(pair) <= set(richer) for pair in sharing)
            if rivals or (len(richer) > 1 and (best != expected or are_apart or is_small)):
                raise self._doubt(best if best == expected or rivals else (richer[0], richer[1]))
            return best
        is_alone = all(set(rival) & set(best) and 2 * sample.overlap(*rival) <= overlap for rival in rivals)
        is_clear = overlap >= CLEAR_OVERLAP and len(sample) >= FEWEST_ROWS_TO_OVERRULE
        words = [
            c
            for c in self._able()
            if c not in best and sample[c].form == "text" and not any(sample.describes(c, end) for end in best)
        ]
        has_words = sum(sample[column].repeats > 0 for column in words) > 1
        if not (is_alone and is_clear) or has_words or len(richer) > 1 or sample.meet_by_chance(*best):
            raise self._doubt(best)
        return best

    def _holds_its_own(self, expected: Pair, by_name: bool, sharing: list[Pair]) -> bool:
        """Whether the expected pair stands against pairs of numbers, which weights and counts form by accident."""
        sample = self.sample
        if any(not set(pair) & set(expected) for pair in sharing) or self._are_facts(expected):
            return False
        if by_name or sharing == [expected]:
            return True
        overlap, is_loose = sample.overlap(*expected), sample.meet_by_chance(*expected)
        if not overlap or len(sample) < FEWEST_ROWS_TO_OVERRULE:
            return overlap > 0
        may_count_rows = not sample[expected[0]].repeats
        is_loose = is_loose or sample[expected[1]].shown.count("1") > 0.4 * len(
            sample[expected[1]].shown
        )  # as counts are

        def beats_it(rival: Pair) -> bool:
            lead = sample.overlap(*rival) / overlap
            if sample.meet_by_chance(*rival):
                return lead > (2 if is_loose else 4)
            return lead > (0.5 if is_loose or (may_count_rows and expected[0] not in rival) else 1.25)

        return not any(beats_it(rival) for rival in sharing if rival != expected)

    def _without_sharing(self, expected: Pair | None, by_name: bool) -> Pair:
        """The ends are of two kinds, or there are too few rows or nodes to tell."""
        sample, varied = self.sample, self._varied()
        if expected is None and (top := self._pairs(self.columns[:2])) and sample.overlap(*top[0]):
            return top[0]  # ids that look like fractions, as arXiv's do
        if expected is None or self._are_facts(expected):
            raise self._doubt(None)
        others = [column for column in self._able() if column not in expected]
        alike = [pair for pair in self._pairs(varied) if sample[pair[0]].form == sample[pair[1]].form]
        if by_name or not others:
            return expected
        first, second = (sample[column] for column in expected)
        if len(sample) >= FEWEST_ROWS_TO_OVERRULE and not (
            first.repeats or second.repeats or sample.overlap(*expected)
        ):
            raise self._doubt(None)  # no two rows would be linked, as in a table of nodes
        is_odd = first.is_few or second.is_few or first.may_be_epoch != second.may_be_epoch
        rivals = [pair for pair in alike if pair != expected]
        if first.form == second.form and sample.overlap(*expected) and not (is_odd and len(varied) > 1):
            return expected
        rest_is_plain = all(sample[c].is_number or (sample[c].is_few and not is_odd) for c in others)
        is_star = len(first.distinct) == 1 and len(others) == 1 and sample[others[0]].is_number
        if rest_is_plain and (is_star or not (is_odd and (rivals or others[1:]))):
            return expected
        if len(varied) == 2 and alike and sample[varied[0]].form == "text" and not sample.overlap(*expected):
            return alike[0]
        raise self._doubt(next(iter(rivals if is_odd else ()), expected), lists=not sample.table.has_header)

    def _in_order(self, pair: Pair) -> Pair:
        turned = pair[1], pair[0]
        is_named_so = turned in [named[:2] for named in names.paired_names(pair)]
        return turned if not self._allows(pair) or (is_named_so and self._allows(turned)) else pair

    def _doubt(self, likeliest: Pair | None, *, lists: bool = False) -> InputError:
        table = self.sample.table
        advice = "Name them with `source_column` and `target_column`."
        if likeliest:
            source, target = self._in_order(likeliest)
            advice = f"Name them, as with `source_column={source!r}` `target_column={target!r}`."
        if lists:
            advice += " If each row is a node and then its contacts, use `layout='lists'`."
        if table.has_header and len(table.columns) > 2 and not self.sample[table.columns[0]].repeats:
            advice += " If each row is a node, name the columns whose shared values link them with `link_by`."
        if len(table.columns) > 3 and all(map(table.is_numeric, table.columns[1:6])):
            advice += " If the table is a matrix, use `layout='matrix'`."
        first_row = [cell for column in table.arrow.columns[:8] for cell in cells.sample_text(column[:1]) or [""]]
        shown = "" if table.has_header else f" (the first row is {examples(first_row, 7)})"
        return InputError(
            f"{table.name}: cannot tell which columns hold the ends of an edge, among "
            f"{examples(table.columns, 20)}{shown}. {advice}"
        )

"""What `compare` and `run_study` return."""

from __future__ import annotations

import pathlib
from dataclasses import dataclass, field

import pyarrow as pa

from nodelabel.core.errors import counted
from nodelabel.core.targets import Target
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.options import Path
from nodelabel.io.formats.output import atomic_path
from nodelabel.model.advice import key_columns
from nodelabel.report.page import Page
from nodelabel.results.overview import Overview
from nodelabel.results.result import FLATTENED, UNLISTED, Result
from nodelabel.study.measures import Measure
from nodelabel.study.paper_table import SUFFIXES, PaperTable, legend
from nodelabel.study.split_tables import splits_table
from nodelabel.study.standings import Standing, best_first
from nodelabel.validation.lift import Curves
from nodelabel.validation.splitters import Split

FORWARD = "forward in time"
TASKS_BEFORE_AVERAGE = 5  # at a terminal; any more would push the average off the screen


@dataclass
class Setting:
    """How methods were compared on one set of labels, and how each did."""

    overview: Overview = field(metadata=FLATTENED)
    task: str  # classes, multilabel or numeric
    labelled: int
    classes: dict[str, int]
    protocol: str
    splitting: str
    train_share: float
    repeats: int
    seed: int
    tasks: list[str]
    target: str | None
    top: int | None
    best: str | None
    beats_guessing: bool  # whether the best method clearly does
    results: list[Standing]
    average: list[Standing]  # over the tasks
    by_repeat: pa.Table = field(metadata=UNLISTED)
    built_in: set[str] = field(metadata=UNLISTED)  # the methods that are not the user's own

    @property
    def measure(self) -> Measure:
        return self.average[0].measure

    @property
    def is_timed(self) -> bool:
        return self.splitting == FORWARD

    @property
    def ranked(self) -> list[Standing]:
        """The methods that could be scored, best first."""
        return best_first(self.average)

    @property
    def design(self) -> str:
        text = f"{self.protocol.title()} protocol, {counted(self.repeats, 'repeats')} on {self.splitting} splits"
        text += f", with {self.train_share:.3g} of {self.labelled:,} labels for training"
        if self.is_timed:
            text = f"Forward in time: the newest {1 - self.train_share:.0%} of {self.labelled:,} labels, "
            text += f"in {counted(self.repeats, 'periods')}, each predicted from all before it"
        return text if self.target is None else f"{text}; target {self.target}, k = {self.top:,}"

    def paper_table(self, name: str) -> PaperTable:
        title = f"{name}. {self.design}. {legend(self.measure)}"
        if len(self.tasks) == 1:
            return PaperTable.of_one_task(title, self.results)
        columns = [(task, [row for row in self.results if row.task == task]) for task in self.tasks]
        return PaperTable.of(title, [*columns, ("Avg.", self.average)])

    def lines(self) -> list[str]:
        if not (ranked := self.ranked):
            ran = any(row.status == "ok" for row in self.average)
            unjudged = "No ranking could be judged: that takes the target and another class among the test labels."
            return [unjudged] * ran + self.remarks()
        best, measure = ranked[0], self.measure
        line = f"{measure.superlative[0].upper()}{measure.superlative[1:]}: {best.method}, {measure.spell(best.value)}"
        if self.target is None:
            lines = [f"{line} (always guessing {measure.guess}: {measure.spell(best.baseline)})."]
        else:
            lines = [f"{line}, with ALC′k {best.figures['alc_prime_k']:.3f}."]
        lines += ["That is not clearly better than guessing."] * (not self.beats_guessing)
        for verdict, words in (
            ("best", "Tied with it"),
            ("close", f"Shown to be {measure.closeness} (†)"),
            ("unclear", "Too uncertain to call (?)"),
        ):
            if rows := [row for row in ranked[1:] if row.verdict == verdict]:
                gaps = ", ".join(f"{row.method} is behind by {row.gap_in_words(measure.unit)}" for row in rows)
                lines.append(f"{words}: {', '.join(row.method for row in rows) if verdict == 'best' else gaps}.")
        return lines + ["Every other method is worse."] * any(row.significant for row in ranked) + self.remarks()

    def remarks(self) -> list[str]:
        """Why methods did not run, and their warnings, each said once."""
        methods: dict[tuple[str, str], dict[str, None]] = {}
        for row in self.results:
            if row.note or row.status != "ok":
                methods.setdefault((row.status, row.note), {})[row.method] = None
        return [
            f"{', '.join(names)}{'' if status == 'ok' else f' ({status})'}: {note}"
            for (status, note), names in methods.items()
        ]


@dataclass
class StudySetting(Setting):
    network: str
    labelling: str
    name: str


@dataclass(eq=False, repr=False)
class Standings(Result):
    """`table` has a row for each method and task, and `repeats` one for each repeat of those."""

    repeats: pa.Table = field(metadata=UNLISTED)

    def paper_tables(self) -> list[PaperTable]:
        raise NotImplementedError

    def to_markdown(self) -> str:
        """The results in the shape of Tables 5 to 7 of Ali et al.

        Returns
        -------
        str
        """
        return "\n".join(table.to_markdown() for table in self.paper_tables())

    def to_latex(self) -> str:
        """The same as `to_markdown`, for LaTeX.

        Returns
        -------
        str
        """
        return "\n".join(table.to_latex() for table in self.paper_tables())

    def write(self, path: Path) -> list[str]:
        """As for any result; `.md` and `.tex` give the paper's shape."""
        suffix = pathlib.Path(path).suffix.lower()
        if suffix not in SUFFIXES:
            return super().write(path)
        with atomic_path(path) as partial:
            partial.write_text(self.to_markdown() if suffix == ".md" else self.to_latex(), encoding="utf-8")
        return []


@dataclass(eq=False, repr=False)
class Comparison(Standings):
    """Methods compared on one network.

    Attributes
    ----------
    table, repeats : pyarrow.Table
        A row for each method and task, and one for each repeat of those.
    curves : dict
        With a target, each method's ROC and lift curves in the first repeat.

    Examples
    --------
    >>> import nodelabel as nl
    >>> made = nl.simulate.network(300, 1500)
    >>> nl.compare(made.table, made.labels, methods="vote", repeats=3).repeats.num_rows
    3
    """

    setting: Setting = field(metadata=FLATTENED)
    dataset: Dataset = field(metadata=UNLISTED)
    labels: Target = field(metadata=UNLISTED)
    splits: list[Split] = field(metadata=UNLISTED)
    curves: dict[str, Curves] = field(metadata=UNLISTED)

    def splits_table(self) -> pa.Table:
        """The splits that were used. Passed as `split`, they give these results again.

        Returns
        -------
        pyarrow.Table
            The columns node, part and repeat. With timed labels it also has `time`, and only shows the periods.
        """
        return splits_table(self.splits, pa.table(key_columns(self.dataset, self.labels)))

    def paper_tables(self) -> list[PaperTable]:
        return [self.setting.paper_table(self.setting.overview.input)]

    def terminal_table(self) -> pa.Table:
        table = self.paper_tables()[0].led_by([row.method for row in self.setting.ranked]).to_arrow()
        last = table.num_columns - 1
        return table.select([0, last, *range(1, last)]) if len(self.setting.tasks) > TASKS_BEFORE_AVERAGE else table

    def summary_lines(self) -> list[str]:
        return [*self.setting.overview.lines(), f"{self.setting.design}.", *self.setting.lines()]

    def page(self) -> Page:
        from nodelabel.report.pages.standings import comparison_page

        return comparison_page(self)


@dataclass(eq=False, repr=False)
class Study(Standings):
    """Its tables begin with the columns network, labelling and train_share."""

    input: str
    store: str
    trials_run: int
    trials_resumed: int
    settings: list[StudySetting]
    notes: list[str]

    def paper_tables(self) -> list[PaperTable]:
        return [setting.paper_table(setting.name) for setting in self.settings]

    def averages(self, title: str = "") -> PaperTable:
        """A column for each setting."""
        return PaperTable.of(title, [(setting.name, setting.average) for setting in self.settings])

    def terminal_table(self) -> pa.Table:
        return self.averages().to_arrow()

    def summary_lines(self) -> list[str]:
        lines = [f"{setting.name}: {line}" for setting in self.settings for line in setting.lines()]
        counts = f"Ran {self.trials_run:,} trials, and took {self.trials_resumed:,} from {self.store}."
        return [*self.notes, *lines, counts]

    def page(self) -> Page:
        from nodelabel.report.pages.standings import study_page

        return study_page(self)

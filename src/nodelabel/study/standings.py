"""From trials to one standing for each method and task, with each gap to the best tested."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.summary import FLATTENED, UNLISTED
from nodelabel.study.measures import AUC_PRIME, Measure, losses_of_guessing
from nodelabel.study.trials import Job, Trials
from nodelabel.validation.significance import LEVEL, Gap, Verdict, paired_gap, verdicts


@dataclass
class Standing:
    """One method on one task. A figure that could not be measured is NaN."""

    method: str
    task: str
    measure: Measure = field(metadata=UNLISTED)
    figures: dict[str, float] = field(metadata=FLATTENED)
    best: bool | None = None
    p_value: float | None = None
    significant: bool | None = None
    gap: float | None = None  # how far behind the best
    gap_low: float | None = None
    gap_high: float | None = None
    verdict: Verdict | None = None
    repeats: int = 0
    status: str = "ok"
    note: str = ""

    @property
    def value(self) -> float:
        return self.figures[self.measure.key]

    @property
    def baseline(self) -> float:
        """The value of guessing. For a ranking that is 0."""
        return self.figures.get(self.measure.baseline, 0)

    @property
    def seconds(self) -> float:
        return self.figures["seconds"]

    def gap_in_words(self, unit: str = "") -> str:
        figure = self.measure.figure
        if self.gap is None:
            return ""
        if self.gap_low is None or self.gap_high is None:
            return figure(self.gap) + unit
        return f"{figure(self.gap)}{unit} ({figure(self.gap_low)} to {figure(self.gap_high)})"


def best_first(rows: Iterable[Standing]) -> list[Standing]:
    """Those that could be scored."""
    return sorted((row for row in rows if not math.isnan(row.value)), key=lambda row: row.measure.sign * row.value)


def standings_table(rows: Sequence[Standing]) -> pa.Table:
    types = dict.fromkeys(("method", "task"), pa.string()) | dict.fromkeys(rows[0].figures, pa.float64())
    types |= {"best": pa.bool_(), "p_value": pa.float64(), "significant": pa.bool_()}
    types |= dict.fromkeys(("gap", "gap_low", "gap_high"), pa.float64())
    types |= {"verdict": pa.string(), "repeats": pa.int64(), "status": pa.string(), "note": pa.string()}
    cells = [vars(row) | row.figures for row in rows]
    return pa.table(
        {name: pa.array([own[name] for own in cells], kind, from_pandas=True) for name, kind in types.items()}
    )


def standings(trials: Trials, units: Ints) -> tuple[list[Standing], list[Standing]]:
    """Each method on each task, and on average. Labels of one unit, such as a node or group, count as one."""
    by_method = [[_standing(trials, task, method) for task in trials.tasks] for method in trials.predictors]
    averages = [own[0] if len(own) == 1 else _average(own) for own in by_method]
    _judge(averages, trials, list(trials.tasks), units)
    if len(trials.tasks) > 1:
        for task, rows in zip(trials.tasks, zip(*by_method, strict=True), strict=True):
            _judge(rows, trials, [task], units)
    return [row for own in by_method for row in own], averages


def beats_guessing(method: str, trials: Trials, units: Ints) -> bool:
    """Over all the tasks, by the test that compares two methods."""

    def guessed(repeat: int) -> Floats:
        split, targets = trials.splits[repeat], trials.tasks.values()
        if trials.measure is AUC_PRIME:
            return np.ones(len(split.test))
        return np.mean([losses_of_guessing(own[split.train], own[split.test]) for own in targets], axis=0, dtype=float)

    gap = _gap(trials, units, guessed, partial(_losses, trials, list(trials.tasks), method))
    return gap.mean > 0 and gap.p_value < LEVEL


def repeats_table(trials: Trials) -> pa.Table:
    jobs = [
        Job(task, name, repeat)
        for name in trials.predictors
        for task in trials.tasks
        for repeat in range(len(trials.splits))
        if (task, name) not in trials.failures
    ]
    of_all_repeats = ("_sd", "_se", "_p")
    columns = trials.measure.columns
    names = [name for name in columns[: columns.index("no_evidence")] if not name.endswith(of_all_repeats)]
    figures = {
        name: pa.array([trials.done[job].measures[name] for job in jobs], pa.float64(), from_pandas=True)
        for name in sorted(names, key=lambda name: name == "seconds")
    }
    keys = {"method": [job.method for job in jobs], "task": [job.task for job in jobs]}
    return pa.table(keys | {"repeat": [job.repeat + 1 for job in jobs]} | figures)


def _standing(trials: Trials, task: str, method: str) -> Standing:
    row = Standing(method, task, trials.measure, dict.fromkeys(trials.measure.columns, math.nan))
    if failure := trials.failures.get((task, method)):
        return replace(row, status=failure.status, note=failure.reason)
    done = [trials.done[Job(task, method, repeat)] for repeat in range(len(trials.splits))]
    for name in row.figures:
        values = _known(trial.measures.get(name.removesuffix("_sd"), math.nan) for trial in done)
        if name.endswith("_sd"):
            row.figures[name] = float(np.std(values, ddof=1)) if len(values) > 1 else math.nan
        elif values:  # the median time, as the first repeat also compiles and does the work that needs no labels
            row.figures[name] = float(np.median(values) if name == "seconds" else np.mean(values))
    notes = list(dict.fromkeys(note for trial in done for note in trial.notes))
    return replace(row, repeats=len(done), note=" ".join(notes[:3]))


def _average(rows: list[Standing]) -> Standing:
    """As in Ali et al., the deviation is the mean of the tasks' deviations."""
    if failed := [row for row in rows if row.status != "ok"]:
        return replace(failed[0], task="average")
    values = {name: _known(row.figures[name] for row in rows) for name in rows[0].figures}
    means = {name: float(np.mean(own)) if own else math.nan for name, own in values.items()}
    return replace(rows[0], task="average", figures=means)


def _known(values: Iterable[float]) -> list[float]:
    return [value for value in values if not math.isnan(value)]


def _judge(rows: Sequence[Standing], trials: Trials, tasks: list[str], units: Ints) -> None:
    """Mark the best row, and give each other its gap and verdict."""
    if not (ranked := best_first(rows)):
        return
    (best, *others), losses = ranked, partial(_losses, trials, tasks)
    gaps = [_gap(trials, units, partial(losses, row.method), partial(losses, best.method)) for row in others]
    best.best, best.significant, best.verdict = True, False, "best"
    for row, gap, (verdict, p_value) in zip(others, gaps, verdicts(gaps, trials.measure.margin), strict=True):
        row.best = math.isclose(row.value, best.value)  # equal means can differ in their last digit
        row.gap, row.gap_low, row.gap_high, row.p_value = gap.mean, gap.low, gap.high, p_value
        row.significant, row.verdict = verdict == "worse", "best" if row.best else verdict


def _losses(trials: Trials, tasks: list[str], method: str, repeat: int) -> Floats:
    return np.mean([trials.done[Job(task, method, repeat)].losses for task in tasks], axis=0, dtype=float)


def _gap(trials: Trials, units: Ints, behind: Callable[[int], Floats], ahead: Callable[[int], Floats]) -> Gap:
    """Each function gives the losses of a repeat."""

    def differences() -> Iterator[tuple[Ints, Floats]]:
        for repeat, split in enumerate(trials.splits):
            gaps = behind(repeat) - ahead(repeat)
            if not np.isnan(gaps[0]):
                yield units[split.test], gaps

    return paired_gap(differences(), int(units.max()) + 1, negligible=1e-7 * trials.measure.margin)

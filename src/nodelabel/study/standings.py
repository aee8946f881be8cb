"""From trials to one standing for each method and task, with each gap to the best tested."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.study.trials import Job, Trials
from nodelabel.validation.significance import Verdict, paired_gap, verdicts

_FIGURES = ("error", "error_sd", "macro_f1", "auc_prime", "auc_prime_sd", "seconds")
_TARGET_FIGURES = ("auc_prime_se", "auc_prime_p", "alc_prime_k", "alc_prime_k_sd", "alc_prime_k_se", "alc_prime_k_p")
_CONTEXT = ("no_evidence", "baseline_error")


@dataclass
class Standing:
    """One method on one task. A figure that could not be measured is NaN."""

    method: str
    task: str
    error: float = math.nan
    error_sd: float = math.nan
    macro_f1: float = math.nan
    auc_prime: float = math.nan
    auc_prime_sd: float = math.nan
    seconds: float = math.nan
    no_evidence: float = math.nan
    baseline_error: float = math.nan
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


@dataclass
class TargetStanding(Standing):
    auc_prime_se: float = math.nan
    auc_prime_p: float = math.nan
    alc_prime_k: float = math.nan
    alc_prime_k_sd: float = math.nan
    alc_prime_k_se: float = math.nan
    alc_prime_k_p: float = math.nan


class Measure(NamedTuple):
    """What methods are judged by."""

    key: str
    name: str
    sign: int  # 1 if lower is better
    margin: float  # a method that is shown to be no further behind is close to the best
    scale: int  # of its figures, as people read them
    decimals: int
    unit: str  # of a gap

    def of(self, row: Standing) -> float:
        return getattr(row, self.key)

    def figure(self, value: float) -> str:
        return "" if math.isnan(value) else f"{self.scale * value:z.{self.decimals}f}"

    def spell(self, value: float) -> str:
        return self.figure(value) + "%" * (self.scale == 100)

    def gap(self, row: Standing, unit: str = "") -> str:
        if row.gap is None:
            return ""
        if row.gap_low is None or row.gap_high is None:
            return self.figure(row.gap) + unit
        return f"{self.figure(row.gap)}{unit} ({self.figure(row.gap_low)} to {self.figure(row.gap_high)})"

    @property
    def closeness(self) -> str:
        return f"within {self.scale * self.margin:g}{self.unit} of the best"

    def best_first(self, rows: Iterable[Standing]) -> list[Standing]:
        """Those that could be scored."""
        return sorted((row for row in rows if not math.isnan(self.of(row))), key=lambda row: self.sign * self.of(row))


ERROR = Measure("error", "error", 1, 0.02, 100, 1, " points")
AUC_PRIME = Measure("auc_prime", "AUC′", -1, 0.04, 1, 3, "")  # the same 2 points, of AUC


def standings_table(rows: Sequence[Standing]) -> pa.Table:
    figures = _figures(isinstance(rows[0], TargetStanding))
    types = dict.fromkeys(("method", "task"), pa.string()) | dict.fromkeys(figures, pa.float64())
    types |= {"best": pa.bool_(), "p_value": pa.float64(), "significant": pa.bool_()}
    types |= dict.fromkeys(("gap", "gap_low", "gap_high"), pa.float64())
    types |= {"verdict": pa.string(), "repeats": pa.int64(), "status": pa.string(), "note": pa.string()}
    return pa.table(
        {name: pa.array([getattr(row, name) for row in rows], kind, from_pandas=True) for name, kind in types.items()}
    )


def standings(trials: Trials, units: Ints) -> tuple[list[Standing], list[Standing]]:
    """Each method on each task, and on average. `units` gives each label's group, or its own position."""
    by_method = [[_standing(trials, task, method) for task in trials.tasks] for method in trials.predictors]
    averages = [own[0] if len(own) == 1 else _average(own) for own in by_method]
    _judge(averages, trials, list(trials.tasks), units)
    if len(trials.tasks) > 1:
        for task, rows in zip(trials.tasks, zip(*by_method, strict=True), strict=True):
            _judge(rows, trials, [task], units)
    return [row for own in by_method for row in own], averages


def repeats_table(trials: Trials) -> pa.Table:
    jobs = [
        Job(task, name, repeat)
        for name in trials.predictors
        for task in trials.tasks
        for repeat in range(len(trials.splits))
        if (task, name) not in trials.failures
    ]
    names = ["error", "macro_f1", "auc_prime", *["alc_prime_k"] * (trials.design.target is not None), "seconds"]
    columns = {name: pa.array([trials.done[job].measures[name] for job in jobs], from_pandas=True) for name in names}
    keys = {"method": [job.method for job in jobs], "task": [job.task for job in jobs]}
    return pa.table(keys | {"repeat": [job.repeat + 1 for job in jobs]} | columns)


def _figures(targeted: bool) -> tuple[str, ...]:
    return *_FIGURES, *(_TARGET_FIGURES if targeted else ()), *_CONTEXT


def _standing(trials: Trials, task: str, method: str) -> Standing:
    targeted = trials.design.target is not None
    kind = TargetStanding if targeted else Standing
    if failure := trials.failures.get((task, method)):
        return kind(method, task, status=failure.status, note=failure.reason)
    done = [trials.done[Job(task, method, repeat)] for repeat in range(len(trials.splits))]
    figures: dict[str, Any] = {}
    for name in _figures(targeted):
        values = _known(trial.measures.get(name.removesuffix("_sd"), math.nan) for trial in done)
        if name.endswith("_sd"):
            figures[name] = float(np.std(values, ddof=1)) if len(values) > 1 else math.nan
        elif values:  # the median time, as the first repeat also compiles and does the work that needs no labels
            figures[name] = float(np.median(values) if name == "seconds" else np.mean(values))
    notes = list(dict.fromkeys(note for trial in done for note in trial.notes))
    return kind(method, task, **figures, repeats=len(done), note=" ".join(notes[:3]))


def _average(rows: list[Standing]) -> Standing:
    """As in Ali et al., the deviation is the mean of the tasks' deviations."""
    if failed := [row for row in rows if row.status != "ok"]:
        return replace(failed[0], task="average")
    values = {name: _known(getattr(row, name) for row in rows) for name in _figures(targeted=False)}
    means: dict[str, Any] = {name: float(np.mean(own)) for name, own in values.items() if own}
    return replace(rows[0], task="average", **means)


def _known(values: Iterable[float]) -> list[float]:
    return [value for value in values if not math.isnan(value)]


def _judge(rows: Sequence[Standing], trials: Trials, tasks: list[str], units: Ints) -> None:
    """Mark the best row, by error or, with a target, by AUC′, and give each other its gap and verdict."""
    measure = ERROR if trials.design.target is None else AUC_PRIME
    if not (ranked := measure.best_first(rows)):
        return
    best, *others = ranked

    def losses(row: Standing, repeat: int) -> Floats:
        return np.mean([trials.done[Job(task, row.method, repeat)].losses for task in tasks], axis=0, dtype=float)

    def differences(row: Standing) -> Iterator[tuple[Ints, Floats]]:
        for repeat, split in enumerate(trials.splits):
            gaps = losses(row, repeat) - losses(best, repeat)
            if not np.isnan(gaps[0]):
                yield units[split.test], gaps

    gaps = [paired_gap(differences(row), int(units.max()) + 1) for row in others]
    best.best, best.significant, best.verdict = True, False, "best"
    for row, gap, (verdict, p_value) in zip(others, gaps, verdicts(gaps, measure.margin), strict=True):
        row.best = math.isclose(measure.of(row), measure.of(best))  # equal means can differ in their last digit
        row.gap, row.gap_low, row.gap_high, row.p_value = gap.mean, gap.low, gap.high, p_value
        row.significant, row.verdict = verdict == "worse", "best" if row.best else verdict

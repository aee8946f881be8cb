"""From trials to one row for each method and task, with each gap to the best tested."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.study.trials import Job, Trials
from nodelabel.validation.significance import LEVEL, adjusted_for_choosing_the_best, paired_p_value

Row = dict[str, Any]
AVERAGE = "average"
_FIGURES = ("error", "error_sd", "macro_f1", "auc_prime", "auc_prime_sd", "seconds")
_TARGET_FIGURES = ("auc_prime_se", "auc_prime_p", "alc_prime_k", "alc_prime_k_sd", "alc_prime_k_se", "alc_prime_k_p")
_CONTEXT = ("no_evidence", "baseline_error")


def figures(targeted: bool) -> tuple[str, ...]:
    return (*_FIGURES, *(_TARGET_FIGURES if targeted else ()), *_CONTEXT)


def schema(targeted: bool) -> pa.Schema:
    return pa.schema(
        {"method": pa.string(), "task": pa.string()}
        | dict.fromkeys(figures(targeted), pa.float64())
        | {"best": pa.bool_(), "p_value": pa.float64(), "significant": pa.bool_()}
        | {"repeats": pa.int64(), "status": pa.string(), "note": pa.string()}
    )


def task_rows(trials: Trials, units: Ints) -> list[Row]:
    """`units` gives each label's group, or its own position."""
    by_task = [
        _ranked([_row(trials, task, name) for name in trials.predictors], trials, [task], units)
        for task in trials.tasks
    ]
    return [row for of_method in zip(*by_task, strict=True) for row in of_method]


def average_rows(trials: Trials, rows: list[Row], units: Ints) -> list[Row]:
    """Each method's mean over the tasks. As in Ali et al., the deviation is the mean of the tasks' deviations."""
    if len(trials.tasks) == 1:
        return rows
    averages = []
    for method in trials.predictors:
        own = [row for row in rows if row["method"] == method]
        average = next((row for row in own if row["status"] != "ok"), own[0]) | {"task": AVERAGE}
        if average["status"] == "ok":
            average |= {name: _mean([row[name] for row in own]) for name in figures(targeted=False)}
        averages.append(average | dict.fromkeys(("best", "p_value", "significant")))
    return _ranked(averages, trials, list(trials.tasks), units)


def repeats_table(trials: Trials) -> pa.Table:
    jobs = [
        Job(task, name, repeat)
        for name in trials.predictors
        for task in trials.tasks
        for repeat in range(len(trials.splits))
    ]
    jobs = [job for job in jobs if (job.task, job.method) not in trials.failures]
    names = [
        "error",
        "macro_f1",
        "auc_prime",
        *(["alc_prime_k"] if trials.design.target is not None else []),
        "seconds",
    ]
    columns = {name: pa.array([trials.done[job].measures[name] for job in jobs], from_pandas=True) for name in names}
    keys = {"method": [job.method for job in jobs], "task": [job.task for job in jobs]}
    return pa.table(keys | {"repeat": [job.repeat + 1 for job in jobs]} | columns)


def _row(trials: Trials, task: str, method: str) -> Row:
    targeted = trials.design.target is not None
    row: Row = dict.fromkeys(schema(targeted).names) | {"method": method, "task": task}
    if failure := trials.failures.get((task, method)):
        return row | {"repeats": 0, "status": failure.status, "note": failure.reason}
    done = [trials.done[Job(task, method, repeat)] for repeat in range(len(trials.splits))]
    for name in figures(targeted):
        values = [trial.measures.get(name.removesuffix("_sd"), math.nan) for trial in done]
        values = [value for value in values if not math.isnan(value)]
        if name.endswith("_sd"):
            row[name] = float(np.std(values, ddof=1)) if len(values) > 1 else None
        else:  # the first repeat also compiles, and does the work that needs no labels
            row[name] = float(np.median(values)) if name == "seconds" else _mean(values)
    notes = list(dict.fromkeys(note for trial in done for note in trial.notes))
    return row | {"repeats": len(done), "status": "ok", "note": " ".join(notes[:3])}


def _mean(values: list[Any]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None


def _ranked(rows: list[Row], trials: Trials, tasks: list[str], units: Ints) -> list[Row]:
    """Mark the best row, by error or, with a target, by AUC′, and test each other against it."""
    measure, sign = ("error", 1) if trials.design.target is None else ("auc_prime", -1)
    ran = sorted((row for row in rows if row[measure] is not None), key=lambda row: sign * row[measure])
    if not ran:
        return rows

    def losses(method: str, repeat: int) -> Floats:
        return sum(trials.done[Job(task, method, repeat)].losses / len(tasks) for task in tasks)  # type: ignore[return-value]

    def differences(method: str) -> Iterator[tuple[Ints, Floats]]:
        for repeat, split in enumerate(trials.splits):
            gaps = losses(method, repeat) - losses(ran[0]["method"], repeat)
            if not np.isnan(gaps[0]):
                yield units[split.test], gaps.astype(float)

    p_values = [paired_p_value(differences(row["method"]), int(units.max()) + 1) for row in ran[1:]]
    ran[0] |= {"best": True, "significant": False}
    for row, p_value in zip(ran[1:], adjusted_for_choosing_the_best(p_values), strict=True):
        tied = math.isclose(row[measure], ran[0][measure])  # equal means can differ in their last digit
        row |= {"best": tied, "p_value": p_value, "significant": p_value < LEVEL}
    return rows

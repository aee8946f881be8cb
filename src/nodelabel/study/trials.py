"""Running every method on every task and split."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from importlib import import_module
from typing import NamedTuple, Protocol

import numpy as np
from threadpoolctl import threadpool_limits

from nodelabel.core.arrays import Bools, Floats
from nodelabel.core.errors import NodelabelError, NotApplicableError
from nodelabel.core.labels import Known, Labels
from nodelabel.core.progress import progress
from nodelabel.core.scores import Scores
from nodelabel.core.targets import Target, Values
from nodelabel.core.threads import thread_map
from nodelabel.dataset.dataset import Dataset
from nodelabel.methods.adapters import fit_to
from nodelabel.methods.protocol import Fitted, Predictor
from nodelabel.model.assessment import fit_and_assess
from nodelabel.study import protocols
from nodelabel.study.design import Design, Stream
from nodelabel.study.measures import Measure, judge, measure_for
from nodelabel.validation import lift, metrics
from nodelabel.validation.splitters import Split

CELLS_AT_ONCE = 2e8  # trials share the threads only while their working arrays, together, stay about this large
TOP_SHARE = 0.1  # of the test nodes: the k of ALC′ₖ, unless one is given


class Job(NamedTuple):
    task: str
    method: str
    repeat: int


@dataclass(frozen=True, eq=False)
class Trial:
    """One method on one task and split."""

    measures: dict[str, float]
    losses: (
        Floats | Bools
    )  # of each test label: whether it was wrong, 1 − F1, the absolute error or its part in 1 − AUC′
    notes: list[str]
    curves: lift.Curves | None = None  # with a target, in the first repeat


class Failure(NamedTuple):
    status: str  # "not applicable" or "failed"
    reason: str


class Memory(Protocol):
    """Where finished trials outlive the process."""

    def recall(self, job: Job) -> Trial | None: ...

    def remember(self, job: Job, trial: Trial) -> None: ...


@dataclass(eq=False)
class Trials:
    dataset: Dataset
    design: Design
    tasks: dict[str, Target]
    splits: list[Split]
    predictors: Mapping[str, Predictor]
    done: dict[Job, Trial] = field(default_factory=dict)
    failures: dict[tuple[str, str], Failure] = field(default_factory=dict)  # by task and method
    recalled: int = 0

    def run(self, memory: Memory | None = None) -> None:
        """A method that fails on a task is not tried on it again, and the rest go on."""
        repeats = range(len(self.splits))
        jobs = [Job(task, method, repeat) for repeat in repeats for method in self.predictors for task in self.tasks]
        if memory:
            self.done = {job: trial for job in jobs if (trial := memory.recall(job))}
            self.recalled = len(self.done)
        jobs = [job for job in jobs if job not in self.done]
        network, labels = self.dataset.network, next(iter(self.tasks.values()))
        cells = len(network.adjacency.indices) + 10 * network.size * (
            2 if isinstance(labels, Values) else len(labels.classes)
        )
        room, arriving, caller = (
            threading.Semaphore(max(2, int(CELLS_AT_ONCE / cells))),
            threading.Lock(),
            threading.get_ident(),
        )

        @lru_cache(2)  # jobs come in order of repeat, and the methods share each arrival's label-free work
        def shared_arrival(split: Split) -> protocols.Arrival:
            return protocols.Arrival.of(self.dataset, labels.nodes[split.test])

        def arrival(split: Split) -> protocols.Arrival:
            with arriving:
                return shared_arrival(split)

        def attempt(job: Job) -> None:
            if (job.task, job.method) not in self.failures:
                # A worker does all its trial's work itself, and its own clock leaves out waits for other workers.
                clock = time.perf_counter if threading.get_ident() == caller else time.thread_time
                with room:
                    self._attempt(job, arrival, clock)
                if memory and job in self.done:
                    memory.remember(job, self.done[job])
            advance(1)

        # Two threads that enter one library by different modules can each find the other's half loaded.
        for module in (module for own in self.predictors.values() for module in getattr(own, "imports", ())):
            import_module(module)
        with progress("Comparing methods", len(jobs)) as advance:
            with threadpool_limits(1, "blas"):
                thread_map(attempt, [job for job in jobs if _is_thread_safe(self.predictors[job.method])])
            for job in jobs:
                if not _is_thread_safe(self.predictors[job.method]):
                    attempt(job)

    def _attempt(self, job: Job, arrival: Callable[[Split], protocols.Arrival], clock: Callable[[], float]) -> None:
        try:
            self.done[job] = self._trial(job, arrival, clock)
        except NotApplicableError as error:
            self.failures[job.task, job.method] = Failure("not applicable", str(error))
        except Exception as error:  # a user's predictor may raise anything
            reason = str(error) if isinstance(error, NodelabelError) else f"{type(error).__name__}: {error}"
            self.failures[job.task, job.method] = Failure("failed", reason)

    def _trial(self, job: Job, arrival: Callable[[Split], protocols.Arrival], clock: Callable[[], float]) -> Trial:
        design, split, predictor = self.design, self.splits[job.repeat], self.predictors[job.method]
        labels = self.tasks[job.task]
        train, test = labels[split.train], labels[split.test]
        asked = None if test.times is None else Known(test.nodes, times=test.times)
        rng = design.rng(job.repeat, Stream.METHOD)
        notes: list[str] = []

        def fit(dataset: Dataset, known: Target) -> Fitted:
            if isinstance(known, Labels):
                fitted = answering = fit_to(predictor, dataset, known, rng, **({"asked": asked} if asked else {}))
            else:
                assessed = fit_and_assess(predictor, dataset, known, design.seed + job.repeat, asked=asked)
                fitted, answering = assessed.fitted, protocols.AsPredicted(assessed, asked)
            notes.extend(getattr(fitted, "warnings", ()))
            return answering

        learns_apart = design.protocol == "inductive" and not getattr(predictor, "learns_nothing", False)
        datasets = arrival(split) if learns_apart else None
        start = clock()
        if design.protocol == "online":
            order = design.rng(job.repeat, Stream.ORDER).permutation(len(test))
            scores, batch = protocols.online(fit, self.dataset, labels, split.train, split.test, order, design.refits)
            if batch > 1:
                notes.append(f"It got the revealed labels {batch:,} at a time; raise `refits` for smaller batches.")
        elif datasets:
            scores = protocols.inductive(fit, datasets, train)
        else:
            scores = protocols.transductive(fit, self.dataset, train, test)
        return self._judge(scores, labels[split.train], test, job.repeat, clock() - start, list(dict.fromkeys(notes)))

    def _judge(
        self, scores: Scores, train: Target, test: Target, repeat: int, seconds: float, notes: list[str]
    ) -> Trial:
        measures, losses, outputs = judge(scores, train, test)
        measures["seconds"] = seconds
        if self.design.target is None or not isinstance(test, Labels):
            return Trial(measures, losses if losses.dtype == bool else losses.astype(np.float32), notes)
        ranking, positive = outputs[:, 1].round(metrics.DECIMALS), test.codes == 1
        measures["alc_prime_k"] = lift.alc_prime(ranking, positive, self.top)
        losses = metrics.ranking_losses(ranking, positive).astype(np.float32)
        if repeat:
            return Trial(measures, losses, notes)
        for name, k in (("auc_prime", None), ("alc_prime_k", self.top)):
            found = lift.lift(ranking, positive, k, seed=self.design.seed)
            measures |= {f"{name}_se": found.standard_error, f"{name}_p": found.p_value}
        return Trial(measures, losses, notes, lift.curves(ranking, positive))

    @cached_property
    def measure(self) -> Measure:
        return measure_for(next(iter(self.tasks.values())), ranks=self.design.target is not None)

    @property
    def top(self) -> int:
        tested = len(self.splits[0].test)
        return min(tested, self.design.top or max(1, round(TOP_SHARE * tested)))


def is_built_in(predictor: Predictor) -> bool:
    return type(predictor).__module__.startswith("nodelabel.")


def _is_thread_safe(predictor: Predictor) -> bool:
    """A user's predictor may keep state in itself, so it runs one fit at a time unless it says otherwise."""
    return getattr(predictor, "thread_safe", is_built_in(predictor))

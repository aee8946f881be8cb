"""Running the sources, fold by fold, into the table that the heads learn from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.graph import Features
from nodelabel.core.targets import Values
from nodelabel.core.threads import two_at_a_time
from nodelabel.heads.table import Basis, Signal, Table
from nodelabel.sources.source import Source, Spread, Task
from nodelabel.sources.visible import Visible
from nodelabel.validation.splitters import NEVER

NEGLIGIBLE_SHARE = 0.025  # of the labels: predicting without them saves a whole pass
CELLS_PER_BATCH = 8_000_000


@dataclass(frozen=True, eq=False)
class Gathered:
    """The features of a task's rows. A hidden label's come from the fold that hides it."""

    amounts: dict[Signal, Floats]  # raw for a `Spread`, and otherwise logits
    described: Features
    labelled_columns: frozenset[str]  # those that need labels in the network
    counts: Floats  # (rows, classes): the labels that each row's fold sees
    cut_off: Bools  # no path leads from the row to one of those

    def table(self, task: Task) -> Table:
        """With each signal's amounts as logits, on a scale that all rows share. The amounts are given up for that."""

        def logits(signal: Signal) -> Floats:
            values = self.amounts.pop(signal)
            if isinstance(signal, Spread):
                values = signal.form(values, self.counts)
                if isinstance(task.target, Values):
                    values = values[:, 1:] - values[:, :1]
                    values /= np.sqrt(np.mean(values**2) / 2) + 1e-20
            if signal.topic.basis is Basis.LABELS_IN_REACH:
                values[self.cut_off] = 0
            return values

        signals = tuple(self.amounts)
        return Table(signals, tuple(two_at_a_time(logits, signals)), self.described.names, self.described.values)


def gather(sources: Sequence[Source], task: Task) -> Gathered:
    amounts: dict[Signal, Floats] = {}
    blocks = [Features(np.empty((len(task.rows), 0), np.float32), (), ())]
    from_labels: set[str] = set()
    for source, made in zip(sources, two_at_a_time(lambda own: list(own.transform(task)), sources), strict=True):
        from_labels |= {
            name for block in made if isinstance(block, Features) and source.reads_labels for name in block.names
        }
        blocks += [block for block in made if isinstance(block, Features)]
        amounts |= dict(block for block in made if not isinstance(block, Features))
    counts, cut_off = np.zeros((len(task.rows), 0), np.float32), np.zeros(len(task.rows), bool)
    spread: dict[Spread | str, Floats] = {}
    if task.rows.times is None and len(task.target):
        spread, counts, cut_off = _spread(sources, task)
    columns = {name: values for name, values in spread.items() if isinstance(name, str)}
    blocks += [Features.unworded(values, [name]) for name, values in columns.items()]
    amounts |= {signal: values for signal, values in spread.items() if isinstance(signal, Spread)}
    return Gathered(amounts, Features.joined(blocks), frozenset(from_labels | set(columns)), counts, cut_off)


def _spread(sources: Sequence[Source], task: Task) -> tuple[dict[Spread | str, Floats], Floats, Bools]:
    graph, nodes, mass = task.graph, task.rows.nodes, task.loss.mass(task.target)
    kept: list[dict[Spread | str, Floats]] = [{} for _ in sources]
    counts, cut_off = np.zeros((len(nodes), mass.shape[1]), np.float32), np.zeros(len(nodes), bool)

    def run(job: tuple[int, Visible, list[Ints]]) -> list[tuple[Spread, Floats]]:
        """Keep each row from its own fold. Return what the source adds to the guesses."""
        (place, visible, served), guesses = job, []
        for key, matrix in sources[place].spread(graph, visible):
            values = visible.by_fold(matrix)
            if key not in kept[place]:
                kept[place][key] = np.empty((len(nodes), values.shape[2]), np.float32)
            for fold, rows in enumerate(served):
                kept[place][key][rows] = values[:, fold].take(nodes[rows], axis=0)
            if isinstance(key, Spread) and key.first_guess and any(source.second_round for source in sources):
                guesses.append((key, key.first_guess * key.form(values, visible.counts)))
        return guesses

    def run_round(second: bool, visible: Visible, served: list[Ints]) -> list[tuple[Spread, Floats]]:
        jobs = [(place, visible, served) for place, source in enumerate(sources) if source.second_round == second]
        return [guess for guesses in two_at_a_time(run, jobs) for guess in guesses]

    for visible, served in _batches(task, mass):
        for fold, rows in enumerate(served):
            counts[rows] = visible.counts[fold]
            cut_off[rows] = ~graph.network.connected_to(visible.nodes[visible.seen[:, fold]])[nodes[rows]]
        # The guesses have fixed weights, since learned ones would carry hidden labels back in.
        guess, own = (np.zeros_like(visible.by_fold(visible.mass)) + visible.prior_logits for _ in range(2))
        for signal, logits in run_round(False, visible, served):
            (own if signal.topic.basis is Basis.OWN_ATTRIBUTES else guess).__iadd__(logits)
        run_round(True, replace(visible, guess=guess, own_guess=own), served)
    return {key: values for found in kept for key, values in found.items()}, counts, cut_off


def _batches(task: Task, mass: Floats) -> Iterator[tuple[Visible, list[Ints]]]:
    """Folds in groups that fit in memory, each fold with the rows that take their features from it."""
    folds = task.folds
    fold_of_row = folds.fold[folds.fold != NEVER]
    asked = np.arange(len(fold_of_row), len(task.rows))
    passes = [(folds.visible_in(fold), np.flatnonzero(fold_of_row == fold)) for fold in range(folds.count)]
    if passes and len(passes[0][1]) <= NEGLIGIBLE_SHARE * len(folds.target):
        passes[0] = passes[0][0], np.concatenate([passes[0][1], asked])
    elif len(asked):
        passes.append((np.ones(len(folds.target), bool), asked))
    step = max(1, CELLS_PER_BATCH // (task.graph.size * mass.shape[1]))
    for first in range(0, len(passes), step):
        seen, served = zip(*passes[first : first + step], strict=True)
        yield Visible(task.graph.size, folds.target.nodes, mass, np.column_stack(seen)), list(served)

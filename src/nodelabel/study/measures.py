"""What methods are judged by, for each kind of target."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from nodelabel.core.arrays import Bools, Floats
from nodelabel.core.labels import Labels
from nodelabel.core.scores import Scores
from nodelabel.core.targets import LabelSets, Target, Values
from nodelabel.validation import metrics
from nodelabel.validation.label_sets import best_sets, f1_of_each

HEADINGS = {"macro_f1": "macro-F1", "micro_f1": "micro-F1", "auc_prime": "AUC′", "alc_prime_k": "ALC′k", "r2": "R²"}
SMALL_GAP = 0.02


class Measure(NamedTuple):
    """The figure that orders the methods, and those that are reported with it."""

    key: str
    name: str
    others: tuple[str, ...]
    columns: tuple[str, ...]  # of the table of results
    guess: str  # what the baseline always answers
    sign: int = 1  # 1 if lower is better
    margin: float = SMALL_GAP  # a method that is shown to be no further behind is close to the best
    in_percent: bool = True
    decimals: int = 1
    bounds: tuple[float, float] = (0, 1)

    @property
    def baseline(self) -> str:
        return f"baseline_{self.key}"

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]

    @property
    def unit(self) -> str:
        """Of a gap."""
        return " points" * self.in_percent

    @property
    def superlative(self) -> str:
        return f"{'lowest' if self.sign > 0 else 'highest'} {self.name}"

    @property
    def closeness(self) -> str:
        margin = np.format_float_positional(100**self.in_percent * self.margin, 2, fractional=False, trim="-")
        return f"within {margin}{self.unit} of the best"

    def figure(self, value: float) -> str:
        return "" if math.isnan(value) else f"{100**self.in_percent * value:z,.{self.decimals}f}"

    def spell(self, value: float) -> str:
        return self.figure(value) + "%" * self.in_percent


_OF_CLASSES = ("error", "error_sd", "macro_f1", "auc_prime", "auc_prime_sd", "seconds")
_OF_RANKINGS = ("auc_prime_se", "auc_prime_p", "alc_prime_k", "alc_prime_k_sd", "alc_prime_k_se", "alc_prime_k_p")
ERROR = Measure(
    "error", "error", ("macro_f1", "auc_prime"), (*_OF_CLASSES, "no_evidence", "baseline_error"), "the commonest class"
)
AUC_PRIME = Measure(
    "auc_prime",
    "AUC′",
    ("alc_prime_k", "error"),
    (*_OF_CLASSES, *_OF_RANKINGS, "no_evidence", "baseline_error"),
    "",
    sign=-1,
    margin=2 * SMALL_GAP,  # the same 2 points, of AUC
    in_percent=False,
    decimals=3,
    bounds=(-1, 1),
)
F1 = Measure(
    "f1",
    "F1",
    ("micro_f1", "macro_f1", "auc_prime"),
    ("f1", "f1_sd", "micro_f1", "macro_f1", "auc_prime", "auc_prime_sd", "seconds", "no_evidence", "baseline_f1"),
    "the commonest labels",
    sign=-1,
)
_MAE = Measure(
    "mae",
    "mean absolute error",
    ("r2",),
    ("mae", "mae_sd", "r2", "r2_sd", "seconds", "no_evidence", "baseline_mae"),
    "the mean",
    in_percent=False,
    bounds=(0, math.inf),
)


def measure_for(target: Target, *, ranks: bool) -> Measure:
    """Numbers have their own unit, so a gap is small or large beside their spread."""
    if not isinstance(target, Values):
        return AUC_PRIME if ranks else F1 if isinstance(target, LabelSets) else ERROR
    spread = float(np.abs(target.values - target.values.mean()).mean()) or 1.0
    return _MAE._replace(margin=SMALL_GAP * spread, decimals=max(3 - math.floor(math.log10(spread)), 0))


class Judged(NamedTuple):
    figures: dict[str, float]
    losses: Floats | Bools  # of each test label
    outputs: Floats  # the scores, with a guess where there was no evidence


def judge(scores: Scores, train: Target, test: Target) -> Judged:
    """A row without evidence gets what is usual in `train`. Even shares would rank it first for a rare class."""
    outputs = np.where(np.asarray(scores.has_evidence)[:, None], scores.shares, _usual(train))
    losses, chosen = _losses(outputs, train, test)
    guessed = float(losses_of_guessing(train, test).mean())
    if isinstance(test, Labels):
        figures = {
            "error": float(losses.mean()),
            "macro_f1": metrics.macro_f1(test.codes, chosen),
            "auc_prime": metrics.mean_auc_prime(test.codes, outputs),
            "baseline_error": guessed,
        }
    elif isinstance(test, LabelSets):
        micro, macro = metrics.f1_over_labels(test.member, chosen)
        figures = {"f1": 1 - float(losses.mean()), "micro_f1": micro, "macro_f1": macro, "baseline_f1": 1 - guessed}
        figures["auc_prime"] = metrics.mean_auc_prime_of_labels(test.member, outputs)
    else:
        figures = {"mae": float(losses.mean()), "r2": metrics.r_squared(test.values, chosen), "baseline_mae": guessed}
    return Judged(figures | {"no_evidence": 1 - float(np.mean(scores.has_evidence))}, losses, outputs)


def losses_of_guessing(train: Target, test: Target) -> Floats | Bools:
    return _losses(_usual(train), train, test)[0]


def _usual(train: Target) -> Floats:
    """One row of outputs."""
    if isinstance(train, Labels):
        return Scores.from_mass(train.counts[None].astype(float)).shares
    return (train.values[:, None] if isinstance(train, Values) else train.member).mean(axis=0, keepdims=True)


def _losses(outputs: Floats, train: Target, test: Target) -> tuple[Floats | Bools, np.ndarray]:
    """Also the answers: classes, sets of labels or numbers."""
    if isinstance(test, Values):
        return np.abs(outputs[:, 0] - test.values), outputs[:, 0]
    if isinstance(test, LabelSets):
        assert isinstance(train, LabelSets)
        chosen = best_sets(outputs, may_be_empty=not train.member.any(axis=1).all())[0]
        return 1 - f1_of_each(chosen, test.member), chosen
    assert isinstance(train, Labels)
    codes = Scores(outputs, np.ones(len(outputs), bool)).best(train.counts)
    return codes != test.codes, codes

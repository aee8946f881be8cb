"""How a method did on hidden labels."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nodelabel.core.errors import counted
from nodelabel.report.chart import FULL_WIDTH, HALF_WIDTH, LETTER_WIDTH, Chart, Key, Tips
from nodelabel.report.colours import ACCENT, HIGHLIGHT, INK, MUTED, tint
from nodelabel.report.drawing import DASHED, in_percent, name_rows, note, pixels, points
from nodelabel.report.text import percent, shown
from nodelabel.validation.estimate import Estimate, wilson_interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CLASSES, MOST_IN_HALF_WIDTH, MOST_WITH_FIGURES = 50, 8, 24
MOST_GROUPS, SMALLEST_GROUP = 10, 20


def confusion_chart(estimate: Estimate) -> Chart:
    counts, classes = estimate.hidden.counts, estimate.hidden.classes
    kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_CLASSES])
    size, wide = len(kept), len(kept) > MOST_IN_HALF_WIDTH
    names, confusion = [classes[code] for code in kept], estimate.confusion[np.ix_(kept, kept)]
    true, guessed = np.nonzero(confusion)
    found = confusion[true, guessed]
    cells = list(zip(true.tolist(), guessed.tolist(), found, found / counts[kept][true], strict=True))

    def draw(axes: Axes) -> Tips:
        from matplotlib.collections import PolyCollection

        corners = np.column_stack([guessed, true])[:, None] + 0.48 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        fills = [
            tint(ACCENT if row == column else HIGHLIGHT, 0.1 + 0.9 * share**0.8) for row, column, _, share in cells
        ]
        boxes = axes.add_collection(PolyCollection(list(corners), facecolors=fills, linewidths=0))
        if size <= MOST_WITH_FIGURES or found.max(initial=0) < 100:
            for row, column, count, share in cells:
                note(axes, f"{count:,}", column, row, color="white" if share > 0.7 and row == column else INK)
        longest = 24 if wide else int(pixels(axes)[0] / 30)
        short = [shown(name, longest) for name in names]
        name_rows(axes, short)
        crowded = (size + 1) * (max(map(len, short)) + 1) * LETTER_WIDTH > pixels(axes)[0] - 40
        axes.set_xticks(range(size), short, color=INK, rotation=45 * crowded, ha="right" if crowded else "center")
        axes.set(xlim=(-0.5, size - 0.5), xlabel="predicted", ylabel="true class")
        axes.grid(False)
        if wide:  # lines lead the eye along a row or column
            axes.grid(True)
        tips = [
            f"{shown(names[row], 60)}, predicted as {shown(names[column], 60)}: {count:,} ({percent(share)})"
            for row, column, count, share in cells
        ]
        return {boxes: tips}

    caption = "Each row is a true class, shaded by where its hidden labels went. Blue is right, and orange is wrong."
    caption += f" These are the {size} largest of {len(classes):,} classes." * (size < len(classes))
    caption += " A node without evidence counts as the commonest class." * (not estimate.has_evidence.all())
    width, height = (FULL_WIDTH, 160 + size * (24 if size <= 24 else 17)) if wide else (HALF_WIDTH, 320)
    return Chart("confusion", "Which classes get confused", caption, draw, (), width, height, shrinks=not wide)


def calibration_chart(estimate: Estimate) -> Chart:
    """Groups are of about equal size, and equal confidences stay together."""
    confidence, right = estimate.confidence[estimate.has_evidence], estimate.right[estimate.has_evidence]
    cuts = np.linspace(0, 1, np.clip(len(right) // SMALLEST_GROUP, 1, MOST_GROUPS) + 1)[1:-1]
    _, group, sizes = np.unique(
        np.quantile(confidence, cuts).searchsorted(confidence), return_inverse=True, return_counts=True
    )
    claimed, measured = np.bincount(group, confidence) / sizes, np.bincount(group, right) / sizes
    low, high = np.array([wilson_interval(*pair) for pair in zip(measured, sizes, strict=True)]).T
    least = np.floor(10 * min(claimed.min(), low.min(), 0.5)) / 10
    tips = [
        f"{counted(size, 'answers')}: {percent(said)} confident, {percent(share)} right"
        for size, said, share in zip(sizes, claimed, measured, strict=True)
    ]

    def draw(axes: Axes) -> Tips:
        axes.plot([least, 1], [least, 1], **DASHED)
        axes.vlines(claimed, low, high, tint(ACCENT, 0.45))
        axes.set(xlim=(least, 1), ylim=(least, 1), xlabel="confidence", ylabel="share that was right")
        in_percent(axes.xaxis, axes.yaxis)
        return {points(axes, claimed, measured): tips}

    caption = (
        "Answers in groups by confidence. On the dashed line, those that are 80% confident are right 80% of the time."
    )
    legend = [Key("hidden labels, with 95% interval", ACCENT), Key("perfect calibration", MUTED, "dashes")]
    return Chart("calibration", "Whether confidence can be believed", caption, draw, legend)


def coverage_chart(estimate: Estimate, baseline: float) -> Chart:
    confidence, right = estimate.confidence * estimate.has_evidence, estimate.right
    levels, group, sizes = np.unique(-confidence, return_inverse=True, return_counts=True)
    kept = sizes.cumsum()
    accuracy = np.bincount(group, right).cumsum() / kept
    fewest = min(max(SMALLEST_GROUP // 2, len(right) // 20), len(right))
    steps = np.unique(kept.searchsorted(np.linspace(fewest, len(right), 80)))
    floors = [floor for floor in (0.9, 0.7, 0.5) if fewest <= (confidence >= floor).sum() < 0.97 * len(right)]
    marked = levels.searchsorted(-np.array(floors), "right") - 1
    apart = np.diff(kept[marked], prepend=-len(right)) > 0.17 * len(right)
    marked, floors = marked[apart], np.array(floors)[apart].tolist()
    steps, share = np.union1d(steps, marked), kept / len(right)
    tips = [f"{percent(share[step])} of the answers, {percent(accuracy[step])} of them right" for step in marked]

    def draw(axes: Axes) -> Tips:
        axes.axhline(baseline, **DASHED)
        axes.plot(share[steps], accuracy[steps], color=ACCENT, clip_on=False, marker="o", ms=3, markevery=[-1])
        for step, floor in zip(marked, floors, strict=True):
            align = "right" if share[step] > 0.2 else "center"
            note(axes, f"≥ {floor:.0%}", share[step], accuracy[step], -2, -15, color=ACCENT, ha=align)
        least = max(min(baseline, accuracy[steps].min()) - 0.03, 0)
        axes.set(xlim=(0, 1), ylim=(least, 1), xlabel="share of answers kept", ylabel="share that was right")
        in_percent(axes.xaxis, axes.yaxis)
        return {points(axes, share[marked], accuracy[marked]): tips}

    caption = "Accuracy if you keep only the most confident answers. A marked point is a choice of minimum confidence."
    legend = [Key("hidden labels", ACCENT, "line"), Key("guessing the commonest class for all", MUTED, "dashes")]
    return Chart("coverage", "Fewer answers, but surer", caption, draw, legend)

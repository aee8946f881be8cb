"""How a method did on hidden labels."""

import numpy as np

from nodelabel.core.errors import counted
from nodelabel.report import axes
from nodelabel.report.chart import FULL_WIDTH, HALF_WIDTH, Boxes, Chart, Key, Line, Mark, Points, Segments, Texts
from nodelabel.report.colours import ACCENT, HIGHLIGHT, INK, MUTED, tint
from nodelabel.report.text import percent, shown
from nodelabel.validation.estimate import Estimate, wilson_interval

MOST_CLASSES, MOST_IN_HALF_WIDTH, MOST_WITH_FIGURES = 50, 8, 24
MOST_GROUPS, SMALLEST_GROUP = 10, 20


def confusion_chart(estimate: Estimate) -> Chart:
    counts, classes = estimate.hidden.counts, estimate.hidden.classes
    kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_CLASSES])
    names, size = [classes[code] for code in kept], len(kept)
    confusion = estimate.confusion[np.ix_(kept, kept)]
    true, guessed = np.indices((size, size)).reshape(2, -1)
    found = confusion.ravel()
    shares = found / np.maximum(counts[kept], 1)[true]
    colours = [
        tint(ACCENT if row == column else HIGHLIGHT, 0.08 + 0.92 * share**0.8) if share else "#f6f7f9"
        for row, column, share in zip(true, guessed, shares, strict=True)
    ]
    tips = [
        f"{shown(names[row], 60)}, predicted as {shown(names[column], 60)}: {count:,} ({percent(share)})" * bool(count)
        for row, column, count, share in zip(true, guessed, found, shares, strict=True)
    ]
    half = 0.49 if size <= MOST_IN_HALF_WIDTH else 0.46
    marks: list[Mark] = [Boxes(guessed - half, true - half, guessed + half, true + half, colours, tips)]
    if size <= MOST_WITH_FIGURES or found.max() < 100:
        filled = found > 0
        inks = np.where((shares > 0.55) & (true == guessed), "#ffffff", INK)[filled].tolist()
        marks.append(Texts(guessed[filled], true[filled], [f"{count:,}" for count in found[filled]], inks))
    caption = "Each row is a true class, shaded by where its hidden labels went. Blue is right, and orange is wrong."
    caption += f" These are the {size} largest of {len(classes):,} classes." * (size < len(classes))
    caption += " A node without evidence counts as the commonest class." * (not estimate.has_evidence.all())
    wide = size > MOST_IN_HALF_WIDTH
    x = axes.categories(names, "predicted", downwards=False, longest=16)
    y = axes.categories(names, "true class", longest=24 if wide else 16)
    width, height = (FULL_WIDTH, 130 + size * (24 if size <= 24 else 17)) if wide else (HALF_WIDTH, 320)
    return Chart("confusion", "Which classes get confused", caption, x, y, marks, (), width, height)


def calibration_chart(estimate: Estimate) -> Chart:
    """Groups are of about equal size, and equal confidences stay together."""
    confidence, right = estimate.confidence[estimate.has_evidence], estimate.right[estimate.has_evidence]
    cuts = np.linspace(0, 1, np.clip(len(right) // SMALLEST_GROUP, 1, MOST_GROUPS) + 1)[1:-1]
    _, group, sizes = np.unique(
        np.quantile(confidence, cuts).searchsorted(confidence), return_inverse=True, return_counts=True
    )
    claimed, measured = np.bincount(group, confidence) / sizes, np.bincount(group, right) / sizes
    low, high = np.array([wilson_interval(*pair) for pair in zip(measured, sizes, strict=True)]).T
    tips = [
        f"{counted(size, 'answers')}: {percent(said)} confident, {percent(share)} right"
        for size, said, share in zip(sizes, claimed, measured, strict=True)
    ]
    least = min(claimed.min(), low.min(), 0.5)
    x, y = (axes.linear(label, least, 1, percent=True) for label in ("confidence", "share that was right"))
    marks: list[Mark] = [
        Line([x.start, 1], [x.start, 1], MUTED, dashed=True),
        Segments(claimed, low, claimed, high, tint(ACCENT, 0.45), 2),
        Points(claimed, measured, radii=5, tips=tips),
    ]
    caption = (
        "Answers in groups by confidence. On the dashed line, those that are 80% confident are right 80% of the time."
    )
    legend = [Key("hidden labels, with 95% interval", ACCENT), Key("perfect calibration", MUTED, "dashes")]
    return Chart("calibration", "Whether confidence can be believed", caption, x, y, marks, legend)


def coverage_chart(estimate: Estimate, baseline: float) -> Chart:
    confidence, right = estimate.confidence * estimate.has_evidence, estimate.right
    levels, group, sizes = np.unique(-confidence, return_inverse=True, return_counts=True)
    kept = sizes.cumsum()
    accuracy = np.bincount(group, right).cumsum() / kept
    fewest = min(max(SMALLEST_GROUP // 2, len(right) // 20), len(right))
    steps = np.unique(kept.searchsorted(np.linspace(fewest, len(right), 80)))
    floors = [floor for floor in (0.9, 0.7, 0.5) if fewest <= (confidence >= floor).sum() < 0.97 * len(right)]
    marked = levels.searchsorted(-np.array(floors), "right") - 1
    apart = np.diff(kept[marked], prepend=-len(right)) > 0.12 * len(right)
    marked, floors = marked[apart], np.array(floors)[apart].tolist()
    steps, share = np.union1d(steps, marked), kept / len(right)
    y = axes.linear("share that was right", min(baseline, accuracy[steps].min()) - 0.01, 1, percent=True)
    tips = [f"{percent(share[step])} of the answers, {percent(accuracy[step])} of them right" for step in marked]
    marks: list[Mark] = [
        Line([0, 1], [baseline, baseline], MUTED, dashed=True),
        Line(share[steps], accuracy[steps]),
        Points(share[-1], accuracy[-1], radii=3),
        Points(share[marked], accuracy[marked], radii=5, tips=tips),
        Texts(share[marked], accuracy[marked], [f"≥ {floor:.0%}" for floor in floors], ACCENT, "right", -2, 15),
    ]
    caption = "Accuracy if you keep only the most confident answers. A marked point is a choice of minimum confidence."
    legend = [Key("hidden labels", ACCENT, "line"), Key("guessing the commonest class for all", MUTED, "dashes")]
    return Chart(
        "coverage", "Fewer answers, but surer", caption, axes.shares("share of answers kept"), y, marks, legend
    )

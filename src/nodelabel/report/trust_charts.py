"""How a method did on hidden labels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.errors import counted
from nodelabel.core.wording import amount
from nodelabel.report.chart import FULL_WIDTH, HALF_WIDTH, LETTER_WIDTH, Chart, Key, Tips
from nodelabel.report.colours import ACCENT, HIGHLIGHT, INK, MUTED, tint
from nodelabel.report.drawing import DASHED, in_numbers, in_percent, name_rows, note, pixels, points
from nodelabel.report.text import percent, shown
from nodelabel.validation.estimate import Estimate, wilson_interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CLASSES, MOST_IN_HALF_WIDTH, MOST_WITH_FIGURES = 50, 8, 24
MOST_GROUPS, SMALLEST_GROUP = 10, 20
DAY = 86_400_000_000  # microseconds
CUTS_OF_CHANCES = np.linspace(0.1, 0.9, 9)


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


def equal_groups(values: Floats | Ints, most: int = MOST_GROUPS) -> Ints:
    """Of about equal size, numbered from the lowest values. Equal values stay together."""
    cuts = np.linspace(0, 1, np.clip(len(values) // SMALLEST_GROUP, 1, most) + 1)[1:-1]
    return np.unique(np.quantile(values, cuts).searchsorted(values), return_inverse=True)[1]


def shares_by_group(group: Ints, marked: Bools) -> tuple[Ints, Floats, Floats, Floats]:
    """Each group's size, the share of it that is marked, and the ends of that share's 95% interval."""
    sizes = np.bincount(group)
    shares = np.bincount(group, marked) / sizes
    low, high = np.array([wilson_interval(*pair) for pair in zip(shares, sizes, strict=True)]).T
    return sizes, shares, low, high


def calibration_chart(estimate: Estimate) -> Chart:
    confidence, right = estimate.confidence[estimate.has_evidence], estimate.right[estimate.has_evidence]
    caption = (
        "Answers in groups by confidence. On the dashed line, those that are 80% confident are right 80% of the time."
    )
    return _calibration(equal_groups(confidence), confidence, right, "confidence", caption)


def chances_chart(chances: Floats, truth: Bools) -> Chart:
    """For several labels. Most of their probabilities are near 0, so the groups are of equal width."""
    group = np.unique(CUTS_OF_CHANCES.searchsorted(chances.ravel()), return_inverse=True)[1]
    caption = (
        "Each label of each node, in groups by probability. On the dashed line, those with 80% apply 80% of the time."
    )
    return _calibration(group, chances.ravel(), truth.ravel(), "probability", caption)


def _calibration(group: Ints, claims: Floats, right: Bools, claim: str, caption: str) -> Chart:
    sizes, measured, low, high = shares_by_group(group, right)
    claimed = np.bincount(group, claims) / sizes
    least = np.floor(10 * min(claimed.min(), low.min(), 0.5)) / 10
    tips = [
        f"{counted(size, 'answers')}: {claim} {percent(said)}, {percent(share)} right"
        for size, said, share in zip(sizes, claimed, measured, strict=True)
    ]

    def draw(axes: Axes) -> Tips:
        axes.plot([least, 1], [least, 1], **DASHED)
        axes.vlines(claimed, low, high, tint(ACCENT, 0.45))
        axes.set(xlim=(least, 1), ylim=(least, 1), xlabel=claim, ylabel="share that was right")
        in_percent(axes.xaxis, axes.yaxis)
        return {points(axes, claimed, measured): tips}

    legend = [Key("hidden labels, with 95% interval", ACCENT), Key("perfect calibration", MUTED, "dashes")]
    return Chart("calibration", f"Whether {claim} can be believed", caption, draw, legend)


def time_chart(times: Ints, marks: Floats, guessed: Floats, measure: str, are_shares: bool, has_dates: bool) -> Chart:
    """The mean of each hidden label's mark, and of that of guessing. A saved model keeps only the order of times."""
    group = equal_groups(times)
    sizes = np.bincount(group)
    when, means, baseline, squares = (np.bincount(group, own) / sizes for own in (times, marks, guessed, marks**2))
    reach = 1.96 * np.sqrt(np.maximum(squares - means**2, 0) / sizes)
    ticks, names = np.array([times.min(), times.max()]), ["oldest", "newest"]
    if has_dates:
        unit: Literal["m", "D"] = "m" if np.ptp(times) < 3 * DAY else "D"
        ticks = np.linspace(times.min(), times.max(), 3 - (unit == "m"))
        names = [name.replace("T", "\n") for name in np.datetime_as_string(ticks.astype("datetime64[us]"), unit)]
    margin, spell = 0.04 * np.ptp(times), percent if are_shares else amount
    tips = [f"{counted(size, 'labels')}: {measure} {spell(mean)}" for size, mean in zip(sizes, means, strict=True)]

    def draw(axes: Axes) -> Tips:
        axes.plot(when, baseline, **DASHED)
        axes.plot(when, means, color=ACCENT)
        axes.vlines(
            when,
            np.maximum(means - reach, 0),
            np.minimum(means + reach, 1 if are_shares else np.inf),
            tint(ACCENT, 0.45),
        )
        axes.set_xticks(ticks, names)
        axes.set(xlim=(ticks[0] - margin, ticks[-1] + margin), xlabel="time of the label", ylabel=measure)
        (in_percent if are_shares else in_numbers)(axes.yaxis)
        return {points(axes, when, means): tips}

    caption = "Each period was predicted from earlier labels. Expect the next to differ as much as these do."
    legend = [Key("hidden labels, with 95% interval", ACCENT), Key("guessing", MUTED, "dashes")]
    return Chart("time", f"{measure[0].upper()}{measure[1:]} over time", caption, draw, legend)


def coverage_chart(confidence: Floats, right: Floats | Bools, baseline: float, measure: str = "accuracy") -> Chart:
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
    tips = [f"{percent(share[step])} of the answers, with {measure} {percent(accuracy[step])}" for step in marked]

    def draw(axes: Axes) -> Tips:
        axes.axhline(baseline, **DASHED)
        axes.plot(share[steps], accuracy[steps], color=ACCENT, clip_on=False, marker="o", ms=3, markevery=[-1])
        for step, floor in zip(marked, floors, strict=True):
            align = "right" if share[step] > 0.2 else "center"
            note(axes, f"≥ {floor:.0%}", share[step], accuracy[step], -2, -15, color=ACCENT, ha=align)
        least = max(min(baseline, accuracy[steps].min()) - 0.03, 0)
        axes.set(xlim=(0, 1), ylim=(least, 1), xlabel="share of answers kept", ylabel=measure)
        in_percent(axes.xaxis, axes.yaxis)
        return {points(axes, share[marked], accuracy[marked]): tips}

    caption = f"The {measure} if you keep only the most confident answers. A marked point is a minimum confidence."
    legend = [Key("hidden labels", ACCENT, "line"), Key("guessing for all", MUTED, "dashes")]
    return Chart("coverage", "Fewer answers, but surer", caption, draw, legend)

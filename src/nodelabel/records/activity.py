"""How each node talks: the 23 features of Chipman's talk, and further ones. docs/logs.md defines them all."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.io.dates import DAY, HOUR
from nodelabel.io.transactions import MAIL_KINDS, Transactions
from nodelabel.records.deliveries import Deliveries
from nodelabel.records.totals import LOG_STEPS, node_totals

_POWERS_OF_TEN = 10.0 ** np.arange(23)  # all that are exact


class Feature(NamedTuple):
    name: str
    values: Floats  # for each of the log's ids; NaN where undefined
    low: str  # what a low value says of a node
    high: str
    origin: str = ""  # the log's own column that it is made from


class _Totals(dict[str, Floats]):
    def count(self, name: str) -> Floats:
        return np.nan_to_num(self[name])

    def per(self, name: str, whole: str, scale: float = 1) -> Floats:
        return _ratio(scale * self.count(name), self[whole])


def activity_features(deliveries: Deliveries) -> list[Feature]:
    log, totals = deliveries.log, _Totals(node_totals(deliveries))
    if log.precision == "count":  # numbers from an unknown start have no weekdays
        totals["in_weekend"] = totals["out_weekend"] = np.full(len(log.ids), np.nan)
    features = [*_of_the_talk(totals), *_of_contacts(totals), *_of_kinds(totals, log), *_of_amounts(totals, log)]
    if log.precision == "clock":
        features[23:23] = _of_the_clock(totals)
    named: dict[str, Feature] = {}
    for feature in features:
        name = feature.name
        while name in named:  # a user's column may be called Weekday
            name += "_"
        # Threads add in no set order, and the last bits of a sum must not decide a tree's split.
        named[name] = feature._replace(name=name, values=_significant(feature.values))
    return list(named.values())


def _of_the_talk(t: _Totals) -> Iterator[Feature]:
    weekend_in, weekend_out = (_ratio(100 * t[f"{way}_weekend"], t[f"{way}_dated"]) for way in ("in", "out"))
    yield Feature("WeekdayIn", 100 - weekend_in, "often receives at weekends", "receives on weekdays")
    yield Feature("WeekendIn", weekend_in, "receives on weekdays", "often receives at weekends")
    yield Feature("WeekdayOut", 100 - weekend_out, "often sends at weekends", "sends on weekdays")
    yield Feature("WeekendOut", weekend_out, "sends on weekdays", "often sends at weekends")
    got, sent = t.count("in_volume"), t.count("out_volume")
    yield Feature("InVolume", got, "receives little", "receives much")
    yield Feature("OutVolume", sent, "sends little", "sends much")
    yield Feature("PercentOut", _ratio(100 * sent, got + sent), "mostly receives", "mostly sends")
    days, days_in, days_out = t.count("days"), t.count("in_days"), t.count("out_days")
    yield Feature("UniqueDays", days, "is active on few days", "is active on many days")
    yield Feature("DaysIn", days_in, "receives on few days", "receives on many days")
    yield Feature("DaysOut", days_out, "sends on few days", "sends on many days")
    out_degree = t.count("out_degree")
    yield Feature("InDegree", t.count("in_degree"), "hears from few others", "hears from many others")
    yield Feature("OutDegree", out_degree, "sends to few others", "sends to many others")
    lifespan = (np.fmax(t["in_last"], t["out_last"]) - np.fmin(t["in_first"], t["out_first"])) / DAY
    yield Feature("Lifespan", lifespan, "was active for a short time", "was active for a long time")
    yield Feature("OutRatio", _ratio(out_degree, sent), "keeps to the same contacts", "rarely repeats a contact")
    yield Feature("AvgDegree", _ratio(out_degree, lifespan), "gains contacts slowly", "gains contacts quickly")
    yield Feature("AvgRecip", t.per("out_size", "out_addressed"), "sends to few at once", "sends to many at once")
    calendar = np.fmax(t["in_last_day"], t["out_last_day"]) - np.fmin(t["in_first_day"], t["out_first_day"]) + 1
    steadiness = _ratio(days, calendar)
    yield Feature("RelActivity", steadiness, "is active now and then", "is active most days")
    yield Feature("InActivity", _ratio(t["in_dated"], days_in), "receives little a day", "receives much a day")
    yield Feature("OutActivity", _ratio(t["out_dated"], days_out), "sends little a day", "sends much a day")
    gaps_in, gaps_out = t["in_dated"] - 1, t["out_dated"] - 1
    yield Feature("HiActivity", _ratio(t["short_gaps"], gaps_out), "rarely sends twice in a day", "sends in bursts")
    yield Feature("LoActivity", _ratio(t["long_gaps"], gaps_out), "rarely pauses for a week", "often pauses for a week")
    yield Feature("DiffIn", _ratio(t["in_last"] - t["in_first"], gaps_in * HOUR), "receives often", "receives rarely")
    yield Feature("DiffOut", _ratio(t["out_last"] - t["out_first"], gaps_out * HOUR), "sends often", "sends rarely")


def _of_the_clock(t: _Totals) -> Iterator[Feature]:
    for way, verb in (("in", "receives"), ("out", "sends")):
        night = t.per(f"{way}_night", f"{way}_dated", 100)
        yield Feature(f"Night{way.title()}", night, f"{verb} in working hours", f"often {verb} out of hours")
        hour = t.per(f"{way}_hour", f"{way}_dated") + 0.5
        yield Feature(f"Hour{way.title()}", hour, f"{verb} early in the day", f"{verb} late in the day")


def _of_contacts(t: _Totals) -> Iterator[Feature]:
    degree = t.count("degree")
    yield Feature("Degree", degree, "has few contacts", "has many contacts")
    mutual = _ratio(100 * (t["in_degree"] + t["out_degree"] - degree), degree)
    yield Feature("Reciprocity", mutual, "has mostly one-way contacts", "has mostly two-way contacts")
    top = _ratio(100 * t["top_contact"], t.count("in_volume") + t.count("out_size"))
    yield Feature("TopContact", top, "has no main contact", "deals mostly with one contact")
    solo = t.per("out_solo", "out_addressed", 100)
    yield Feature("SoloOut", solo, "often sends to groups", "mostly sends one to one")
    yield Feature("ReplyRate", t.per("replies", "in_volume", 100), "rarely replies", "often replies")
    yield Feature("ReplyDelay", _mean_delay(t, "replies"), "replies quickly", "replies slowly")
    yield Feature("AnswerRate", t.per("answers", "out_size", 100), "is rarely answered", "is often answered")
    yield Feature("AnswerDelay", _mean_delay(t, "answers"), "is answered quickly", "is answered slowly")


def _of_kinds(t: _Totals, log: Transactions) -> Iterator[Feature]:
    for number, kind in list(enumerate(log.kinds))[1:]:
        doings = (f"receives the type {kind!r}", f"sends the type {kind!r}")
        for way, doing in zip(("in", "out"), ("gets copies", "sends copies") if log.kinds == MAIL_KINDS else doings):  # noqa: B905
            share = t.per(f"{way}_kind{number}", f"{way}_volume", 100)
            yield Feature(f"{_title(kind) or 'Untyped'}{way.title()}", share, f"rarely {doing}", f"often {doing}")


def _of_amounts(t: _Totals, log: Transactions) -> Iterator[Feature]:
    for name, column in log.amount_columns.items():
        title, words = _title(name), f"column {name}" if name.isdecimal() else name
        title = title if title[:1].isalpha() else f"Column{title}"
        for way, done in (("in", "received"), ("out", "sent")):
            measures = {"Total": t.count(f"{way}_{column}")}
            measures |= {how.title(): t[f"{way}_{column}_{how}"] for how in ("mean", "min", "max")}
            for (how, values), word in zip(measures.items(), ("total", "mean", "least", "greatest"), strict=True):
                phrase = f"{word} {words} {done}"
                yield Feature(f"{title}{way.title()}{how}", values, f"has a low {phrase}", f"has a high {phrase}", name)


def _mean_delay(t: _Totals, name: str) -> Floats:
    """The geometric mean, in hours: close to the median, and the same on every engine."""
    return _significant(np.exp(t.per(f"{name}_log_delay", name) / LOG_STEPS) / 3600, 5)


def _ratio(part: Floats, whole: Floats) -> Floats:
    return part / np.where(whole > 0, whole, np.nan)


def _significant(values: Floats, digits: int = 12) -> Floats:
    magnitude = np.floor(np.log10(np.abs(np.where(values == 0, 1, values))))
    scale = _POWERS_OF_TEN.take(np.nan_to_num(digits - 1 - magnitude).astype(np.int64), mode="clip")
    return np.round(values * scale) / scale


def _title(name: str) -> str:
    return "".join(
        word.title() if word.isupper() else word[:1].upper() + word[1:] for word in re.split(r"[\W_]+", name)
    )

"""Activity features by plain loops, straight from their definitions."""

import math
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import fmean

DAY = 86_400


def over(part, whole, scale=1):
    return scale * part / whole if whole and whole > 0 else None


def percent(flags):
    return 100 * fmean(flags) if flags else None


def slow_features(rows, node):
    """`rows` are (sender, recipient, epoch seconds, is a copy)."""
    copied = defaultdict(lambda: True)
    for sender, recipient, time, copy in rows:
        if sender != recipient:
            copied[sender, recipient, time] &= copy
    got = [(time, copy) for (_, recipient, time), copy in copied.items() if recipient == node]
    messages = defaultdict(list)
    for (sender, _, time), copy in copied.items():
        if sender == node:
            messages[time].append(copy)
    sent = [(time, any(copies)) for time, copies in messages.items()]
    found = {}
    for way, events in (("In", got), ("Out", sent)):
        times = sorted(time for time, _ in events)
        stamps = [datetime(1970, 1, 1) + timedelta(seconds=time) for time in times]
        days, gaps = len({stamp.date() for stamp in stamps}), [b - a for a, b in pairwise(times)]
        found |= {
            f"Weekday{way}": percent([stamp.weekday() < 5 for stamp in stamps]),
            f"Weekend{way}": percent([stamp.weekday() >= 5 for stamp in stamps]),
            f"Night{way}": percent([stamp.hour < 7 or stamp.hour >= 19 for stamp in stamps]),
            f"Hour{way}": over(sum(stamp.hour + 0.5 for stamp in stamps), len(stamps)),
            f"Cc{way}": percent([copy for _, copy in events]),
            f"{way}Volume": len(times),
            f"Days{way}": days,
            f"{way}Activity": over(len(times), days),
            f"Diff{way}": over(sum(gaps) / 3600, len(gaps)),
        }
    times = [time for time, _ in got + sent]
    days = {time // DAY for time in times}
    writers, readers = {s for s, r, _ in copied if r == node}, {r for s, r, _ in copied if s == node}
    traffic = Counter(r if s == node else s for s, r, _ in copied if node in (s, r))
    lifespan = (max(times) - min(times)) / DAY if times else None
    deliveries = sum(map(len, messages.values()))
    found |= {
        "PercentOut": over(len(sent), len(times), 100),
        "UniqueDays": len(days),
        "InDegree": len(writers),
        "OutDegree": len(readers),
        "Degree": len(traffic),
        "Lifespan": lifespan,
        "OutRatio": over(len(readers), len(sent)),
        "AvgDegree": over(len(readers), lifespan),
        "AvgRecip": over(deliveries, len(sent)),
        "RelActivity": len(days) / (max(days) - min(days) + 1) if days else None,
        "HiActivity": over(sum(gap < DAY for gap in gaps), len(gaps)),
        "LoActivity": over(sum(gap > 7 * DAY for gap in gaps), len(gaps)),
        "Reciprocity": over(len(writers & readers), len(traffic), 100),
        "TopContact": over(max(traffic.values(), default=0), traffic.total(), 100),
        "SoloOut": percent([len(copies) == 1 for copies in messages.values()]),
    }
    delays = {"Reply": [], "Answer": []}
    for other in traffic:
        talk = sorted((time, s < r, s) for s, r, time in copied if {s, r} == {node, other})
        for (before, _, first), (after, _, second) in pairwise(talk):
            if first != second and 0 < after - before <= 7 * DAY:
                delays["Reply" if second == node else "Answer"].append(math.log((after - before) / 3600))
    for name, chances in (("Reply", len(got)), ("Answer", deliveries)):
        found[f"{name}Rate"] = over(len(delays[name]), chances, 100)
        found[f"{name}Delay"] = math.exp(fmean(delays[name])) if delays[name] else None
    return found

"""The activity features of a clean log in pandas: `pandas_features.py LOG.csv OUT.csv plain|tuned`.

Neither version has a Python loop over rows or an `apply`. "plain" reads with `read_csv`'s defaults and groups by the
ids as they are. "tuned" reads with Arrow's parser and first turns the ids into 32-bit integers.
"""

import sys

import numpy as np
import pandas as pd

HOUR, DAY, WEEK = 3600, 86_400, 604_800


def features(path: str, tuned: bool) -> pd.DataFrame:
    if not tuned:
        log = pd.read_csv(path, parse_dates=["time"])
        return describe(log, pd.Index(pd.concat([log.sender, log.recipient]).unique()))
    log = pd.read_csv(path, engine="pyarrow", dtype={"type": "category"})
    codes, ids = pd.factorize(pd.concat([log.sender, log.recipient]))
    log["sender"], log["recipient"] = np.split(codes.astype(np.int32), 2)
    return describe(log, pd.RangeIndex(len(ids))).set_axis(ids)


def describe(log: pd.DataFrame, nodes: pd.Index) -> pd.DataFrame:
    log = log.assign(time=log.time.astype("datetime64[s]").astype("int64"), cc=log.pop("type") != "to")
    log = log[log.sender != log.recipient].drop_duplicates(["sender", "recipient", "time"])
    messages = log.groupby(["sender", "time"]).cc.agg(size="size", cc="max").reset_index()
    out = pd.DataFrame(index=nodes)

    def count(column: pd.Series) -> pd.Series:
        return column.value_counts(sort=False).reindex(nodes, fill_value=0)

    spans, active = {}, {}
    for way, rows, node in (("In", log, "recipient"), ("Out", messages, "sender")):
        rows["day"], rows["hour"] = rows.time // DAY, rows.time // HOUR % 24
        rows["weekend"], rows["night"] = (rows.day + 3) % 7 >= 5, (rows.hour < 7) | (rows.hour > 18)
        grouped = rows.groupby(node)
        means = grouped[["weekend", "night", "hour", "cc"]].mean()
        spans[way] = span = grouped.time.agg(["min", "max", "size"]).reindex(nodes)
        active[way] = rows[[node, "day"]].drop_duplicates().rename(columns={node: "node"})
        out[f"Weekday{way}"], out[f"Weekend{way}"] = 100 - 100 * means.weekend, 100 * means.weekend
        out[f"Night{way}"], out[f"Hour{way}"], out[f"Cc{way}"] = 100 * means.night, means.hour + 0.5, 100 * means.cc
        out[f"{way}Volume"], out[f"Days{way}"] = span["size"].fillna(0), count(active[way].node)
        out[f"{way}Activity"] = span["size"] / out[f"Days{way}"]
        out[f"Diff{way}"] = (span["max"] - span["min"]) / (span["size"] - 1) / HOUR
    first, last = np.fmin(spans["In"]["min"], spans["Out"]["min"]), np.fmax(spans["In"]["max"], spans["Out"]["max"])
    pairs = log.groupby(["sender", "recipient"], sort=False).size().reset_index(name="n")
    out["InDegree"], out["OutDegree"] = count(pairs.recipient), count(pairs.sender)
    out["PercentOut"] = 100 * out.OutVolume / (out.InVolume + out.OutVolume)
    out["UniqueDays"] = count(pd.concat(active.values()).drop_duplicates().node)
    out["Lifespan"] = (last - first) / DAY
    out["OutRatio"] = out.OutDegree / out.OutVolume
    out["AvgDegree"] = out.OutDegree / out.Lifespan.where(out.Lifespan > 0)
    out["RelActivity"] = out.UniqueDays / (last // DAY - first // DAY + 1)
    gap = messages.groupby("sender").time.diff()
    sent = messages.assign(short=gap < DAY, long=gap > WEEK, solo=messages["size"] == 1)
    sent = sent.groupby("sender")[["size", "short", "long", "solo"]].sum()
    out["AvgRecip"], out["SoloOut"] = sent["size"] / out.OutVolume, 100 * sent.solo / out.OutVolume
    out["HiActivity"], out["LoActivity"] = sent.short / (out.OutVolume - 1), sent.long / (out.OutVolume - 1)
    add_exchanges(out, log, pairs, sent["size"].reindex(nodes, fill_value=0))
    return out


def add_exchanges(out: pd.DataFrame, log: pd.DataFrame, pairs: pd.DataFrame, deliveries: pd.Series) -> None:
    turned = pairs.rename(columns={"sender": "recipient", "recipient": "sender"})
    contacts = pd.concat([pairs, turned]).groupby(["sender", "recipient"], sort=False).n.sum().groupby("sender")
    out["Degree"] = contacts.size()
    out["Reciprocity"] = 100 * (out.InDegree + out.OutDegree - out.Degree) / out.Degree
    out["TopContact"] = 100 * contacts.max() / (out.InVolume + deliveries)

    upward = log.sender < log.recipient
    ends = {"low": log.sender.where(upward, log.recipient), "high": log.recipient.where(upward, log.sender)}
    talk = log[["sender", "recipient", "time"]].assign(upward=upward, **ends)
    talk["pair"] = talk.groupby(["low", "high"], sort=False).ngroup()
    talk = talk[["sender", "recipient", "time", "upward", "pair"]].sort_values(["pair", "time"])
    delay = talk.time.diff()
    is_reply = (talk.pair.diff() == 0) & (talk.upward != talk.upward.shift(fill_value=False)) & delay.between(1, WEEK)
    replies = talk[is_reply].assign(log_delay=np.log(delay[is_reply]))
    for name, node, chances in (("Reply", "sender", out.InVolume), ("Answer", "recipient", deliveries)):
        found = replies.groupby(node).log_delay.agg(["size", "mean"]).reindex(out.index)
        out[f"{name}Rate"], out[f"{name}Delay"] = 100 * found["size"].fillna(0) / chances, np.exp(found["mean"]) / HOUR


if __name__ == "__main__":
    features(sys.argv[1], sys.argv[3] == "tuned").rename_axis("node").to_csv(sys.argv[2])

"""How many documents hold each entity, each tag and each pair of them, on any engine."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import narwhals as nw

from nodelabel.records.protocol import Engine, Frame

Half = Literal[0, 1] | None
"""Every other document in the order of their ids, from the first or the second; or all."""


@dataclass(frozen=True)
class Limits:
    min_mentions: int
    min_cooccurrence: int
    min_tagged: int
    max_entities: int


@dataclass(frozen=True, eq=False)
class Counts:
    """Entities below `min_mentions` are only in `distinct_entities`. Crowded documents are only in `crowded`."""

    documents: int
    crowded: int
    distinct_entities: int
    entities: Frame  # entity, documents
    pairs: Frame  # source, target, joint; with source < target
    tags: Frame  # tag, tagged
    entity_tags: Frame  # entity, tag, joint


def count_on_engine(engine: Engine, mentions: Frame, tags: Frame, limits: Limits, half: Half = None) -> Counts:
    """Count from (document, entity) and (document, tag) rows. A null entity is a document that holds none."""

    def size(frame: Frame) -> int:
        return engine.collect(frame.select(nw.len()))[0][0].as_py()

    def tally(frame: Frame, keys: list[str], name: str, least: int) -> Frame:
        return frame.group_by(keys).agg(nw.len().cast(nw.Int64).alias(name)).filter(nw.col(name) >= least)

    documents = nw.concat([mentions.select("document"), tags.select("document")]).unique()
    if half is not None:
        documents = documents.with_row_index("place", order_by="document").filter(nw.col("place") % 2 == half)
    mentions = engine.keep(mentions.drop_nulls().unique().join(documents, "document", "semi"))
    crowded = engine.keep(tally(mentions, ["document"], "size", limits.max_entities + 1))
    documents = engine.keep(documents.join(crowded, "document", "anti"))
    mentions = mentions.join(crowded, "document", "anti")
    tags = engine.keep(tags.unique().join(documents, "document", "semi"))
    entities = engine.keep(tally(mentions, ["entity"], "documents", 1))
    frequent = entities.filter(nw.col("documents") >= limits.min_mentions)
    mentions = engine.keep(mentions.join(frequent, "entity", "semi"))
    together = mentions.rename({"entity": "source"}).join(mentions.rename({"entity": "target"}), "document")
    together = together.filter(nw.col("source") < nw.col("target"))
    return Counts(
        size(documents),
        size(crowded),
        size(entities),
        frequent,
        tally(together, ["source", "target"], "joint", limits.min_cooccurrence),
        tally(tags, ["tag"], "tagged", 1),
        tally(mentions.join(tags, "document"), ["entity", "tag"], "joint", limits.min_tagged),
    )

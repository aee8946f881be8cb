"""Significant links and labels from any table of documents and the entities in them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import partial
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import InputError
from nodelabel.core.progress import progress
from nodelabel.dataset.aliases import load_aliases
from nodelabel.dataset.options import Source
from nodelabel.io.table import Table
from nodelabel.io.transactions import DROPPED
from nodelabel.records.counts import count_on_engine
from nodelabel.records.counts_in_memory import count_in_memory
from nodelabel.records.engine import is_spark_frame, open_engine
from nodelabel.records.linking import Linked, link
from nodelabel.records.mentions import Columns, Mentions, read_mentions
from nodelabel.records.protocol import Frame
from nodelabel.records.tags import tag_table
from nodelabel.records.thresholds import Settings
from nodelabel.results.labelled_network import LabelledNetwork, network_fields


def cooccur(
    mentions: Source,
    tags: Source = None,
    *,
    document_column: str | None = None,
    entity_column: str | None = None,
    tag_column: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    aliases: Source = None,
    engine: str | None = None,
    master: str | None = None,
    **settings: Any,
) -> LabelledNetwork:
    """Link entities that share more documents than chance would give, and label each by its documents' tags.

    The method is that of Ali et al. (2012), sections 4.3 and 4.4.

    Parameters
    ----------
    mentions : path, data frame or Spark DataFrame
        A row for each entity of each document, such as each author of each paper.
    tags : path, data frame or Spark DataFrame, optional
        A document column and a topic column, a location column or both.
    document_column, entity_column, tag_column, header : optional
        Which columns to read, and whether there is a header, where the tables leave that unclear.
    encoding : str, optional
        Of text files that are not UTF-8.
    aliases : path, data frame or mapping, optional
        Ids that name the same entity. An id that is an alias of "-" is dropped.
    engine, master : str, optional
        Count pairs on "duckdb" or "spark", and not in memory.
    **settings
        `min_mentions` (5), `min_cooccurrence` (5), `target_degree` (1.4), `all_components` (False) and `label_p`
        (0.001), which are loosened for a small corpus unless you give them or `preset="paper"`; and `min_tagged` (3),
        `max_entities` (200), `link_p` (0.01), `bonferroni` (True), `weights` ("log"), `topics` (all) and
        `disjoint_labels` (False).

    Returns
    -------
    LabelledNetwork
        Its `edges` and `labels` go to `predict` as they are.

    Examples
    --------
    >>> rows = [(paper, author) for paper in range(60) for author in (["ann", "bob"] if paper < 20 else ["sue"])]
    >>> cooccur(rows).edges.select(["source", "target"]).to_pylist()
    [{'source': 'ann', 'target': 'bob'}]
    """
    chosen, columns = Settings.of(**settings), Columns(document_column, entity_column, tag_column)
    known_aliases, notes = load_aliases(aliases, encoding), list[str]()
    if is_spark_frame(mentions):
        linked = _link_spark_frames(mentions, tags, columns, known_aliases, chosen, master)
    else:
        read = read_mentions(mentions, tags, columns, known_aliases, header, encoding)
        linked, notes = link_mentions(read, chosen, engine, master), list(read.notes)
    name = str(mentions) if isinstance(mentions, str | os.PathLike) else "the mentions"
    result = LabelledNetwork(**network_fields(linked, name, ("documents", "entities"), tags is not None))
    result.making.notes[:0] = notes
    return result


def link_mentions(
    mentions: Mentions, settings: Settings, engine: str | None = None, master: str | None = None
) -> Linked:
    with open_engine(engine, master) as opened, progress("Counting and testing pairs"):
        if engine is None and master is None:
            return link(opened, partial(count_in_memory, opened, mentions), settings, mentions.entities)
        rank = np.asarray(pc.rank(mentions.documents)).astype(np.int32)  # halves follow the order of the ids
        held = pa.table({"document": rank[mentions.document], "entity": mentions.entity})
        every = pa.table({"document": rank, "entity": pa.nulls(len(rank), held["entity"].type)})
        tags = pa.table({"document": rank[mentions.tagged_document], "tag": mentions.tags.take(mentions.tag)})
        frames = opened.frame(pa.concat_tables([held, every])), opened.frame(tags)
        return link(opened, partial(count_on_engine, opened, *frames), settings, mentions.entities)


def _link_spark_frames(
    mentions: Any, tags: Any, columns: Columns, aliases: Mapping[str, str], settings: Settings, master: str | None
) -> Linked:
    """The rows stay on the cluster; only the distinct tags and the significant results come back."""
    from nodelabel.records.spark import open_spark
    from nodelabel.records.spark_log import refuse_rounded, refuse_untidy

    if tags is not None and not is_spark_frame(tags):
        raise InputError("The mentions are a Spark DataFrame and the tags are not. Give both as Spark DataFrames.")

    def heading(frame: Any, name: str) -> Table:
        return Table(name, pa.table({column: [] for column in frame.columns}))

    def text(frame: Any, **names: str) -> Frame:
        tidy = {new: nw.col(old).cast(nw.String).str.strip_chars() for new, old in names.items()}
        rows = nw.from_native(frame).select(**{new: nw.when(cell != "").then(cell) for new, cell in tidy.items()})
        return rows.drop_nulls("document")

    with open_spark(master, mentions.sparkSession) as spark:
        document, entity = columns.of_mentions(heading(mentions, "the mentions"))
        refuse_rounded("the mentions", mentions, document, entity)
        refuse_untidy("the mentions", mentions, entity)
        held = text(mentions, document=document, entity=entity)
        if aliases:
            mains = spark.frame(pa.table({"entity": list(aliases), "main": list(aliases.values())}))
            held = held.join(mains, "entity", "left").select("document", entity=nw.coalesce("main", "entity"))
            if DROPPED in aliases.values():
                held = held.with_columns(entity=nw.when(nw.col("entity") != DROPPED).then("entity"))
        tagged = [held.head(0).rename({"entity": "tag"})]
        if tags is not None:
            document, kinds = columns.of_tags(heading(tags, "the tags"), document)
            refuse_rounded("the tags", tags, document)
            for kind, column in kinds.items():
                typed = text(tags, document=document, cell=column)
                distinct = spark.collect(typed.select("cell").drop_nulls().unique())["cell"].to_pylist()
                tagged.append(typed.join(spark.frame(tag_table(distinct, kind, column)), "cell").drop("cell"))
                held = nw.concat([held, typed.select("document", entity=nw.lit(None, nw.String))])
        return link(spark, partial(count_on_engine, spark, held, nw.concat(tagged)), settings)

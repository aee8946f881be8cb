"""Significant links and labels from any table of documents and the entities in them."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.api.result import Result
from nodelabel.core.errors import InputError, counted
from nodelabel.core.progress import progress
from nodelabel.dataset.aliases import load_aliases
from nodelabel.dataset.options import Path, Source
from nodelabel.io.formats.folders import write_folder
from nodelabel.io.paths import user_path
from nodelabel.io.table import Table
from nodelabel.records.counts import count_on_engine
from nodelabel.records.counts_in_memory import count_in_memory
from nodelabel.records.engine import Frame, is_spark_frame, open_engine
from nodelabel.records.linking import Linked, link
from nodelabel.records.mentions import Columns, Mentions, read_mentions
from nodelabel.records.tags import LOCATION, TOPIC, tag_table
from nodelabel.records.thresholds import Settings

FEW_NODES = 100  # below this, methods cannot be told apart


@dataclass(eq=False, repr=False)
class LabelledNetwork(Result):
    """`table` holds the edges. `predict` and `compare` take `edges` and `labels` as they are.

    `labels` and `locations` have each node's strongest topic and location, and `other_labels` the same for each
    further kind of tag. `topics` has a row for every significant topic of each node.
    """

    nodes: pa.Table
    labels: pa.Table
    locations: pa.Table
    associations: pa.Table
    links: pa.Table
    topics: pa.Table
    other_labels: dict[str, pa.Table]

    @property
    def edges(self) -> pa.Table:
        return self.table

    def files(self) -> dict[str, pa.Table]:
        names = "edges", "labels", "topics", "nodes", "locations", "associations"
        others = {f"labels-{kind}.csv": labels for kind, labels in self.other_labels.items()}
        return {f"{name}.csv": getattr(self, name) for name in names} | others

    def write(self, path: Path, *, overwrite: bool = False, keep: Collection[str] = ()) -> list[str]:
        """Write the tables into a folder, which is made if need be. None is replaced until all are whole.

        A file that an earlier call did not write, or that has changed since, is replaced only with `overwrite`.
        The files named in `keep` are left as they are.
        """
        files = {name: table for name, table in self.files().items() if name not in keep}
        return write_folder(user_path(path), files, overwrite=overwrite)

    def summary_lines(self) -> list[str]:
        summary, settings = self.summary, self.summary["settings"]
        documents, entities = summary["nouns"]
        significant, thinned, connected = (
            f"{counted(s['nodes'], 'nodes')}, {counted(s['edges'], 'edges')}" for s in summary["steps"]
        )
        classes = ", ".join(f"{label} {count:,}" for label, count in list(summary["classes"].items())[:8])
        return [
            f"Read {summary['input']}: {counted(summary['documents'], documents)} "
            f"with {counted(summary['entities'], entities)}.",
            f"  In at least {counted(settings['min_mentions'], documents)}: "
            f"{counted(summary['frequent_entities'], entities)}",
            f"  Together in at least {settings['min_cooccurrence']}: {counted(summary['frequent_pairs'], 'pairs')}",
            f"  Significant (chi-squared from {summary['threshold']:.4g}): {significant}",
            f"  After the degree filter (from {summary['final_threshold']:.4g}): {thinned}",
            *([] if settings["all_components"] else [f"  Largest component: {connected}"]),
            f"  With a significant topic: {counted(summary['labelled'], 'nodes')}"
            + (f" ({classes}{', ...' * (len(summary['classes']) > 8)})" if classes else ""),
            *(
                f"  With a significant {kind}: {counted(labels.num_rows, 'nodes')}, in labels-{kind}.csv"
                for kind, labels in self.other_labels.items()
            ),
            *summary["notes"],
        ]


def cooccur(
    mentions: Source,
    tags: Source = None,
    *,
    document_column: str | None = None,
    entity_column: str | None = None,
    tag_column: str | None = None,
    header: bool | None = None,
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
    if is_spark_frame(mentions):
        linked = _link_spark_frames(mentions, tags, columns, load_aliases(aliases), chosen, master)
    else:
        linked = link_mentions(
            read_mentions(mentions, tags, columns, load_aliases(aliases), header), chosen, engine, master
        )
    name = str(mentions) if isinstance(mentions, str | os.PathLike) else "the mentions"
    return LabelledNetwork(**result_fields(linked, name, ("documents", "entities"), tags is not None))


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
    from nodelabel.records.spark_log import refuse_rounded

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
        held = text(mentions, document=document, entity=entity)
        if aliases:
            mains = spark.frame(pa.table({"entity": list(aliases), "main": list(aliases.values())}))
            held = held.join(mains, "entity", "left").select("document", entity=nw.coalesce("main", "entity"))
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


def result_fields(linked: Linked, name: str, nouns: tuple[str, str], has_tags: bool) -> dict[str, Any]:
    """The fields of a `LabelledNetwork`. `nouns` are what its summary calls documents and entities."""
    others = dict(linked.strongest)
    labels, locations = others.pop(TOPIC), others.pop(LOCATION)
    classes = sorted(pc.value_counts(labels["label"]).to_pylist(), key=lambda row: (-row["counts"], row["values"]))
    summary = {
        "input": name,
        "nodes": linked.nodes.num_rows,
        "edges": linked.edges.num_rows,
        "labelled": labels.num_rows,
        "classes": {row["values"]: row["counts"] for row in classes},
        "other_labels": {kind: table.num_rows for kind, table in others.items()},
        **linked.facts,
        "nouns": list(nouns),
        "settings": linked.settings.as_json(),
        "chosen": list(linked.settings.chosen),
    }
    summary["notes"] = _notes(summary, linked.settings, nouns[0], has_tags)
    shared = {name: getattr(linked, name) for name in ("nodes", "associations", "links", "topics")}
    own = {"table": linked.edges, "summary": summary, "labels": labels, "locations": locations, "other_labels": others}
    return own | shared


def _notes(summary: dict[str, Any], settings: Settings, documents: str, has_tags: bool) -> list[str]:
    notes = []
    if chosen := settings.chosen:
        values = ", ".join(f"`{name}={value}`" for name, value in chosen.items())
        notes.append(f"Chosen to suit these {documents}: {values}. For the paper's settings use `preset='paper'`.")
    if crowded := summary["crowded_documents"]:
        notes.append(
            f"Left out {counted(crowded, documents)} with more than {settings.max_entities} names (`max_entities`)."
        )
    if settings.disjoint_labels:
        notes.append(f"Links and the counts above come from half of the {documents}, and labels from the other half.")
    if summary["nodes"] < FEW_NODES and (remedy := _remedy(summary, settings, documents)):
        notes.append(f"Little survived. {remedy}")
    if has_tags and 2 * summary["labelled"] < summary["nodes"]:
        notes.append("Most nodes have no significant topic. Raise `label_p` or lower `min_tagged` to label more.")
    return notes


def _remedy(summary: dict[str, Any], settings: Settings, documents: str) -> str | None:
    """Name the option of the step that lost the largest share, if any lost more than half."""
    significant, thinned, connected = summary["steps"]
    frequent, pairs = summary["frequent_entities"], summary["frequent_pairs"]
    steps = [  # (before, after, remedy); n pairs can join at most 2n entities
        (frequent, min(frequent, pairs * 2), "Lower `min_cooccurrence`." if settings.min_cooccurrence > 1 else None),
        (
            pairs,
            significant["edges"],
            f"Raise `link_p`{', use `bonferroni=False`' * settings.bonferroni} or add {documents}.",
        ),
        (significant["nodes"], thinned["nodes"], "Raise `target_degree` (inf turns the filter off)."),
        (
            thinned["nodes"],
            connected["nodes"],
            "Lower `min_cooccurrence`, raise `target_degree` or use `all_components=True`.",
        ),
    ]
    if frequent < FEW_NODES and settings.min_mentions > 1:
        steps.insert(0, (summary["entities"], frequent, "Lower `min_mentions` and `min_cooccurrence`."))
    losses = [(after / before, remedy) for before, after, remedy in steps if remedy and 2 * after < before]
    return min(losses, key=lambda loss: loss[0])[1] if losses else None

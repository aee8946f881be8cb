"""A space on disk: a Parquet table with a row for each node, and the rest as JSON in its metadata."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from nodelabel.core.errors import InputError
from nodelabel.core.labels import Labels
from nodelabel.dataset.options import Path
from nodelabel.graph.latent.model import Settings, column_names
from nodelabel.graph.latent.space import Fit, Space
from nodelabel.io.formats.output import atomic_path
from nodelabel.io.formats.text import check_expansion, read_bytes

KEY = b"nodelabel.latent_space"
VERSION = 1
_DAMAGE = (pa.ArrowException, OSError, AttributeError, KeyError, TypeError, ValueError)


@dataclass(frozen=True, eq=False)
class Saved:
    """A classifier is stored as its name and its labels, and trained again on loading."""

    space: Space
    labels: Labels | None
    classifier: str | None  # None for one that has no name
    aliases: dict[str, str]


def save(saved: Saved, path: Path) -> None:
    space, labels = saved.space, saved.labels
    columns = {"node": space.ids, **dict(zip(space.column_names, space.points.T, strict=True))}
    columns |= {"ties": space.degrees, "component": space.components}
    if labels is not None:
        codes = labels.per_node(len(space.ids))
        columns["label"] = pa.array(labels.classes, pa.string()).take(pa.array(codes, mask=codes < 0))
    facts = {
        "version": VERSION,
        **asdict(space.settings),
        "intercept": space.intercept,
        "directed": space.directed,
        "unit": space.unit,
        "fit": asdict(space.fit),
        "classes": None if labels is None else labels.classes,
        "classifier": saved.classifier,
        "aliases": saved.aliases,
    }
    metadata = {KEY: json.dumps(facts, default=lambda number: number.item())}
    with atomic_path(path) as partial, partial.open("wb") as file:
        parquet.write_table(pa.table(columns, metadata=metadata), file, write_page_checksum=True)


def load(path: Path) -> Saved:
    data = read_bytes(path)
    try:
        file = parquet.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)
        facts = json.loads(file.schema_arrow.metadata[KEY])
        newer = facts["version"] > VERSION
    except _DAMAGE:
        raise InputError(f"{path} is not a saved latent space, or is cut off. Save one from embed.") from None
    if newer:
        raise InputError(
            f"{path} is a latent space of format {facts['version']}, and this nodelabel reads up to {VERSION}. "
            "Upgrade nodelabel, or fit the space again."
        )
    check_expansion(path, len(data), 4 * file.metadata.num_rows * file.metadata.num_columns)
    try:
        return _from_table(file.read(), facts)
    except _DAMAGE as error:
        raise InputError(f"{path} is a damaged latent space ({error}). Copy it or fit it again.") from None


def _from_table(table: pa.Table, facts: dict[str, Any]) -> Saved:
    settings = Settings(*(facts[name] for name in ("dims", "model", "effects", "optimiser", "seed")))
    directed, intercept, unit = bool(facts["directed"]), float(facts["intercept"]), float(facts["unit"])
    names = column_names(settings.dims, settings.effect_count(directed))
    points = np.column_stack([np.asarray(table[name].cast(pa.float32())) for name in names])
    ids = table["node"].cast(pa.large_string()).combine_chunks()
    if not (np.isfinite(points).all() and np.isfinite(intercept) and 0 < unit < np.inf):
        raise ValueError("a number is missing or not finite")
    if pc.count_distinct(ids).as_py() < len(ids):
        raise ValueError("a node is nameless or listed twice")
    degrees, components = (np.asarray(table[name].cast(pa.int64()).fill_null(0)) for name in ("ties", "component"))
    space = Space(ids, points, degrees, components, intercept, directed, unit, settings, Fit(**facts["fit"]))
    labels = None
    if facts["classes"] is not None:
        classes = pa.array(facts["classes"], pa.string())
        codes = np.asarray(pc.index_in(table["label"].cast(pa.string()), classes).fill_null(-1), np.int64)
        if (codes >= 0).sum() != pc.count(table["label"]).as_py() or codes.max(initial=-1) < 0:
            raise ValueError("the labels do not match the classes")
        labels = Labels(np.flatnonzero(codes >= 0), codes[codes >= 0], tuple(facts["classes"]))
    return Saved(space, labels, facts["classifier"], dict(facts["aliases"]))

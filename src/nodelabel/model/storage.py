"""A saved model as one zip file: `model.json` and NumPy arrays. Nothing in it is ever run.

The JSON mirrors the model's dataclasses, by their names and fields. So renaming one, or changing what a source
computes, needs a new VERSION and a migration.
"""

from __future__ import annotations

import json
import zipfile
import zlib
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nodelabel.core.errors import InputError
from nodelabel.core.labels import Labels
from nodelabel.core.scores import Scores
from nodelabel.core.targets import LabelSets, Values
from nodelabel.heads.boosted import FittedBoosted, Layout
from nodelabel.heads.forest import Forest
from nodelabel.heads.linear import FittedLinear
from nodelabel.heads.pool import FittedPool
from nodelabel.heads.stack import Stack
from nodelabel.heads.trees import Binning, Trees
from nodelabel.io.formats.output import atomic_path
from nodelabel.io.formats.text import check_expansion
from nodelabel.methods.auto import Heads, TrainedAuto
from nodelabel.model.assessment import Holdout
from nodelabel.model.saved import SavedModel
from nodelabel.model.schema import Schema
from nodelabel.sources import registry
from nodelabel.validation.losses import Sigmoid, Softmax, Squared
from nodelabel.validation.normal_scores import NormalScores
from nodelabel.validation.support import Histogram

FORMAT, VERSION, MANIFEST = "nodelabel model", 1, "model.json"
_PARTS = (SavedModel, Schema, Histogram, Holdout, Labels, LabelSets, Values, Scores, TrainedAuto, Heads, Stack)
_FITTED = (
    FittedPool,
    FittedLinear,
    FittedBoosted,
    Layout,
    Binning,
    Trees,
    Forest,
    NormalScores,
    Softmax,
    Sigmoid,
    Squared,
)
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    NotImplementedError,
    RuntimeError,
)


def write_model(model: SavedModel, path: Path) -> None:
    with atomic_path(path) as partial, zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def encoded(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                with archive.open(name := f"{len(archive.filelist)}.npy", "w", force_zip64=True) as file:
                    np.lib.format.write_array(file, value, allow_pickle=False)
                return {"array": name}
            if is_dataclass(value):
                return {
                    "type": type(value).__name__,
                    "fields": {own.name: encoded(getattr(value, own.name)) for own in fields(value)},
                }
            if isinstance(value, dict):
                return {"items": [[key, encoded(item)] for key, item in value.items()]}
            return (
                list(map(encoded, value))
                if isinstance(value, tuple | list)
                else value.item()
                if isinstance(value, np.generic)
                else value
            )

        archive.writestr(MANIFEST, json.dumps({"format": FORMAT, "version": VERSION, "model": encoded(model)}))


def read_model(path: Path) -> SavedModel:
    known = {kind.__name__: kind for kind in (*_PARTS, *_FITTED, *map(type, registry.SOURCES))}

    def decoded(value: Any) -> Any:
        if not isinstance(value, dict):
            return tuple(map(decoded, value)) if isinstance(value, list) else value
        if "array" in value:
            with archive.open(value["array"]) as file:
                return np.lib.format.read_array(file, allow_pickle=False)
        if "items" in value:
            return {key: decoded(item) for key, item in value["items"]}
        part = known[value["type"]](**{name: decoded(item) for name, item in value["fields"].items()})
        getattr(part, "check", bool)()  # kernels trust their indices
        return part

    try:
        with zipfile.ZipFile(path) as archive:
            check_expansion(path, path.stat().st_size, sum(part.file_size for part in archive.filelist))
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] == FORMAT and manifest["version"] > VERSION:
                raise InputError(
                    f"{path} was saved by a newer nodelabel, in format {manifest['version']}. Upgrade to use it."
                )
            if archive.testzip() or not isinstance(model := decoded(manifest["model"]), SavedModel):
                raise ValueError
            return model
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError):
        raise InputError(f"There is no model file {path}. Make one with `save`.") from None
    except (*_DAMAGE, OSError):
        raise InputError(f"{path} is not a saved model, or is damaged. Copy it again, or fit a new one.") from None

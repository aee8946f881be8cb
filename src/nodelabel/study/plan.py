"""Reading study.toml."""

from __future__ import annotations

import difflib
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any, cast

from nodelabel.core.errors import InputError
from nodelabel.dataset.options import ReadOptions
from nodelabel.io.formats.text import decode, read_bytes
from nodelabel.io.paths import user_path
from nodelabel.study.design import Design

Kinds = dict[str, tuple[type, ...]]
_DESIGN: Kinds = {
    **dict.fromkeys(("repeats", "top", "refits", "seed"), (int,)),
    **dict.fromkeys(("one_vs_rest", "stratify"), (bool,)),
    "protocol": (str,),
    "target": (str, int, bool),
    "train_shares": (list, float, int),
}
_OF_LABELS = ("node_column", "label_column", "label_time_column", "task")
_LABELLING: Kinds = dict.fromkeys(("file", "split", "groups", *_OF_LABELS), (str,))
_READING: Kinds = {
    **dict.fromkeys(ReadOptions.__annotations__, (str,)),
    **dict.fromkeys(("directed", "header", "day_first", "two_mode"), (bool,)),
    **dict.fromkeys(("since", "until"), (str, date)),
    "min_messages": (int,),
}
_NETWORK: Kinds = _READING | dict.fromkeys(("name", "data", "split", "groups"), (str,)) | {"labels": (str, list, dict)}
_STUDY: Kinds = _DESIGN | {"methods": (str, list), "params": (dict,), "results": (str,), "network": (list,)}
_SYNONYMS = {"train_share": "train_shares", "networks": "network"}
_FILES = ("data", "file", "split", "groups", "attributes", "edges", "aliases")
_KIND_WORDS = {str: "text in quotes", bool: "true or false", int: "a whole number", list: "a list", dict: "a table"}


@dataclass(frozen=True)
class Labelling:
    name: str
    file: Path | None  # None: an attribute of the graph
    options: ReadOptions
    split: Path | None
    groups: Path | None
    designs: list[Design]


@dataclass(frozen=True)
class NetworkPlan:
    name: str
    data: Path
    options: ReadOptions
    labellings: list[Labelling]


@dataclass(frozen=True)
class Plan:
    path: Path
    methods: list[str] | None  # None: those that suit each labelling
    params: dict[str, Any]
    results: Path
    networks: list[NetworkPlan]

    def inputs(self) -> list[Path]:
        files: list[Any] = [self.path]
        for network in self.networks:
            files += [network.data, *(network.options.get(name) for name in ("attributes", "edges", "aliases"))]
            files += [file for own in network.labellings for file in (own.file, own.split, own.groups)]
        return [file for file in files if file]


def read_plan(path: Path) -> Plan:
    """Everything is checked before any work starts. Paths are relative to the study's folder."""
    text = decode(read_bytes(path))
    try:
        study = _checked(tomllib.loads(text), _STUDY, path.parent, "the study")
        networks = [
            _network(entry, number, study, path.parent) for number, entry in enumerate(study.get("network", ()), 1)
        ]
        if not networks:
            raise InputError("it names no network. Add a [[network]] section with data and labels.")
        _refuse_repeats([network.name for network in networks], "networks")
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not TOML: {error}. Write a Windows path with / or in single quotes.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    results = path.parent / (user_path(study["results"]) if "results" in study else f"{path.stem}.results.db")
    methods = [str(method) for method in _as_list(study["methods"])] if "methods" in study else None
    return Plan(path, methods, dict(_flattened(study.get("params", {}))), results, networks)


def _network(entry: Any, number: int, study: dict[str, Any], folder: Path) -> NetworkPlan:
    where = f"network {number}"
    network = _checked(entry, _NETWORK | _DESIGN, folder, where)
    if "data" not in network:
        raise InputError(f'{where} has no data. Add a line such as data = "edges.csv".')
    labels = network.get("labels", {network.get("label_column", "labels"): {}})
    if not isinstance(labels, dict):
        files = [str(file) for file in _as_list(labels)]
        labels = dict(zip(_short_names(files), files, strict=True))
    if not labels:
        raise InputError(f"in {where}, labels is empty. Name a file.")
    labellings = []
    for name, own in labels.items():
        own = _checked({"file": own} if isinstance(own, str) else own, _LABELLING | _DESIGN, folder, f"{where}, {name}")
        merged = study | network | own
        design = Design(**{key: merged[key] for key in _DESIGN if key in merged and key != "train_shares"})
        shares = [None] if "split" in merged else _as_list(merged.get("train_shares", [None]))
        if not shares or any(share is not None and type(share) not in (int, float) for share in shares):
            raise InputError(f"in {where}, train_shares is {shares}. Give fractions, such as [0.05, 0.5].")
        design = replace(design, stratify=None) if "split" in merged else design
        designs = [replace(design, train_share=share) for share in dict.fromkeys(shares)]
        columns = cast(ReadOptions, {key: merged[key] for key in _OF_LABELS if key in merged})
        labellings.append(Labelling(name, own.get("file"), columns, merged.get("split"), merged.get("groups"), designs))
    options = cast(ReadOptions, {key: value for key, value in network.items() if key in _READING})
    return NetworkPlan(network.get("name", entry["data"]), network["data"], options, labellings)


def _checked(section: Any, kinds: Kinds, folder: Path, where: str) -> dict[str, Any]:
    if not isinstance(section, dict):
        raise InputError(f"{where} is {section!r}, but must be a table of settings.")
    settings: dict[str, Any] = {}
    for typed, value in section.items():
        key = _SYNONYMS.get(typed.replace("-", "_"), typed.replace("-", "_"))
        if key not in kinds:
            close = difflib.get_close_matches(key.lower(), kinds, 1)
            advice = f"Did you mean {close[0]}?" if close else f"The settings are: {', '.join(sorted(kinds))}."
            raise InputError(f"{where} has no setting {typed!r}. {advice}")
        if not isinstance(value, kinds[key]) or (isinstance(value, bool) and bool not in kinds[key]):
            wanted = "sections headed [[network]]" if key == "network" else _KIND_WORDS[kinds[key][0]]
            raise InputError(f"in {where}, {typed} is {value!r}, but must be {wanted}.")
        settings[key] = folder / user_path(str(value)) if key in _FILES else value
        if key in _FILES and not settings[key].exists():
            raise InputError(f"in {where}, {settings[key]} does not exist. Paths start from the study's folder.")
    return settings


def _short_names(files: list[str]) -> list[str]:
    _refuse_repeats(files, "labellings")
    stems = [Path(file).name.partition(".")[0] for file in files]
    return stems if len(set(stems)) == len(stems) else files


def _refuse_repeats(names: list[str], what: str) -> None:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two {what} are called {repeated[0]!r}. Give each its own name.")


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _flattened(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """TOML reads `method.name = 1` as a nested table. Values go on as text, to be checked like `--param`."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{name}", inner) for name, inner in _flattened(value))
        else:
            yield key, str(value)

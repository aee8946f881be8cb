"""`compare` and `run_study`: methods side by side, on the same hidden labels."""

from __future__ import annotations

import pathlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from sqlite3 import Connection
from typing import Any, TypeAlias, Unpack

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import InputError, NotApplicableError
from nodelabel.core.targets import Target, Values
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.load import load, load_target
from nodelabel.dataset.options import Path, ReadOptions, Source
from nodelabel.io.paths import user_path
from nodelabel.methods import registry
from nodelabel.methods.protocol import Predictor
from nodelabel.model.model import rows_to_answer, screen
from nodelabel.results.comparison import FORWARD, Comparison, Setting, Study, StudySetting
from nodelabel.results.outcome import TASKS
from nodelabel.results.overview import Overview
from nodelabel.study import fingerprints
from nodelabel.study.design import Design
from nodelabel.study.plan import NetworkPlan, read_plan
from nodelabel.study.split_tables import read_groups, read_splits
from nodelabel.study.standings import Standing, beats_guessing, repeats_table, standings, standings_table
from nodelabel.study.store import StoredTrials, open_store
from nodelabel.study.trials import Memory, Trials, is_built_in
from nodelabel.validation.leaks import leak_warnings
from nodelabel.validation.splitters import Split

Methods: TypeAlias = str | Predictor | Sequence[str | Predictor] | Mapping[str, str | Predictor]
SHARE_TOLERANCE = 0.1
USUAL_METHODS = "auto paper"  # all that `Design.usual_methods` may name


def compare(
    data: Source,
    labels: Source = None,
    *,
    methods: Methods | None = None,
    params: Mapping[str, Any] | None = None,
    train_share: float | None = None,
    repeats: int | None = None,
    one_vs_rest: bool = False,
    protocol: str = "transductive",
    stratify: bool | None = None,
    groups: Source = None,
    split: Source = None,
    target: str | None = None,
    top: int | None = None,
    refits: int = 100,
    seed: int = 0,
    **options: Unpack[ReadOptions],
) -> Comparison:
    """Hide some labels, let each method predict them, and say which does best.

    Parameters
    ----------
    data, labels : path or object
        As for `predict`. The labels may be classes, several labels a node or numbers, with or without times.
    methods : str, predictor, list or dict, optional
        Names, the groups "paper", "talk" and "all", or predictor objects; a dict also names them. The default is
        "paper" for classes; auto, harmonic and vote for several labels and for numbers; and auto for timed labels.
        A method that does not apply or fails is reported, and the rest go on.
    params : dict, optional
        The methods' parameters, as `name` or `method.name`.
    train_share : float, default 0.5
        The share of the labels that methods learn from. Of timed labels, these are the oldest.
    repeats : int, default 10
        How many splits. For timed labels, how many periods to test, which is 5 by default.
    one_vs_rest : bool, default False
        Make each class against the rest a task of its own.
    protocol : {"transductive", "inductive", "online"}
        Under "inductive", test nodes are absent during learning. Under "online", each label is revealed once predicted.
    stratify : bool, optional
        Split each class in the same share. This is the default with `target`.
    groups : path or object, optional
        A table of node and group. A group stays on one side of each split.
    split : path or object, optional
        A table of node and part (train or test), to use in place of random splits.
    target : str, optional
        Judge how well the methods rank this class first.
    top : int, optional
        With `target`, the k of ALC′k. The default is a tenth of the hidden labels.
    refits : int, default 100
        Online, the most fits in a repeat for a method that needs a new fit to take a label.
    seed : int, default 0
        Seed of the splits and the methods.
    **options
        The reading options.

    Returns
    -------
    Comparison
        A row for each method and task, with its gap to the best and a verdict.

    Examples
    --------
    >>> from nodelabel import simulate
    >>> made = simulate.network(300, 3000, homophily=0.8)
    >>> compare(made.table, made.labels, methods="vote,wta-mst").summary["best"]
    'vote'
    """
    design = Design(train_share, repeats, one_vs_rest, protocol, stratify, target, top, refits, seed)
    named = None if methods is None else registry.create_all(_named(methods), params)  # checked before a long read
    dataset, known = load_target(data, labels, options)
    predictors = named or registry.create_all(_named(design.usual_methods(known)), params)
    comparison, _ = _compare(dataset, known, predictors, design, split, groups)
    _refuse_if_none_ran(comparison.setting.results)
    return comparison


def run_study(path: Path, *, methods: Methods | None = None) -> Study:
    """Run each comparison that a study's file describes.

    Finished trials are stored beside the file. Another run does only those that are missing, or whose data,
    settings or method have changed.

    Parameters
    ----------
    path : path
        The study's TOML file.
    methods : str, predictor, list or dict, optional
        As for `compare`. They replace the file's methods for this run.

    Returns
    -------
    Study
        A row for each setting, method and task.

    Examples
    --------
    >>> print(run_study("study.toml").to_markdown())  # doctest: +SKIP
    """
    plan = read_plan(user_path(path))
    methods = plan.methods if methods is None else methods
    chosen = _named(USUAL_METHODS if methods is None else methods)
    # The file's parameters may be for methods of its own that are left out this time.
    own = {name: name for name in registry.METHODS if name in _expanded(" ".join(plan.methods or [USUAL_METHODS]))}
    created = registry.create_all({**own, **chosen}, plan.params)
    predictors = {name: created[name] for name in chosen}
    prints = {name: fingerprints.of_predictor(predictor) for name, predictor in predictors.items()}
    settings, run, resumed = [], 0, 0
    with open_store(plan.results) as store:
        for network in plan.networks:
            for setting, trials in _settings(network, predictors, prints, store, usual=methods is None):
                settings.append(setting)
                run, resumed = run + len(trials.done) - trials.recalled, resumed + trials.recalled
    _refuse_if_none_ran([row for setting in settings for row in setting.results])
    notes = dict.fromkeys(f"{setting.network}: {note}" for setting in settings for note in setting.overview.notes)
    table = _stacked(settings, [standings_table(setting.results) for setting in settings])
    repeats = _stacked(settings, [setting.by_repeat for setting in settings])
    return Study(table, repeats, str(path), str(plan.results), run, resumed, settings, list(notes))


def _settings(
    network: NetworkPlan,
    predictors: dict[str, Predictor],
    prints: dict[str, str | None],
    store: Connection,
    *,
    usual: bool,
) -> Iterator[tuple[StudySetting, Trials]]:
    """The network is read once, and its work that needs no labels is done once, for all labellings and shares.

    With `usual`, each setting runs only those of the predictors that suit it.
    """
    loaded = load(network.data, **network.options)
    options = sorted(network.options.items())
    files = [network.data, *(value for _, value in options if isinstance(value, pathlib.Path))]
    reading = [(key, isinstance(value, pathlib.Path) or value) for key, value in options]
    of_network = fingerprints.of_files(files), reading
    for labelling in network.labellings:
        dataset, labels = load_target(loaded, labelling.file, labelling.options)
        own_files = (labelling.file, labelling.split, labelling.groups)
        of_labelling = [file and fingerprints.of_files([file]) for file in own_files], labelling.options
        for design in labelling.designs:
            name = network.name + f", {labelling.name}" * (len(network.labellings) > 1)
            name += f", {design.share:g}" * (len(labelling.designs) > 1)
            setting = fingerprints.digest(of_network, of_labelling, replace(design, repeats=None))
            known = {method: own and fingerprints.digest(setting, own) for method, own in prints.items()}
            memory = StoredTrials(store, f"{network.name}, {labelling.name}, {design.share:g}", known)
            names = _expanded(design.usual_methods(labels)) if usual else predictors
            chosen = {method: predictors[method] for method in names}
            comparison, trials = _compare(dataset, labels, chosen, design, labelling.split, labelling.groups, memory)
            yield (
                StudySetting(**vars(comparison.setting), network=network.name, labelling=labelling.name, name=name),
                trials,
            )


def _compare(
    dataset: Dataset,
    labels: Target,
    predictors: dict[str, Predictor],
    design: Design,
    split: Source,
    groups: Source,
    memory: Memory | None = None,
) -> tuple[Comparison, Trials]:
    design.check(labels, split=split, groups=groups)
    online = design.protocol == "online"
    given, split_notes = (None, []) if split is None else read_splits(split, dataset, labels, online=online)
    units, group_notes = (None, []) if groups is None else read_groups(groups, dataset, labels)
    splits, tasks = design.splits(labels, given, units), design.tasks(labels)
    if units is not None and not given:
        group_notes += _missed_share(splits, design.share)
    # A graph file's node attributes may hold the hidden labels.
    rest = rows_to_answer(dataset, labels)
    screened = screen(dataset, labels, rest, design.seed, list(predictors.values()))
    blind = screened.dataset if dataset.node_table is None else replace(screened.dataset, node_table=None)
    trials = Trials(blind, design, tasks, splits, predictors)
    trials.run(memory)

    kinds = ["stratified"] * design.stratifies(labels) + ["grouped"] * (units is not None)
    units = np.unique(labels.nodes, return_inverse=True)[1] if units is None else units
    rows, average = standings(trials, units)
    best = next((row.method for row in average if row.best), None)
    splitting, share = ", ".join(kinds) or "random", design.share
    if given:
        splitting, share = "given", float(np.mean([len(own.train) for own in splits]) / len(labels))
    elif labels.times is not None:
        splitting, share = FORWARD, len(splits[0].train) / len(labels)
    overview = Overview.of(dataset)
    overview.notes += [
        *split_notes,
        *group_notes,
        *screened.warnings,
        *leak_warnings(blind, labels, rest.nodes, with_records=screened.with_records),
    ]
    setting = Setting(
        overview,
        task=TASKS[type(labels)],
        labelled=len(labels),
        classes={} if isinstance(labels, Values) else dict(zip(labels.classes, labels.counts.tolist(), strict=True)),
        protocol=design.protocol,
        splitting=splitting,
        train_share=share,
        repeats=len(splits),
        seed=design.seed,
        tasks=list(tasks),
        target=None if design.target is None else next(iter(tasks)),
        top=None if design.target is None else trials.top,
        best=best,
        beats_guessing=best is not None and beats_guessing(best, trials, units),
        results=rows,
        average=average,
        by_repeat=repeats_table(trials),
        built_in={name for name, predictor in predictors.items() if is_built_in(predictor)},
    )
    curves = {
        name: own.curves for name in predictors for job, own in trials.done.items() if job.method == name and own.curves
    }
    return Comparison(standings_table(rows), setting.by_repeat, setting, dataset, labels, splits, curves), trials


def _missed_share(splits: list[Split], share: float) -> list[str]:
    """Few or uneven groups cannot be split in the share that the summary names."""
    shares = [len(split.train) / (len(split.train) + len(split.test)) for split in splits]
    if all(abs(own - share) <= SHARE_TOLERANCE for own in shares):
        return []
    span = " to ".join(dict.fromkeys(f"{own:.0%}" for own in (min(shares), max(shares))))
    return [f"To keep the groups whole, methods trained on {span} of the labels, not {share:.0%}."]


def _expanded(names: str) -> list[str]:
    return [name for word in names.replace(",", " ").split() for name in registry.GROUPS.get(word, [word])]


def _named(methods: Methods) -> dict[str, str | Predictor]:
    named: dict[str, str | Predictor] = dict(methods) if isinstance(methods, Mapping) else {}
    listed: Any = methods if isinstance(methods, list | tuple | set) else [methods]
    for method in [] if isinstance(methods, Mapping) else listed:
        if isinstance(method, str):
            named |= {name: name for name in _expanded(method)}
        elif named.setdefault(registry.name_of(method), method) is not method:
            raise InputError(f"Two methods are called {registry.name_of(method)!r}. Pass a dict from names to methods.")
    if not named:
        raise InputError("No method was named. Give paper, talk, all, or names such as vote,harmonic.")
    return named


def _refuse_if_none_ran(rows: list[Standing]) -> None:
    if all(row.status != "ok" for row in rows):
        reasons = dict.fromkeys(f"{row.method} ({row.status}): {row.note}" for row in rows)
        raise NotApplicableError(f"No method ran. {' '.join(list(reasons)[:4])}")


def _stacked(settings: list[StudySetting], tables: list[pa.Table]) -> pa.Table:
    """Each setting's table, after columns that say which setting it is."""
    parts = []
    for setting, table in zip(settings, tables, strict=True):
        keys = {"network": setting.network, "labelling": setting.labelling, "train_share": float(setting.train_share)}
        columns = {name: pa.repeat(value, table.num_rows) for name, value in keys.items()}
        parts.append(pa.table(columns | dict(zip(table.column_names, table.columns, strict=True))))
    return pa.concat_tables(parts, promote_options="permissive")

"""`LatentSpace`: fit once, then place and classify later nodes without fitting again."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import InputError, NodelabelError, examples
from nodelabel.core.labels import Labels
from nodelabel.core.network import Network
from nodelabel.core.scores import Scores
from nodelabel.core.seeds import check_seed
from nodelabel.dataset.dataset import Dataset, Reading
from nodelabel.dataset.load import load, load_labelled
from nodelabel.dataset.nodes import find_nodes
from nodelabel.dataset.options import Path, ReadOptions, Source
from nodelabel.graph.latent import placement, storage
from nodelabel.graph.latent.space import Space, space_of
from nodelabel.io import cells
from nodelabel.io.formats.frames import column_of
from nodelabel.io.paths import user_path
from nodelabel.methods.latent import InSpace, Latent, LatentClassifier, check_classifier
from nodelabel.model.assessment import Assessed, fit_and_assess
from nodelabel.model.classes import trust_without_rows
from nodelabel.results.embedding import Classification, Drift, Embedding, Task
from nodelabel.results.overview import Overview

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

DEFAULT_DIMS = 2
DECIMALS = 5
NO_EVIDENCE = "no evidence: no path leads to a labelled node"


@dataclass(eq=False)
class LatentSpace:
    """Hoff's latent distance model, in which the log-odds of a tie are an intercept less the distance.

    Parameters
    ----------
    dims : int, optional
        By default it is chosen by cross-validation where there are labels, and is otherwise 2.
    model : {"binary", "poisson", "mds"}, default "binary"
        "binary" ignores weights, "poisson" takes them as counts, and "mds" only scales the numbers of steps.
    effects : bool, default False
        Give each node a sender and a receiver effect, or one effect in an undirected network.
    optimiser : {"auto", "lbfgs", "sampled", "annealing"}, default "auto"
        "auto" is "lbfgs" up to 1,000 nodes, and "sampled" above that.
    classifier : {"svm", "lda"} or scikit-learn classifier, default "svm"
        What learns the labels from the positions.
    seed : int, default 0
        Seed of all random choices.

    Examples
    --------
    >>> ties = [(a, b) for group in ("abc", "xyz") for a in group for b in group if a < b] + [("c", "x")]
    >>> space = LatentSpace(dims=2).fit(ties, {"a": "left", "b": "left", "y": "right", "z": "right"})
    >>> space.project([("new", "y"), ("new", "z")]).table["label"].to_pylist()
    ['right']
    """

    dims: int | None = None
    model: str = "binary"
    effects: bool = False
    optimiser: str = "auto"
    classifier: Any = "svm"
    seed: int = 0
    _fitted: _Fitted | None = field(default=None, init=False, repr=False)

    def fit(self, data: Source, labels: Source = None, **options: Unpack[ReadOptions]) -> Self:
        """Fit the positions and, given labels, a classifier on them. The labels never move a position.

        Parameters
        ----------
        data, labels, **options
            As for `predict`. The labels are optional.

        Returns
        -------
        LatentSpace
            This space.
        """
        check_seed(self.seed)
        predictor = Latent(self.classifier, self.dims, self.model, self.effects, self.optimiser, self.seed)
        dims, known = DEFAULT_DIMS if self.dims is None else self.dims, None
        predictor.settings(dims)  # bad settings are refused before any reading
        check_classifier(self.classifier)
        if labels is None and options.get("label_column") is None:
            dataset = load(data, **options)
        else:
            dataset, known = load_labelled(data, labels, options)
        if not dataset.network.edge_count:
            raise InputError(f"{dataset.reading.name} has no edges between two nodes, so there is nothing to fit.")
        if known is not None and self.dims is None:
            dims = predictor.best_dims(dataset, known, np.random.default_rng(self.seed))
        space = space_of(dataset, predictor.settings(dims))
        dims_chosen = known is not None and self.dims is None
        self._fitted = _Fitted(space, known, self.classifier, dataset.aliases, dataset, dims_chosen)
        return self

    def relabel(self, labels: Source, *, node_column: str | None = None, label_column: str | None = None) -> Self:
        """Train the classifier on other labels of the fitted nodes. The positions stay.

        Parameters
        ----------
        labels, node_column, label_column
            As for `predict`.

        Returns
        -------
        LatentSpace
            This space.
        """
        check_classifier(self.classifier)
        state = self._state
        options: ReadOptions = {"node_column": node_column, "label_column": label_column}
        read, known = load_labelled(state.nodes, labels, options)
        self._fitted = replace(state, labels=known, classifier=self.classifier, notes=read.reading.notes)
        return self

    def with_classifier(self, classifier: Any) -> Self:
        """A copy with the same positions and labels, and another classifier.

        Parameters
        ----------
        classifier : str or scikit-learn classifier
            As for `LatentSpace`.

        Returns
        -------
        LatentSpace
        """
        check_classifier(classifier)
        twin = replace(self, classifier=classifier)
        twin._fitted = replace(self._state, classifier=classifier)
        return twin

    @property
    def geometry(self) -> Space:
        """All the fitted numbers: `points`, `intercept`, `settings`, `fit` and more."""
        return self._state.space

    @property
    def ids(self) -> list[str]:
        """The ids of the fitted nodes."""
        return self.geometry.ids.to_pylist()

    @property
    def positions(self) -> Floats:
        """An array with a row for each node, in the order of `ids`."""
        return self.geometry.positions.astype(float)

    @property
    def labels(self) -> Labels | None:
        return self._state.labels

    def probabilities_at(self, positions: ArrayLike) -> Floats:
        """The chance of each class at any places, such as a grid to draw.

        Parameters
        ----------
        positions : array of shape (places, dims)
            The places.

        Returns
        -------
        array of shape (places, classes)
            In the order of `labels.classes`.
        """
        if self.labels is None:
            raise NodelabelError("This latent space has no labels. Give them to fit() or relabel().")
        assessed, fitted = self._state.assessed
        return assessed.probabilities(fitted.classifier.scores(np.atleast_2d(np.asarray(positions, float))))

    def regions_at(self, positions: Floats) -> Ints:
        """The class that a node at each place would be given.

        Parameters
        ----------
        positions : array of shape (places, dims)
            The places.

        Returns
        -------
        array of int
            Each class's number in `labels.classes`.
        """
        return self._class_names(self._state.assessed[1].classifier.scores(positions))[0]

    def expected_ties(self, sources: Iterable[object], targets: Iterable[object]) -> Floats:
        """For each pair of fitted nodes, the chance of a tie, or under the Poisson model its expected weight.

        Parameters
        ----------
        sources, targets : lists of ids
            The two ends of each pair.

        Returns
        -------
        array of float
        """
        space = self.geometry
        eta = space.linear_predictor(self._state.numbers_of(sources), self._state.numbers_of(targets))
        return space.unit * np.exp(eta) if space.settings.model == "poisson" else np.exp(-np.logaddexp(0, -eta))

    def embedding(self) -> Embedding:
        """The fitted nodes' positions, and their given or predicted labels.

        Returns
        -------
        Embedding
        """
        state, space = self._state, self.geometry
        dataset, nodes = state.dataset or state.nodes, np.arange(len(space.ids))
        columns = self._point_columns(space.ids, space.points)
        if state.labels is not None:
            given = state.labels.per_node(len(nodes))
            columns |= self._label_columns(state.assessed[1].scores(nodes), space.positions, given)
        result = self._result("fit", columns, dataset, nodes, self.positions, int(space.placed.sum()))
        if alone := len(nodes) - result.placed:
            result.overview.notes.append(f"Nodes without ties, left at the centre: {alone:,}.")
        return result

    def project(self, data: Source, **options: Unpack[ReadOptions]) -> Embedding:
        """Place, and classify, the nodes of `data` that have no position yet. No fitted position moves.

        Parameters
        ----------
        data : path or object
            The whole later network, or only the ties of the new nodes.
        **options
            The reading options.

        Returns
        -------
        Embedding
            A row for each new node.
        """
        dataset, known = self._match(data, options)
        space, network = self.geometry, dataset.network
        found = placement.project(space, network, known)
        positions = found.points[:, : space.settings.dims].astype(float)
        columns = self._point_columns(network.ids.take(found.nodes), found.points) | {"ties": found.ties}
        if self.labels is not None:
            scores = self._state.assessed[1].score_placed(network, known, found)
            columns |= self._label_columns(scores, positions, np.full(len(positions), -1))
        result = self._result("project", columns, dataset, found.nodes, positions, int(np.count_nonzero(found.ties)))
        if alone := len(found.nodes) - result.placed:
            result.overview.notes.append(f"New nodes with no path to the space, left at the centre: {alone:,}.")
        if not len(found.nodes):
            result.overview.notes.append("Every node already has a position. To see who has moved, use drift.")
        return result

    def drift(self, data: Source, **options: Unpack[ReadOptions]) -> Embedding:
        """Place each fitted node again from its later ties, and list the nodes by how far they moved.

        Parameters
        ----------
        data : path or object
            The later network.
        **options
            The reading options.

        Returns
        -------
        Embedding
            Its `gain` is how much better, in log-likelihood, the new place explains the ties than the old one.
        """
        dataset, known = self._match(data, options)
        space, dims = self.geometry, self.geometry.settings.dims
        if space.settings.model == "mds":
            raise InputError("Drift needs a likelihood, which plain MDS has not. Fit the binary or poisson model.")
        found = placement.place_again(space, dataset.network, known)
        if not len(found.nodes):
            raise InputError(f"{dataset.reading.name} has no tie between two nodes of the space, so none can move.")
        moved = np.linalg.norm(found.points[:, :dims] - space.positions[known[found.nodes]], axis=1).astype(float)
        order = np.argsort(-moved, kind="stable")
        nodes, points = found.nodes[order], found.points[order]
        ids, before, after = dataset.network.ids.take(nodes), space.positions[known[nodes]], points[:, :dims]
        columns = {"node": ids, "moved": moved[order].round(DECIMALS), "gain": found.gains[order].round(2)}
        columns["ties"] = found.ties[order]
        if self.labels is not None:
            fitted = self._state.assessed[1]
            for name, places in ("region_before", before), ("region_after", after):
                columns[name] = self._class_names(fitted.classifier.scores(places, fitted.informed[known[nodes]]))[1]
        columns |= self._point_columns(ids, points)
        columns |= {f"z{dim + 1}_before": before[:, dim].astype(float).round(DECIMALS) for dim in range(dims)}
        result = self._result("drift", columns, dataset, nodes, after.astype(float), len(nodes))
        return replace(result, drift=Drift(float(np.median(moved))))

    def save(self, path: Path) -> None:
        """Write the space, its labels and its aliases as one Parquet file, without pickling.

        Parameters
        ----------
        path : path
            A name that ends in .parquet.
        """
        state = self._state
        name = state.classifier if isinstance(state.classifier, str) else None
        storage.save(storage.Saved(state.space, state.labels, name, state.aliases), path)

    @classmethod
    def load(cls, path: Path, *, classifier: Any = None) -> Self:
        """Read a saved space.

        Parameters
        ----------
        path : path
            What `save` wrote.
        classifier : str or scikit-learn classifier, optional
            A classifier of your own is not stored. Pass it again, and it is trained again.

        Returns
        -------
        LatentSpace
        """
        saved = storage.load(user_path(path))
        classifier = saved.classifier if classifier is None else classifier
        if classifier is None and saved.labels is not None:
            raise InputError(f"{path} was saved with a classifier from Python. Pass it again, or choose svm or lda.")
        classifier = "svm" if classifier is None else classifier
        check_classifier(classifier)
        settings = saved.space.settings
        space = cls(settings.dims, settings.model, settings.effects, settings.optimiser, classifier, settings.seed)
        space._fitted = _Fitted(saved.space, saved.labels, classifier, saved.aliases)
        return space

    @property
    def _state(self) -> _Fitted:
        if self._fitted is None:
            raise NodelabelError("This latent space is not fitted yet. Call fit() or load() first.")
        return self._fitted

    def _match(self, data: Source, options: ReadOptions) -> tuple[Dataset, Ints]:
        """Read later data as the first was read, and find each of its nodes in the space."""
        state = self._state
        if not isinstance(data, Dataset | Network):
            if options.get("directed") is None:
                options["directed"] = state.space.directed
            if options.get("aliases") is None and state.aliases:
                options["aliases"] = pa.table({"alias": list(state.aliases), "node": list(state.aliases.values())})
        dataset = load(data, **options)
        known = find_nodes(state.nodes, dataset.network.ids)
        if not (known >= 0).any():
            raise InputError(
                f"No node of {dataset.reading.name} is in the latent space. It has ids such as "
                f"{examples(dataset.network.ids[:4].to_pylist())}, and the space has "
                f"{examples(state.space.ids[:4].to_pylist())}. Include the ties from new nodes to fitted ones."
            )
        return dataset, known

    def _result(
        self, task: Task, columns: dict[str, Any], dataset: Dataset, nodes: Ints, positions: Floats, placed: int
    ) -> Embedding:
        state, space, overview = self._state, self.geometry, Overview.of(dataset)
        overview.notes += state.notes
        if dataset.attributes:
            overview.notes.append("The attributes are not used: positions come from ties alone.")
        classification, warnings = None, space.warnings
        if state.labels is not None and task != "drift":
            trust, doubts = trust_without_rows(state.assessed[0])
            warnings = [*state.assessed[1].warnings, *doubts]
            name = state.classifier if isinstance(state.classifier, str) else type(state.classifier).__name__
            classification = Classification(name, len(state.labels), trust)
        return Embedding(
            table=pa.table(columns),
            overview=overview,
            task=task,
            placed=placed,
            space_nodes=int(space.placed.sum()),
            settings=space.settings,
            fit=space.fit,
            intercept=space.intercept,
            warnings=warnings,
            dims_chosen=state.dims_chosen,
            classification=classification,
            space=self,
            dataset=dataset,
            nodes=nodes,
            positions=positions,
        )

    def _point_columns(self, ids: pa.Array, points: Floats) -> dict[str, Any]:
        rounded = points.T.astype(float).round(DECIMALS)
        return {"node": ids, **dict(zip(self.geometry.column_names, rounded, strict=True))}

    def _class_names(self, scores: Scores, given: Ints | None = None) -> tuple[Ints, pa.Array]:
        labels = self._state.assessed[1].labels
        codes = scores.best(labels.counts)
        shown = np.where(scores.has_evidence, codes, -1)
        shown = shown if given is None else np.where(given >= 0, given, shown)
        return codes, pa.array(["", *labels.classes], pa.large_string()).take(shown + 1)

    def _label_columns(self, scores: Scores, positions: Floats, given: Ints) -> dict[str, Any]:
        assessed, fitted = self._state.assessed
        codes, names = self._class_names(scores, given)
        confidence = assessed.probabilities(scores)[np.arange(len(codes)), codes] * scores.has_evidence
        reasons = pc.if_else(scores.has_evidence, fitted.reasons_at(positions, codes), NO_EVIDENCE)
        return {
            "label": names,
            "confidence": pa.array(confidence.round(DECIMALS), mask=given >= 0),
            "reason": pc.if_else(given >= 0, "given", reasons),
        }


@dataclass(frozen=True, eq=False)
class _Fitted:
    space: Space
    labels: Labels | None
    classifier: Any
    aliases: dict[str, str]
    dataset: Dataset | None = None  # not kept on disk
    dims_chosen: bool = False
    notes: list[str] = field(default_factory=list)

    @cached_property
    def nodes(self) -> Dataset:
        """The fitted nodes without their edges, which is all that a loaded space knows of its network."""
        none = np.zeros(0, np.int32)
        network = Network.from_edges(self.space.ids, none, none)
        return Dataset(network, aliases=self.aliases, reading=Reading("the latent space", "latent space"))

    @cached_property
    def assessed(self) -> tuple[Assessed, LatentClassifier]:
        assert self.labels is not None
        predictor = InSpace(self.space, self.classifier)
        assessed = fit_and_assess(predictor, self.nodes, self.labels, self.space.settings.seed)
        assert isinstance(assessed.fitted, LatentClassifier)
        return assessed, assessed.fitted

    def numbers_of(self, ids: Iterable[object]) -> Ints:
        names = cells.as_ids(cells.as_text(column_of([ids] if isinstance(ids, str) else list(ids))))
        numbers = find_nodes(self.nodes, names)
        if (absent := (numbers < 0) | ~self.space.placed[numbers]).any():
            raise InputError(f"These nodes have no position: {examples(names.filter(absent).to_pylist())}.")
        return numbers

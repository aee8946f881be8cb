"""A network of entities that share documents, with their labels, and what each step of making it kept."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from nodelabel.core.errors import counted
from nodelabel.io.formats.folders import write_folder
from nodelabel.io.paths import user_path
from nodelabel.records.linking import Funnel, Linked
from nodelabel.records.tags import LOCATION, TOPIC
from nodelabel.records.thresholds import Settings
from nodelabel.results.result import FLATTENED, UNLISTED, Result

if TYPE_CHECKING:
    from nodelabel.dataset.options import Path

FEW_NODES = 100  # below this, methods cannot be told apart
CLASSES_SHOWN = 8


@dataclass
class Making:
    """How the network came about. `nouns` are what the summary calls documents and entities."""

    input: str
    nodes: int
    edges: int
    labelled: int
    classes: dict[str, int]
    other_labels: dict[str, int]
    funnel: Funnel = field(metadata=FLATTENED)
    nouns: tuple[str, str]
    settings: dict[str, Any]
    chosen: list[str]  # the settings that come from the corpus, and are not the paper's
    notes: list[str]


@dataclass(eq=False, repr=False)
class LabelledNetwork(Result):
    """`table` holds the edges. `predict` and `compare` take `edges` and `labels` as they are.

    `labels` and `locations` have each node's strongest topic and location, and `other_labels` the same for each
    further kind of tag. `topics` has a row for every significant topic of each node.

    Examples
    --------
    >>> import nodelabel as nl
    >>> made = nl.cooccur("authors.csv", "fields.csv")  # doctest: +SKIP
    >>> nl.predict(made.edges, made.labels)  # doctest: +SKIP
    """

    making: Making = field(metadata=FLATTENED)
    nodes: pa.Table = field(metadata=UNLISTED)
    labels: pa.Table = field(metadata=UNLISTED)
    topics: pa.Table = field(metadata=UNLISTED)
    locations: pa.Table = field(metadata=UNLISTED)
    other_labels: dict[str, pa.Table] = field(metadata=UNLISTED)
    associations: pa.Table = field(metadata=UNLISTED)
    links: pa.Table = field(metadata=UNLISTED)

    @property
    def edges(self) -> pa.Table:
        return self.table

    def files(self) -> dict[str, pa.Table]:
        names = "edges", "labels", "topics", "nodes", "locations", "associations"
        others = {f"labels-{kind}.csv": labels for kind, labels in self.other_labels.items()}
        return {f"{name}.csv": getattr(self, name) for name in names} | others

    def write(self, path: Path, *, overwrite: bool = False, keep: Collection[str] = ()) -> list[str]:
        """Write the tables into a folder. None is replaced until all are whole.

        Parameters
        ----------
        path : path
            The folder, which is made if need be.
        overwrite : bool, default False
            Also replace a file that an earlier call did not write, or that has changed since.
        keep : collection of str
            The names of files to leave as they are.

        Returns
        -------
        list of str
            Notes for the user.
        """
        files = {name: table for name, table in self.files().items() if name not in keep}
        return write_folder(user_path(path), files, overwrite=overwrite)

    def summary_lines(self) -> list[str]:
        making, funnel, settings = self.making, self.making.funnel, self.making.settings
        documents, entities = making.nouns
        significant, thinned, connected = (
            f"{counted(step.nodes, 'nodes')}, {counted(step.edges, 'edges')}" for step in funnel.steps
        )
        classes = [f"{label} {count:,}" for label, count in making.classes.items()]
        classes[CLASSES_SHOWN:] = ["..."] * (len(classes) > CLASSES_SHOWN)
        is_filtered = settings["target_degree"] is not None
        return [
            f"Read {making.input}: {counted(funnel.documents, documents)} with {counted(funnel.entities, entities)}.",
            f"  In at least {counted(settings['min_mentions'], documents)}: "
            f"{counted(funnel.frequent_entities, entities)}",
            f"  Together in at least {settings['min_cooccurrence']}: {counted(funnel.frequent_pairs, 'pairs')}",
            f"  Significant (chi-squared from {funnel.threshold:.4g}): {significant}",
            *[f"  After the degree filter (from {funnel.final_threshold:.4g}): {thinned}"] * is_filtered,
            *[f"  Largest component: {connected}"] * (not settings["all_components"]),
            f"  With a significant topic: {counted(making.labelled, 'nodes')}"
            + f" ({', '.join(classes)})" * bool(classes),
            *(
                f"  With a significant {kind}: {counted(count, 'nodes')}, in labels-{kind}.csv"
                for kind, count in making.other_labels.items()
            ),
            *making.notes,
        ]


def network_fields(linked: Linked, name: str, nouns: tuple[str, str], has_tags: bool) -> dict[str, Any]:
    """The fields of a `LabelledNetwork`."""
    others, settings = dict(linked.strongest), linked.settings
    labels, locations = others.pop(TOPIC), others.pop(LOCATION)
    notes = _notes(linked.funnel, settings, nouns[0])
    if has_tags and 2 * labels.num_rows < linked.nodes.num_rows:
        notes.append("Most nodes have no significant topic. Raise `label_p` or lower `min_tagged` to label more.")
    making = Making(
        input=name,
        nodes=linked.nodes.num_rows,
        edges=linked.edges.num_rows,
        labelled=labels.num_rows,
        classes=dict(Counter(sorted(labels["label"].to_pylist())).most_common()),
        other_labels={kind: table.num_rows for kind, table in others.items()},
        funnel=linked.funnel,
        nouns=nouns,
        settings=settings.as_json(),
        chosen=list(settings.chosen),
        notes=notes,
    )
    own = {"table": linked.edges, "making": making, "labels": labels, "locations": locations, "other_labels": others}
    return own | {name: getattr(linked, name) for name in ("nodes", "associations", "links", "topics")}


def _notes(funnel: Funnel, settings: Settings, documents: str) -> list[str]:
    notes = []
    if chosen := settings.chosen:
        values = ", ".join(f"`{name}={value}`" for name, value in chosen.items())
        notes.append(f"Chosen to suit these {documents}: {values}. For the paper's settings use `preset='paper'`.")
    if crowded := funnel.crowded_documents:
        notes.append(
            f"Left out {counted(crowded, documents)} with more than {settings.max_entities} names (`max_entities`)."
        )
    if settings.disjoint_labels:
        notes.append(f"Links and the counts above come from half of the {documents}, and labels from the other half.")
    if funnel.steps[-1].nodes < FEW_NODES and (remedy := _remedy(funnel, settings, documents)):
        notes.append(f"Little survived. {remedy}")
    return notes


def _remedy(funnel: Funnel, settings: Settings, documents: str) -> str | None:
    """Name the option of the step that lost the largest share, if any lost more than half."""
    significant, thinned, connected = funnel.steps
    frequent, pairs = funnel.frequent_entities, funnel.frequent_pairs
    steps = [  # (before, after, remedy); n pairs can join at most 2n entities
        (frequent, min(frequent, pairs * 2), "Lower `min_cooccurrence`." if settings.min_cooccurrence > 1 else None),
        (
            pairs,
            significant.edges,
            f"Raise `link_p`{', use `bonferroni=False`' * settings.bonferroni} or add {documents}.",
        ),
        (significant.nodes, thinned.nodes, "Raise `target_degree` (inf turns the filter off)."),
        (
            thinned.nodes,
            connected.nodes,
            "Lower `min_cooccurrence`, raise `target_degree` or use `all_components=True`.",
        ),
    ]
    if frequent < FEW_NODES and settings.min_mentions > 1:
        steps.insert(0, (funnel.entities, frequent, "Lower `min_mentions` and `min_cooccurrence`."))
    losses = [(after / before, remedy) for before, after, remedy in steps if remedy and 2 * after < before]
    return min(losses, key=lambda loss: loss[0])[1] if losses else None

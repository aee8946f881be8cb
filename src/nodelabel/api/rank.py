"""`rank`: the unlabelled nodes likeliest to be of one class, best first."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Unpack

import numpy as np
import pyarrow as pa

from nodelabel.api.leaks import leak_warnings, without_leaks
from nodelabel.api.predict import reasons_for
from nodelabel.api.result import Result, dataset_summary
from nodelabel.api.trust import unlike_the_rest, unusual_positives
from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.core.labels import Labels
from nodelabel.core.seeds import check_seed
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.labels import POSITIVE
from nodelabel.dataset.load import load_labelled
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.io.formats.frames import spell
from nodelabel.methods import registry
from nodelabel.methods.assessment import ENOUGH_HIDDEN, fit_and_assess
from nodelabel.methods.positives import FEWEST_TO_HIDE, positive_reasons, rank_from_positives
from nodelabel.methods.protocol import AssessesItself, HasWarnings, Predictor, WeighsEvidence
from nodelabel.report.page import Page
from nodelabel.study.design import target_code
from nodelabel.validation.lift import Curves, curves, lift

FEWEST_HIDDEN_OF_EACH = 5
ENOUGH_HIDDEN_POSITIVES = 50
MOST_EDGES_TO_HIDE_ALL = 1_000_000
SHORTEST_TOP = 10
SIGNIFICANCE = 0.05


@dataclass(eq=False, repr=False)
class Ranking(Result):
    """The table has rank, node, score and reason.

    With labelled negatives the score is the probability of the target. From positives alone it only orders the nodes.
    """

    dataset: Dataset
    labels: Labels
    nodes: Ints  # of the table's rows
    tested: tuple[Floats, Bools] | None  # scores of nodes while their labels were hidden, and which are targets

    @property
    def curves(self) -> Curves | None:
        """The lift and ROC curves on hidden labels; None with too few of them."""
        return curves(*self.tested) if self.tested else None

    @property
    def auc_prime(self) -> float | None:
        return self.summary["auc_prime"]

    @property
    def alc_prime_k(self) -> float | None:
        return self.summary["alc_prime_k"]

    def page(self) -> Page:
        from nodelabel.report.pages.ranking import ranking_page

        return ranking_page(self)

    def summary_lines(self) -> list[str]:
        summary = self.summary
        basis = "known positives alone" if summary["positives_only"] else f"of {summary['labelled']:,} labels"
        lines = [
            *super().summary_lines(),
            f"Ranked {summary['ranked']:,} nodes for {summary['target']} with {summary['method']}, from "
            f"{summary['positives']:,} {basis}.",
        ]
        if summary["auc_prime"] is not None:
            against = "unlabelled nodes" if summary["positives_only"] else "other labels"
            found, k = summary["found_in_top_k"], summary["k"]
            lines += [
                f"Tested on {summary['hidden_positives']:,} hidden positives among "
                f"{summary['hidden_labels'] - summary['hidden_positives']:,} {against} (0 is chance, 1 is perfect):",
                f"  AUC' = ALC': {_spoken(summary['lift']['all'])}",
                f"  ALC' of the top {k:,}: {_spoken(summary['lift']['top'])}",
                f"  The top {k:,} held {found:,.0f} positives, where chance gives {summary['chance_in_top_k']:,.1f}.",
            ]
        if mattered := [f"{name} ({share:.0%})" for name, share in summary["evidence"].items() if share >= 0.05]:
            lines.append(f"Evidence that mattered: {', '.join(mattered[:5])}.")
        return [*lines, *summary["warnings"]]


def rank(
    data: Source,
    labels: Source = None,
    *,
    target: object = None,
    top: int | None = None,
    method: str | Predictor = "auto",
    params: Mapping[str, Any] | None = None,
    seed: int = 0,
    **options: Unpack[ReadOptions],
) -> Ranking:
    """Order the unlabelled nodes by how likely each is to be of the class `target`, and keep the `top`.

    `labels` is as for `predict`, or just a list of known positives, which needs no `target`. The summary gives AUC′
    and ALC′ₖ on hidden labels, each with its standard error and significance.

    >>> edges = [("ann", "bob"), ("bob", "cat"), ("cat", "dan"), ("dan", "eve")]
    >>> rank(edges, {"ann": "spy", "eve": "clerk"}, target="spy", top=2, method="harmonic").table["node"].to_pylist()
    ['bob', 'cat']
    """
    if top is not None and top < 1:
        raise InputError(f"`top` is {top}. Give 1 or more.")
    check_seed(seed)
    predictor, name = registry.create(method, params), registry.name_of(method)
    dataset, given = load_labelled(data, labels, options, one_class_ok=True)
    known = _against_the_rest(given, target)
    screened = without_leaks(dataset, known, seed)
    dataset = screened.dataset
    positives, nodes = known.nodes[known.codes == 1], np.flatnonzero(known.per_node(dataset.network.size) < 0)
    positives_only = len(positives) == len(known)
    evidence: dict[str, float] = {}
    warnings: list[str] = []
    if positives_only:
        found = rank_from_positives(predictor, dataset, positives, np.random.default_rng(seed), blend=name == "auto")
        order = np.argsort(-found.scores[nodes], kind="stable")[:top]
        scores, tested = found.scores[nodes[order]], found.tested
        reasons = positive_reasons(dataset, positives, nodes[order])
        if tested:
            warnings = [*leak_warnings(dataset, known), *unusual_positives(dataset, known, nodes)]
    else:
        sample_is_thin = len(positives) / len(known) * ENOUGH_HIDDEN < ENOUGH_HIDDEN_POSITIVES
        hide_all = sample_is_thin and dataset.network.edge_count <= MOST_EDGES_TO_HIDE_ALL
        assessed = fit_and_assess(predictor, dataset, known, seed, hide_all=hide_all, keep_winner=False)
        fitted, estimate = assessed.fitted, assessed.estimate
        shares = fitted.scores(nodes)
        probabilities = assessed.probabilities(shares, nodes)
        order = np.lexsort((-shares.shares[:, 1], -probabilities[:, 1]))[:top]
        scores = probabilities[order, 1]
        tested = (estimate.probabilities[:, 1], estimate.hidden.codes == 1) if estimate else None
        winners = shares.best(known.counts)
        leaning = (scores > len(positives) / len(known)).astype(np.int64)  # a rare target seldom wins outright
        if not (isinstance(fitted, AssessesItself) or getattr(fitted, "argues_for_any_class", False)):
            leaning = winners[order]
        reasons = reasons_for(assessed, name, dataset, nodes[order], leaning, shares.has_evidence[order])
        evidence = fitted.importances() if isinstance(fitted, WeighsEvidence) else {}
        warnings = list(fitted.warnings) if isinstance(fitted, HasWarnings) else []
        warnings += dict.fromkeys([*leak_warnings(dataset, given), *leak_warnings(dataset, known)])
        if estimate:
            confidence = probabilities[np.arange(len(nodes)), winners] * shares.has_evidence
            warnings += unlike_the_rest(dataset, estimate, known, nodes, confidence, probabilities)
    if tested and min(tested[1].sum(), (~tested[1]).sum()) < FEWEST_HIDDEN_OF_EACH:
        tested = None

    trust = _lift_summary(tested, top / len(nodes) if top and top < len(nodes) else None, seed)
    if not len(nodes):
        warnings.append("Every node has a label, so there is nothing to rank.")
    if tested is None:
        needed = f"{FEWEST_TO_HIDE} known positives" if positives_only else "20 labels, 5 of them positive and 5 not"
        warnings.append(f"The ranking is untested: that takes at least {needed}.")
    elif min(part["p_value"] for part in trust["lift"].values()) > SIGNIFICANCE / 2:
        warnings.append("On hidden labels this ranking is not clearly better than chance.")
    elif trust["lift"]["top"]["p_value"] > SIGNIFICANCE:
        warnings.append(
            "On hidden labels the top of this ranking is not clearly better than chance, though the whole is."
        )
    summary = dataset_summary(dataset) | {
        "method": name,
        "seed": seed,
        "target": known.classes[1],
        "positives_only": positives_only,
        "labelled": len(known),
        "positives": len(positives),
        "ranked": len(nodes),
    }
    summary |= trust | {"evidence": evidence} | screened.summary
    summary["warnings"] = [*screened.warnings, *warnings]
    ids = dataset.network.ids.take(nodes[order])
    table = pa.table({"rank": np.arange(1, len(order) + 1), "node": ids, "score": scores.round(9), "reason": reasons})
    return Ranking(table, summary, dataset, known, nodes[order], tested)


def _against_the_rest(labels: Labels, target: object) -> Labels:
    """Code 1 is the target. A plain list of positives takes whatever name the user gives it."""
    classes = labels.classes
    if target is None and len(classes) > 1:
        raise InputError(
            f"The labels have several classes: {examples(classes, 10)}. Choose one with `target`, "
            "or if all the listed nodes are positives, use `label_column='none'`."
        )
    if target is None or classes == (POSITIVE,):
        code, name = 0, spell(target).strip() or classes[0]
    else:
        code = target_code(labels, target)
        name = classes[code]
    rest = classes[1 - code] if len(classes) == 2 else f"other than {name}"
    return Labels(labels.nodes, (labels.codes == code).astype(np.int64), (rest, name))


def _lift_summary(tested: tuple[Floats, Bools] | None, top_share: float | None, seed: int) -> dict[str, Any]:
    """k is the same share of the hidden nodes as the top is of the ranked ones, or else the number of positives."""
    if tested is None:
        return dict.fromkeys(("auc_prime", "alc_prime", "alc_prime_k", "k", "lift"))
    scores, positive = tested
    k = int(positive.sum()) if top_share is None else max(SHORTEST_TOP, round(top_share * len(scores)))
    whole, head, corners = lift(scores, positive, seed=seed), lift(scores, positive, k, seed=seed), curves(*tested)
    return {
        "auc_prime": whole.value,
        "alc_prime": whole.value,
        "alc_prime_k": head.value,
        "k": head.k,
        "lift": {"all": asdict(whole), "top": asdict(head)},
        "hidden_labels": len(scores),
        "hidden_positives": int(positive.sum()),
        "found_in_top_k": float(np.interp(head.k, corners.selected, corners.found)),
        "chance_in_top_k": float(head.k * positive.mean()),
    }


def _spoken(figures: Mapping[str, Any]) -> str:
    chance = "p < 0.001" if figures["p_value"] < 0.001 else f"p = {figures['p_value']:.2g}"
    return f"{figures['value']:.2f} (standard error {figures['standard_error']:.2f}, {chance})"

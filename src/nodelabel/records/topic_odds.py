"""How strongly each entity goes with each tag: the scaled log odds ratio (Ali et al., 4.3)."""

import math

import narwhals as nw

from nodelabel.records.cooccurrence import normal_bound
from nodelabel.records.counts import Counts
from nodelabel.records.protocol import Frame


def significant_tags(counts: Counts, p: float) -> Frame:
    """The (entity, tag) rows whose `score`, the `log_odds` over the half-width of its interval, is at least 1.

    Adding one to each cell makes a rare tag look tied to anyone, so the two must also meet more often than expected.
    """
    entity, tag, joint = (nw.col(name).cast(nw.Float64) for name in ("documents", "tagged", "joint"))
    total = float(counts.documents)
    both, only_entity, only_tag, neither = (
        joint + 1,
        entity - joint + 1,
        tag - joint + 1,
        total - entity - tag + joint + 1,
    )
    log_odds = (both * neither / (only_entity * only_tag)).log(math.e)
    error = (1 / both + 1 / only_entity + 1 / only_tag + 1 / neither).sqrt()
    rows = counts.entity_tags.join(counts.entities, "entity").join(counts.tags, "tag")
    scored = rows.filter(joint * total > entity * tag).select(
        "entity", "tag", "joint", log_odds=log_odds, score=log_odds / (error * normal_bound(p))
    )
    return scored.filter(nw.col("score") >= 1)

"""`cooccur` at the size of Ali et al.'s system, beside the same statistics in pandas and SciPy."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from benchmarks.harness import NODELABEL, Row, cached_input, time_process

ARTICLES, MENTIONS, PEOPLE = 5_000_000, 40_000_000, 50_000
CIRCLE, TOPICS = 100, 10

PEER = """
import sys
import numpy as np, pandas as pd, scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from scipy.stats import chi2, norm

read = pd.read_parquet if sys.argv[1].endswith("parquet") else lambda path: pd.read_csv(path, engine="pyarrow")
mentions, tags = read(sys.argv[1]), read(sys.argv[2])
document, documents = pd.factorize(pd.concat([mentions.article, tags.article]))
person, people = pd.factorize(mentions.name)
tag, topics = pd.factorize(tags.topic)
n, rows = len(documents), len(mentions)
del mentions, tags
def incidence(row, column):
    places = row.astype(np.int32), column.astype(np.int32)
    matrix = sp.csr_array((np.ones(len(row), np.int32), places), (n, column.max() + 1))
    matrix.data[:] = 1
    return matrix
x, t = incidence(document[:rows], person), incidence(document[rows:], tag)
del document, person
count, xt = x.sum(axis=0).astype(float), x.T.tocsr()
joint = xt @ x
joint.data[joint.data < 5] = 0
joint.eliminate_zeros()
joint = sp.triu(joint, 1).tocoo()
a, b, excess = count[joint.row], count[joint.col], joint.data * float(n) - count[joint.row] * count[joint.col]
strength, m = n * excess**2 / ((a * (n - a)) * (b * (n - b))), (count >= 5).sum()
keep = (excess > 0) & (strength >= chi2.isf(0.01 / (m * (m - 1) / 2), 1))
order = np.argsort(-strength[keep])
source, target, strength = joint.row[keep][order], joint.col[keep][order], strength[keep][order]
ends = pd.Series(np.column_stack([source, target]).ravel())
mean = np.log1p(1 / (ends.groupby(ends).cumcount().to_numpy() + 1)).cumsum()[1::2] / ends.nunique()
keep = strength > np.append(strength, 0)[np.searchsorted(mean, 1.4, side="right")]
component = connected_components(sp.coo_array((strength[keep], (source[keep], target[keep])), (len(people),) * 2))[1]
keep &= component[source] == np.bincount(component).argmax()
edges = {"source": people[source[keep]], "target": people[target[keep]], "weight": np.log(strength[keep])}
pd.DataFrame(edges).to_csv(sys.argv[3] + "/edges.csv", index=False)
both, e, p = (xt @ t).toarray(), count[:, None], t.sum(axis=0)[None]
a, b, c, d = both + 1, e - both + 1, p - both + 1, n - e - p + both + 1
score = np.log(a * d / (b * c)) / (norm.isf(0.0005) * np.sqrt(1 / a + 1 / b + 1 / c + 1 / d))
score[(both < 3) | (both * float(n) <= e * p)] = 0
keep = (score.max(axis=1) >= 1) & (component == np.bincount(component).argmax())
labels = {"node": people[keep], "label": topics[score.argmax(axis=1)[keep]]}
pd.DataFrame(labels).to_csv(sys.argv[3] + "/labels.csv", index=False)
"""


def simulate(articles: int, mentions: int, people: int) -> tuple[pa.Table, pa.Table]:
    """Each article is about a circle of people, and names outsiders a third of the time. Fame is heavy-tailed."""
    rng = np.random.default_rng(0)
    centre = rng.integers(people, size=articles, dtype=np.int32)
    length = rng.gamma(2, size=articles)
    article = np.repeat(np.arange(articles, dtype=np.int32), rng.multinomial(mentions, length / length.sum()))
    person = (centre[article] + rng.laplace(0, CIRCLE / 10, mentions).astype(np.int32)) % people
    outside = rng.random(mentions) < 1 / 3
    person[outside] = rng.permutation(people)[(people * rng.random(outside.sum()) ** 3).astype(np.int32)]
    ids = pc.binary_join_element_wise("a", pa.array(np.arange(articles)).cast("string"), "")
    names = pa.array([f"Person {number}" for number in range(people)])
    topics = pa.array([f"topic {number}" for number in range(TOPICS)]).take(centre // CIRCLE % TOPICS)
    return pa.table({"article": ids.take(article), "name": names.take(person)}), pa.table(
        {"article": ids, "topic": topics}
    )


def _rows(path: Path, columns: list[str]) -> set[frozenset[str]]:
    return {frozenset(row.values()) for row in csv.read_csv(path).select(columns).to_pylist()}


def run(scale: float) -> Iterator[Row]:
    sizes = [int(size * scale) for size in (ARTICLES, MENTIONS, PEOPLE)]
    for suffix, write in [("parquet", parquet.write_table), ("csv", csv.write_csv)]:
        mentions, tags = (
            cached_input(f"cooccur-{name}-{sizes[1]}.{suffix}", lambda path, w=write, i=i: w(simulate(*sizes)[i], path))
            for i, name in enumerate(["mentions", "tags"])
        )
        with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
            command = [NODELABEL, "cooccur", mentions, "--tags", tags, "--out", ours]
            timing = time_process(*command, repeats=2)  # the first run may compile
            peer = time_process(sys.executable, "-c", PEER, mentions, tags, theirs)
            same = all(
                _rows(Path(ours, name), columns) == _rows(Path(theirs, name), columns)
                for name, columns in [("edges.csv", ["source", "target"]), ("labels.csv", ["node", "label"])]
            )
            job = "cooccur, {:,} articles, {:,} mentions, {:,} people, ".format(*sizes) + suffix
            yield Row(job, timing, "pandas and SciPy", peer, "the same edges and labels" if same else "RESULTS DIFFER")

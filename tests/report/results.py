"""One small result of each kind. Every id and class holds markup."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pyarrow as pa

import nodelabel as nl
from nodelabel import simulate
from nodelabel.dataset.dataset import Dataset
from tests.kinds_of_target import customers, timed, untimed

MARKUP = "</script><b id=intruder>\"'&amp;$_^$"


def marked_up(table):
    return pa.table({name: [MARKUP + text for text in table[name].to_pylist()] for name in table.column_names})


@cache
def data():
    made = simulate.network(150, 700, [0.5, 0.3, 0.2], homophily=0.85)
    return marked_up(made.table), marked_up(made.known(0.5))


def _later(drift):
    edges, labels = data()
    space = nl.embed(edges.slice(0, 350), labels, dims=2, classifier="lda").space
    return nl.embed(edges, space=space, drift=drift)


def _explanation(kind):
    return result(kind).explain(result(kind).table["node"][0].as_py())


def _with_marked_ids(dataset, labels):
    ids = pa.array([MARKUP + node for node in dataset.network.ids.to_pylist()], pa.large_string())
    return replace(dataset, network=replace(dataset.network, ids=ids)), labels


def _from_one_community():
    made = simulate.network(400, 1600, 4, homophily=0.97)
    labels = made.truth[made.truth.codes == 0]
    labels = replace(labels, codes=np.arange(len(labels)) % 2, classes=("left", "right"))[10:]
    return nl.predict(*_with_marked_ids(Dataset(made.network), labels), method="harmonic", coverage=0.9)


def _saved(kind):
    """Applied to a network whose nodes have far fewer contacts."""
    dataset, labels = untimed(kind)
    sparser = replace(dataset, network=simulate.network(300, 700, 4, homophily=0.85).network)
    return nl.fit(dataset, labels).predict(*_with_marked_ids(sparser, labels))


TARGETS = {
    "sets": lambda: _with_marked_ids(*untimed("sets", prefix=MARKUP)),
    "numbers": lambda: _with_marked_ids(*untimed("numbers")),
    "kinds": lambda: _with_marked_ids(*customers()),
    **{f"timed-{kind}": partial(timed, kind, prefix=MARKUP) for kind in ("classes", "numbers")},
    "timed-sets": lambda: _with_marked_ids(*timed("sets")),
}


def _of_target(name):
    method = "auto" if name.startswith("timed") else "harmonic"
    return {
        name: lambda: nl.predict(*TARGETS[name](), method=method),
        f"{name}-audit": lambda: result(name).audit(),
        f"{name}-suggest": lambda: result(name).suggest(20),
        f"{name}-explain": lambda: _explanation(name),
    }


KINDS = {
    "predict": lambda: nl.predict(*data(), method="harmonic"),
    "rank": lambda: nl.rank(*data(), target=MARKUP + "C", method="harmonic"),
    "compare": lambda: nl.compare(*data(), methods={MARKUP: "vote", "harmonic": "harmonic"}, repeats=3),
    "compare-target": lambda: nl.compare(*data(), methods="vote,harmonic", target=MARKUP + "C", repeats=3),
    "compare-one-vs-rest": lambda: nl.compare(*data(), methods="vote,harmonic", one_vs_rest=True, repeats=2),
    "describe": lambda: nl.describe(*data()),
    "describe-unlabelled": lambda: nl.describe(data()[0]),
    "embed": lambda: nl.embed(*data(), dims=3, classifier="lda"),
    "project": lambda: _later(drift=False),
    "drift": lambda: _later(drift=True),
    "explain": lambda: _explanation("predict"),
    "audit": lambda: result("predict").audit(),
    "suggest": lambda: result("predict").suggest(20),
    **{kind: make for name in TARGETS for kind, make in _of_target(name).items()},
    "unsupported": _from_one_community,
    "saved": lambda: _saved("numbers"),
    "kinds-rank": lambda: nl.rank(*TARGETS["kinds"](), target="fraud", method="harmonic", top=60),
    "kinds-describe": lambda: nl.describe(*TARGETS["kinds"]()),
    "timed-rank": lambda: nl.rank(*TARGETS["timed-classes"](), target=MARKUP + "late"),
    "compare-sets": lambda: nl.compare(*TARGETS["sets"](), methods={MARKUP: "vote", "harmonic": "harmonic"}, repeats=2),
    "compare-numbers": lambda: nl.compare(*TARGETS["numbers"](), methods={MARKUP: "vote"}, repeats=2),
    "compare-timed": lambda: nl.compare(*TARGETS["timed-numbers"](), methods={MARKUP: "auto"}, repeats=2),
}


@cache
def result(kind):
    return KINDS[kind]()


def write_study(folder):
    from nodelabel.io.formats.output import write_table

    for name, table in zip(("edges.csv", "labels.csv"), data(), strict=True):
        write_table(table, folder / name)
    plan = 'methods = "vote,harmonic"\nrepeats = 2\ntrain_shares = [0.3, 0.6]\n'
    (folder / "study.toml").write_text(f'{plan}[[network]]\ndata = "edges.csv"\nlabels = "labels.csv"\n')
    return folder / "study.toml"

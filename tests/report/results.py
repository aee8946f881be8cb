"""One small result of each kind. Every id and class holds markup."""

from functools import cache

import pyarrow as pa

import nodelabel as nl
from nodelabel import simulate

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


def _explanation():
    prediction = result("predict")
    return prediction.explain(prediction.table["node"][0].as_py())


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
    "explain": _explanation,
    "audit": lambda: result("predict").audit(),
    "suggest": lambda: result("predict").suggest(20),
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

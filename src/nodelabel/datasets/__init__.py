"""Real networks of people in the news, as `nodelabel news network` inferred them. They hold no article text."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from nodelabel.core.errors import InputError, examples

if TYPE_CHECKING:
    from os import PathLike

    import pyarrow as pa

__all__ = ["NAMES", "PackagedNetwork", "load"]

FOLDER = Path(__file__).with_name("data")
TABLES = ("edges", "labels", "topics")
_CREDITS = {
    "bbc": "2,225 BBC News articles of 2004-05, in the BBC's five sections, collected by D. Greene and P. Cunningham "
    "(ICML 2006)",
    "allsides": "8,570 US articles of 2019-20, with the topics of allsides.com, collected by R. Baly, G. Da San "
    "Martino, J. Glass and P. Nakov (EMNLP 2020)",
}
NAMES = tuple(_CREDITS)


@dataclass(frozen=True, eq=False)
class PackagedNetwork:
    """`edges` and `labels` go to `predict` as they are. `topics` has a row for each significant topic of a node."""

    edges: pa.Table
    labels: pa.Table
    topics: pa.Table
    credit: str

    def write(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write edges.csv, labels.csv and topics.csv.

        Parameters
        ----------
        folder : path
            It is made if need be.
        overwrite : bool, default False
            Also replace files that nodelabel did not write.
        """
        from nodelabel.io.formats.folders import write_folder
        from nodelabel.io.paths import user_path

        write_folder(user_path(folder), {f"{name}.csv": getattr(self, name) for name in TABLES}, overwrite=overwrite)


def load(name: str) -> PackagedNetwork:
    """A network of people who appear in the news together, with model-labelled topics.

    Parameters
    ----------
    name : {"bbc", "allsides"}
        "bbc" has sport, entertainment, politics, business and tech. "allsides" has five topics of US politics as its
        `labels`, and all that the corpus has as its `topics`.

    Returns
    -------
    PackagedNetwork
        Arrow tables `edges`, `labels` and `topics`, the `credit` for the articles, and `write(folder)`.

    Examples
    --------
    >>> bbc = load("bbc")
    >>> {"node": "Tony Blair", "label": "politics"} in bbc.labels.to_pylist()
    True
    """
    from pyarrow import csv

    if name not in NAMES:
        raise InputError(f"There is no packaged network {name!r}. Choose from {examples(NAMES)}.")
    edges, labels, topics = (csv.read_csv(FOLDER / name / f"{table}.csv") for table in TABLES)
    credit = f"Inferred from {_CREDITS[name]}. Names and topics are model-labelled."
    return PackagedNetwork(edges, labels, topics, credit)

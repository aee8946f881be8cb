"""Infer a packaged network again: `python -m nodelabel.datasets.rebuild NAME ARTICLES`."""

from pathlib import Path

import click
import pyarrow.compute as pc

from nodelabel.api import news
from nodelabel.datasets import FOLDER, NAMES
from nodelabel.io.formats.output import write_table

LABELLING_TOPICS = {"allsides": ["elections", "coronavirus", "impeachment", "race_and_racism", "supreme_court"]}


@click.command()
@click.argument("name", type=click.Choice(NAMES))
@click.argument("articles")
@click.option("--store", metavar="FILE", help="Keeps what the name model has read (NAME.db).")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="The folder (the package's own).")
def rebuild(name: str, articles: str, store: str | None, out: Path | None) -> None:
    """Run `news add` and `news network` at their defaults. ARTICLES is the corpus, with title, text and tags."""
    store, out = store or f"{name}.db", out or FOLDER / name
    news.add(articles, store)
    network = news.network(store)
    labels = news.network(store, topics=LABELLING_TOPICS[name]).labels if name in LABELLING_TOPICS else network.labels
    edges = network.edges.set_column(2, "weight", pc.round(network.edges["weight"], 3))
    out.mkdir(parents=True, exist_ok=True)
    for file, table in {"edges.csv": edges, "labels.csv": labels, "topics.csv": network.topics}.items():
        write_table(table, out / file)
    click.echo(f"Wrote {network.nodes.num_rows:,} people and {edges.num_rows:,} edges to {out}.")


if __name__ == "__main__":
    rebuild()

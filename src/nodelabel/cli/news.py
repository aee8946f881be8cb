"""nodelabel news"""

from typing import Any

import click

from nodelabel.cli import options
from nodelabel.cli.cooccur import FILES, deliver_folder, given, out_folder, statistics, thresholds
from nodelabel.cli.output import print_summary
from nodelabel.io.paths import user_path

_store = click.option("--store", default="news.db", metavar="FILE", help="The store of articles (news.db).")
_names = options.combine(
    click.option("--aliases", metavar="FILE", help="Overrides the matching of names: review.csv, or alias and name."),
    click.option(
        "--model", metavar="NAME|DIR", help="The name model, on the hub or in a folder (dslim/distilbert-NER)."
    ),
)


@click.group("news")
def command() -> None:
    """From news feeds to a labelled network of people.

    Needs the news extra: pip install 'nodelabel[news]'
    """


@command.command()
@click.argument("feeds")
@_store
@click.option("--every", metavar="TIME", help="Go on, with a round at this interval, such as 30m.")
@click.option("--rounds", type=click.IntRange(1), metavar="N", help="With --every, stop after N rounds.")
@click.option(
    "--full-text/--no-full-text", default=True, help="Fetch each article's page (yes), or keep the feed's text."
)
@click.option("--timeout", metavar="TIME", help="The longest that a request may take (30s).")
@click.option("--time-limit", metavar="TIME", help="The longest that a round may take (20m); the rest waits.")
@click.option("--delay", metavar="TIME", help="The least time between requests to a host (0.5s; 0 if it is private).")
@click.option("--contact", metavar="ADDRESS", help="Tell publishers whom to write to, in the User-Agent.")
@options.as_json
def crawl(feeds: str, as_json: bool, **settings: Any) -> None:
    """Fetch feeds and their articles into the store.

    FEEDS is OPML, or a table with the columns url, tags and location. RSS, Atom and JSON Feed are read.
    """
    from nodelabel.api import news

    news.crawl(feeds, on_round=lambda result: print_summary(result, as_json), **given(settings))


@command.command()
@click.argument("articles")
@_store
@click.option("--text-column", metavar="NAME", help="The column of texts.")
@click.option("--title-column", metavar="NAME", help="The column of titles.")
@click.option("--time-column", metavar="NAME", help="The column of dates.")
@click.option("--tag-column", metavar="NAME", help="The column of topics.")
@click.option("--tag-kind", metavar="NAME", help="The kind of label in that column: topic, or a name of your own.")
@click.option("--outlet-column", metavar="NAME", help="The column of outlets.")
@click.option("--location-column", metavar="NAME", help="The column of locations.")
@click.option("--day-first/--month-first", default=None, help="How to read dates such as 01/02/2024.")
@click.option("--encoding", metavar="NAME", help="The encoding of ARTICLES, if it is not UTF-8.")
@options.as_json
def add(articles: str, as_json: bool, **settings: Any) -> None:
    """Put a table of articles into the store.

    ARTICLES is JSONL, CSV, Parquet or a workbook, with the column text and any of title, url, date, outlet, tags and
    location. Adding them again with another --tag-column gives a second kind of label.
    """
    from nodelabel.api import news

    print_summary(news.add(articles, **given(settings)), as_json)


@command.command()
@_store
@out_folder
@click.option("--since", metavar="DATE", help="Use articles from this time on.")
@click.option("--until", metavar="DATE", help="Use articles up to this time.")
@statistics
@_names
@options.as_json
def network(out: str, overwrite: bool, as_json: bool, **settings: Any) -> None:
    """Link the people who appear together, and label them by topic.

    DIR gets edges.csv and labels.csv, which predict and compare take as they are, with topics.csv, nodes.csv,
    locations.csv, associations.csv, mentions.csv, merges.csv and review.csv. Check who is who in review.csv, and give
    it to --aliases. Here a document is a story, and an entity a person.
    """
    from nodelabel.api import news

    inputs = [settings["store"], settings["aliases"]]
    files, review = [*FILES, "mentions.csv", "merges.csv", "review.csv"], user_path(out) / "review.csv"
    is_edited_in_place = settings["aliases"] and user_path(settings["aliases"]).resolve() == review.resolve()
    keep = [review.name] if is_edited_in_place else []
    deliver_folder(lambda: news.network(**given(settings)), inputs, out, files, as_json, overwrite, keep)


@command.command()
@click.argument("name", nargs=-1, required=True)
@_store
@thresholds
@_names
@options.as_json
def who(name: tuple[str, ...], as_json: bool, **settings: Any) -> None:
    """Show a person's aliases, topics, links and articles."""
    from nodelabel.api import news

    print_summary(news.who(" ".join(name), **given(settings)), as_json, err=False)

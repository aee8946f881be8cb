"""`nodelabel network`."""

from typing import Any

import click

from nodelabel.cli import options
from nodelabel.cli.output import deliver


@click.command("network")
@click.argument("data")
@click.option("--binary/--weighted", help="Give every edge the weight 1, rather than its number of messages.")
@options.out
@options.as_json
@options.reading
@options.engine
def command(data: str, out: str | None, as_json: bool, **choices: Any) -> None:
    """Infer who talks to whom from a log or mailbox.

    DATA is a table with a sender, a recipient and a time, or mail: an mbox, a Maildir, or a folder or archive of
    messages. The result is an edge table: source, target, weight.
    """
    from nodelabel.api.network import network

    deliver(lambda: network(data, **choices), inputs=[data, choices["aliases"]], out=out, as_json=as_json)

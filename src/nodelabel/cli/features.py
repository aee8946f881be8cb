"""`nodelabel features`."""

from typing import Any

import click

from nodelabel.cli import options
from nodelabel.cli.output import deliver


@click.command("features")
@click.argument("data")
@options.out
@options.as_json
@options.reading
@options.engine
def command(data: str, out: str | None, as_json: bool, **reading: Any) -> None:
    """Describe how each node of a log or mailbox talks.

    DATA is a table with a sender, a recipient and a time, or mail: an mbox, a Maildir, or a folder or archive of
    messages. Each node gets one row of features: volumes, degrees, timing, replies, copies and amounts.
    """
    from nodelabel.api.features import features

    deliver(lambda: features(data, **reading), inputs=[data, reading["aliases"]], out=out, as_json=as_json)

"""`features` at the size of Chipman's second data set and at ten times that, and reading mail."""

import sys
import tempfile
from collections.abc import Iterator
from email.utils import formatdate
from pathlib import Path

import numpy as np
import pandas as pd
from pyarrow import csv

import nodelabel as nl
from benchmarks.harness import NODELABEL, Row, cached_input, time_process
from benchmarks.peers import pandas_features

NODES, RECORDS = 21_533, 2_400_000
MESSAGES = 100_000
BODY = "A line of the body, about as long as lines in mail tend to be.\n" * 40

MAILBOX_PEER = """
import collections, email.parser, email.utils, mailbox, sys
edges, parse = collections.Counter(), email.parser.BytesHeaderParser().parse
for message in mailbox.mbox(sys.argv[1], factory=parse):
    sender = email.utils.parseaddr(message["from"])[1].lower()
    email.utils.parsedate_to_datetime(message["date"])
    for _, address in email.utils.getaddresses(message.get_all("to", []) + message.get_all("cc", [])):
        edges[sender, address.lower()] += 1
print("\\n".join(f"{source},{target},{count}" for (source, target), count in edges.items()))
"""


def run(scale: float) -> Iterator[Row]:
    nodes, records = max(50, int(NODES * scale)), int(RECORDS * scale)
    script = sys.executable, pandas_features.__file__
    with tempfile.TemporaryDirectory() as folder:
        ours_out, their_out = Path(folder, "ours.csv"), Path(folder, "theirs.csv")
        for size, repeats in ((0.02, 2), (1, 3), (10, 1)):
            log = log_file(max(50, int(nodes * size)), int(records * size))
            job = f"`features`, {int(records * size):,} records"
            ours = time_process(NODELABEL, "features", log, "--out", ours_out, repeats=repeats)
            theirs = time_process(*script, log, their_out, "tuned", repeats=repeats)
            yield Row(job, ours, "pandas, tuned", theirs, _agreement(ours_out, their_out))
            if size == 1:
                theirs = time_process(*script, log, their_out, "plain", repeats=2)
                yield Row(job, ours, "pandas, as usually written", theirs, _agreement(ours_out, their_out))

        messages = int(MESSAGES * scale)
        mbox = cached_input(f"mail-{messages}.mbox", lambda path: _write_mbox(path, messages))
        ours = time_process(NODELABEL, "network", mbox, "--out", ours_out, repeats=2)
        theirs = time_process(sys.executable, "-c", MAILBOX_PEER, mbox)
        yield Row(f"`network`, an mbox of {messages:,} messages", ours, "`mailbox` and `email`", theirs)


def log_file(nodes: int, records: int) -> Path:
    def write(path: Path) -> None:
        log = nl.simulate.log(nodes, records)
        with csv.CSVWriter(path, log.rows(0, 1).schema, write_options=csv.WriteOptions(quoting_style="none")) as writer:
            for start in range(0, records, 1 << 20):
                writer.write(log.rows(start, start + (1 << 20)))

    return cached_input(f"log-{nodes}-{records}.csv", write)


def _agreement(ours: Path, theirs: Path) -> str:
    """A peer that computed something else would be no yardstick."""
    one, other = (pd.read_csv(path, index_col="node").sort_index() for path in (ours, theirs))
    share = np.isclose(one, other[one.columns], rtol=1e-4, equal_nan=True).mean()
    if share < 0.999:
        raise RuntimeError(f"only {share:.1%} of the features agree with those of pandas")
    return f"the same {one.shape[1]} features"


def _write_mbox(path: Path, messages: int) -> None:
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        for number, people in enumerate(rng.zipf(1.3, (messages, 4)) % 5000):
            sender, to, *copied = (f'"Person, No {person}" <p{person}@example.org>' for person in people)
            file.write(
                f"From MAILER-DAEMON Mon Jan  1 00:00:00 2024\nReceived: from a.example.org\n\tby b.example.org\n"
                f"From: {sender}\nTo: {to}\nCc: {', '.join(copied[: number % 3])}\nSubject: Number {number}\n"
                f"Date: {formatdate(1_704_067_200 + 300 * number)}\nMessage-ID: <{number}@example.org>\n\n{BODY}\n"
            )

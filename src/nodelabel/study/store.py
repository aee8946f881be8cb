"""A study's finished trials, in SQLite, so that an interrupted study goes on where it stopped."""

from __future__ import annotations

import json
import sqlite3
import threading
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from nodelabel.core.errors import InputError
from nodelabel.study.trials import Job, Trial

VERSION = 1
APPLICATION_ID = 0x4E4C5354  # "NLST"
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS trials (
    fingerprint TEXT, task TEXT, repeat INTEGER, setting TEXT, method TEXT, measures TEXT, notes TEXT, losses BLOB,
    PRIMARY KEY (fingerprint, task, repeat)
);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""


@contextmanager
def open_store(path: Path) -> Iterator[sqlite3.Connection]:
    """Each statement commits by itself, so a killed process loses only the trials that were running."""
    advice = "Name another file with `results` in the study."
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)) as connection:
            owner, version, tables = (
                connection.execute(query).fetchone()[0]
                for query in ("PRAGMA application_id", "PRAGMA user_version", "SELECT count(*) FROM sqlite_master")
            )
            if owner != APPLICATION_ID and (owner or tables):
                raise InputError(f"{path} is a database, but not of a study's results. {advice}")
            if version > VERSION:
                raise InputError(f"{path} has format {version}, and this nodelabel reads up to {VERSION}. Upgrade it.")
            connection.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {_SCHEMA}")
            yield connection
    except sqlite3.Error as error:
        raise InputError(f"{path} cannot hold the study's results: {error}. {advice}") from None


@dataclass(eq=False)
class StoredTrials:
    """The trials of one setting. Those of a method without a fingerprint are not kept."""

    connection: sqlite3.Connection
    setting: str
    fingerprints: Mapping[str, str | None]
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def recall(self, job: Job) -> Trial | None:
        query = "SELECT measures, notes, losses FROM trials WHERE fingerprint = ? AND task = ? AND repeat = ?"
        found = self.connection.execute(query, (self.fingerprints[job.method], job.task, job.repeat)).fetchone()
        if found is None:
            return None
        try:
            measures = {name: np.nan if value is None else value for name, value in json.loads(found[0]).items()}
            counts_mistakes = "error" in measures and "alc_prime_k" not in measures
            losses = np.frombuffer(zlib.decompress(found[2]), "?" if counts_mistakes else "<f4")
            return Trial(measures, losses, json.loads(found[1]))
        except (ValueError, zlib.error):  # a damaged row is run again
            return None

    def remember(self, job: Job, trial: Trial) -> None:
        if fingerprint := self.fingerprints[job.method]:
            measures = json.dumps({name: None if np.isnan(value) else value for name, value in trial.measures.items()})
            losses = zlib.compress(trial.losses.astype(trial.losses.dtype.newbyteorder("<")).tobytes(), 1)
            row = fingerprint, job.task, job.repeat, self.setting, job.method, measures, json.dumps(trial.notes), losses
            with self._lock:
                self.connection.execute("INSERT OR REPLACE INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

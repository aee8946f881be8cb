"""Tables that become logs only once they are rewritten: posts in threads, and exports of mail."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pyarrow as pa

from nodelabel.io.columns.log_columns import time_column
from nodelabel.io.columns.mail_exports import export_as_log, export_ends
from nodelabel.io.columns.threads import replies_as_log, thread_columns
from nodelabel.io.table import Table

NO_TIME = "(no time)"


def holds_conversations(table: Table, options: Mapping[str, Any]) -> bool:
    return bool(export_ends(table, options) or thread_columns(table, options))


def as_plain_log(table: Table, options: Mapping[str, Any]) -> tuple[Table, Mapping[str, Any]]:
    """With a sender, recipients and a time in each row. Other tables come back as they are."""
    if ends := export_ends(table, options):
        table, options = export_as_log(table, ends, options)
    elif columns := thread_columns(table, options):
        table, options = replies_as_log(table, columns, options)
    else:
        return table, options
    if time_column(table, options):
        return table, options
    undated = replace(table, arrow=table.arrow.append_column(NO_TIME, pa.repeat("", len(table))))
    return undated, {**options, "time_column": NO_TIME}

"""Which columns of numbers are quantities, and no keys, codes or times."""

import re

from nodelabel.io.columns.names import TIME_NAMES, says_time
from nodelabel.io.columns.sample import Sample, holds_dates, spread_cells
from nodelabel.io.table import ENDS_IN_ID, Table, name_key

_KEYS = re.compile(r"(row|line)?(key|index|no|nr|number|)|unnamed\d*|ref|reference|year|month|day|hour|label")
_TEXTS = re.compile(
    r".*(memo|notes?|comment|remarks?|description|reference|(post|postal|zip)code|zip|phone(number)?)|"
    r"(s|d|src|dst|source|dest|destination)?port|id(orig|resp)p|nonce|block(no|number)|transactionindex"
)
_SEVERAL_NUMBERS = re.compile(r"\d[.,](\d|\d{4,})[.,]|\.\d\d[.,]|\.\d+,.*\.|\.\d+\.\d\d?$")


def holds_amounts(sample: Sample, column: str) -> bool:
    table, key = sample.table, name_key(column)
    if ENDS_IN_ID.search(column) or _KEYS.fullmatch(key) or column == "1" or key in TIME_NAMES or _TEXTS.fullmatch(key):
        return False
    if not table.is_numeric(column) or holds_dates(table, column):
        return False
    return not (says_time(column) and sample[column].may_be_epoch) and not _are_several_numbers(table, column)


def _are_several_numbers(table: Table, column: str) -> bool:
    """Such as 10.0.0.1 or 0.5,1.25,3, where the marks cannot be those of thousands."""
    shown = spread_cells(table, column)
    return 2 * sum(bool(_SEVERAL_NUMBERS.search(cell)) for cell in shown) > len(shown)

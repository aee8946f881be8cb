"""A field of a result goes into its summary under its own name, unless its metadata is one of these."""

UNLISTED = {"summary": "unlisted"}  # tables, arrays and fitted objects
FLATTENED = {"summary": "flattened"}  # a dataclass or dict whose own entries go in, or None for none of them

"""Bytes to tables and graphs, and back. These modules know formats, and nothing of what a column means."""

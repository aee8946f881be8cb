"""Bytes to tables and networks, and back."""

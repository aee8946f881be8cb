"""Algorithms that see no labels."""

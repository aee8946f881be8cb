"""Classifiers of activity features."""

from nodelabel.methods.activity import Activity

__all__ = ["Activity"]

"""Comparison of methods, and resumable studies."""

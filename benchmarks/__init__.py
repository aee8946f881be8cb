"""Timings of nodelabel beside its peers. Run with `python -m benchmarks`."""

"""`predict` as a whole process, from CSV files to a predictions file."""

from collections.abc import Iterator

from benchmarks.harness import Row
from benchmarks.networks import Files

SCRIPT = "Polars and SciPy"


def run(scale: float) -> Iterator[Row]:
    large, medium = Files(round(10_000_000 * scale)), Files(round(1_000_000 * scale))
    for method in ("vote", "harmonic", "auto"):
        Files(300_000).predict(method)  # fills the kernel cache
    for method in ("vote", "harmonic"):
        script = large.script(method, 3)
        yield Row(f"`{method}`, {large}", large.predict(method, 3), SCRIPT, script, f"accuracy {large.accuracy():.2%}")
    for method in ("auto", "spreading", "poisson", "link"):
        ours = large.predict(method)
        yield Row(f"`{method}`, the same", ours, f"{SCRIPT}, harmonic", script, f"accuracy {large.accuracy():.2%}")
    for method in ("vote", "harmonic"):
        ours = medium.predict(method, 5)
        for library in ("networkx", "scikit-network"):
            try:
                yield Row(f"`{method}`, {medium}", ours, library, medium.library(library, method))
            except RuntimeError as error:
                if "MemoryError" not in str(error):
                    raise
                yield Row(f"`{method}`, {medium}", ours, library, note="it ran out of memory")

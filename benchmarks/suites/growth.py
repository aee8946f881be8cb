"""Ten times the usual size. It needs 3 GB of disk and 12 GB of memory."""

from collections.abc import Iterator

from benchmarks.harness import Row
from benchmarks.networks import Files


def run(scale: float) -> Iterator[Row]:
    usual, huge = Files(round(10_000_000 * scale)), Files(round(100_000_000 * scale))
    for method in ("vote", "harmonic"):
        yardstick = usual.predict(method, 2)
        yield Row(f"`{method}`, {huge}", huge.predict(method), f"itself at {usual.edge_count:,} edges", yardstick)
    for method in ("wta-mst", "gpa-mst"):
        yardstick, ours = usual.predict(method, 2, "--stream"), huge.predict(method, 1, "--stream")
        accuracy = f"accuracy {huge.accuracy():.2%}"
        yield Row(f"`{method} --stream`, {huge}", ours, f"itself at {usual.edge_count:,} edges", yardstick, accuracy)

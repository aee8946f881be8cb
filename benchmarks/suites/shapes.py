"""`predict` as a whole process, on small networks and on other shapes."""

from collections.abc import Iterator

from benchmarks.harness import Row
from benchmarks.networks import Files
from benchmarks.suites.predict import SCRIPT


def run(scale: float) -> Iterator[Row]:
    edges = round(3_000_000 * scale)
    for files in (Files(10_000), Files(300_000, classes=50)):
        files.predict("auto")  # fills the kernel cache
    for files in (
        Files(10_000),
        Files(edges, labelled=0.01),
        Files(edges, "grid", labelled=0.01),
        Files(edges, "components"),
        Files(edges, classes=50),
    ):
        for method in ("vote", "harmonic"):
            script = files.script(method, 2)
            yield Row(
                f"`{method}`, {files}", files.predict(method, 2), SCRIPT, script, f"accuracy {files.accuracy():.1%}"
            )
        yield Row(
            "`auto`, the same", files.predict("auto"), f"{SCRIPT}, harmonic", script, f"accuracy {files.accuracy():.1%}"
        )
    for files in (Files(edges // 3), Files(10 * edges // 3)):
        plain, ours = files.predict("auto"), files.predict("auto", 1, "--attributes", files.attributes())
        yield Row(
            f"`auto`, 20 attributes, {files}", ours, "itself without them", plain, f"accuracy {files.accuracy():.1%}"
        )

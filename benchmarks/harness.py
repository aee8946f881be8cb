"""Timing in this process and of whole processes, and the rows that suites report."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

INPUTS = Path(os.environ.get("NODELABEL_BENCHMARK_INPUTS", Path(__file__).parent / "inputs"))
SHARED = Path(__file__).parents[2] / "shared" / "data"
NODELABEL = str(Path(sys.executable).with_name("nodelabel"))

# A child's peak memory starts from its parent's, so a small go-between starts the measured process.
_GO_BETWEEN = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_gb: float | None = None

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s" + (f", {self.peak_gb:.2f} GB" if self.peak_gb else "")


@dataclass(frozen=True)
class Row:
    """One job, done by nodelabel and by a peer or yardstick in the same run."""

    job: str
    ours: Timing
    peer: str = ""
    theirs: Timing | None = None
    note: str = ""

    def __str__(self) -> str:
        ratio = ""
        if self.theirs:
            speed = self.theirs.seconds / self.ours.seconds
            ratio = f"{speed:,.1f}x faster" if speed >= 1 else f"{1 / speed:,.1f}x the time"
        return f"| {self.job} | {self.ours} | {self.peer} | {self.theirs or ''} | {ratio} | {self.note} |"


def time_call(function: Callable[[], object], repeats: int = 3) -> Timing:
    """The fastest of some calls. Warm the kernels on a small input first where `repeats` is 1."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        seconds.append(time.perf_counter() - start)
    return Timing(min(seconds))


def time_process(*command: object, repeats: int = 1, env: dict[str, str] | None = None) -> Timing:
    """The fastest of some runs of a whole process, with its peak memory, and with bytecode cached."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    runs = []
    for _ in range(repeats):
        call = [sys.executable, "-c", _GO_BETWEEN, *map(str, command)]
        done = subprocess.run(call, capture_output=True, text=True, env=environment | (env or {}))
        if done.returncode:
            raise RuntimeError(f"{command} failed: {done.stderr[-2000:]}")
        seconds, peak = map(float, done.stdout.split())
        runs.append(Timing(seconds, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)))
    return min(runs, key=lambda run: run.seconds)


def cached_input(name: str, write: Callable[[Path], object]) -> Path:
    """A generated input, written on first use. The name must say everything that shapes it."""
    path = INPUTS / name
    if not path.exists():
        INPUTS.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"partial-{name}")
        write(partial)
        partial.rename(path)
    return path

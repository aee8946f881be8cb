"""Run benchmark suites, and print a Markdown table of ratios for each."""

import argparse
import pkgutil
from importlib import import_module

from benchmarks import suites


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(names)} (default: all)")
    parser.add_argument("--scale", type=float, default=1.0, help="multiply the input sizes by this")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(names):
        parser.error(f"no such suite: {', '.join(sorted(unknown))}")
    for name in options.suites or names:
        print(f"\n### {name}\n\n| Job | nodelabel | Beside | Its figure | Ratio | Note |\n|---|---|---|---|---|---|")
        for row in import_module(f"benchmarks.suites.{name}").run(options.scale):
            print(row, flush=True)


main()

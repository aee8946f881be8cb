"""The study of Ali et al. on real networks: the tables of docs/compare.md. Run `python -m benchmarks.paper_study`."""

import json
import tempfile
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

import nodelabel as nl
from benchmarks.harness import SHARED
from nodelabel.methods.registry import GROUPS, TREES
from nodelabel.results.comparison import Study
from nodelabel.study.paper_table import PaperTable

IN_FULL = ("facebook_pages", "cora", "addhealth_9")
NETWORKS = (*IN_FULL, "pubmed", "amazon_photo", "yeast", "imdb_all")
PAPER = GROUPS["paper"]
# The column "Avg." of the paper's Table 6, in the order of PAPER.
PAPERS_ERRORS = (17.1, 17.6, 17.2, 17.4, 18.2, 14.3, 14.1, 14.1, 21.4, 24.9, 25.3, 23.2, 22.1, 13.1, 12.5)


def files(name: str) -> tuple[Path, Path]:
    return SHARED / "graphs" / name / "edges.csv.gz", SHARED / "graphs" / name / "labels.csv"


def study(methods: list[str]) -> Study:
    lines = ["one_vs_rest = true"]
    for name in NETWORKS:
        edges, labels = (json.dumps(str(path)) for path in files(name))
        lines += ["[[network]]", f'name = "{name}"', f"data = {edges}", f"labels = {labels}"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.toml").write_text("\n".join(lines))
        return nl.run_study(Path(folder, "study.toml"), methods=methods)


def main() -> None:
    whole = study(list(PAPER))
    settings, irregularity, errors = whole.settings, [], []
    for setting in settings:
        tasks = setting.tasks
        irregularity += [row["irregularity"] for row in nl.describe(*files(setting.name)).summary["per_class"]]
        columns = [(task, [row for row in setting.results if row.task == task]) for task in tasks]
        errors += [[row.value for row in rows] for _, rows in columns]
        if setting.name in IN_FULL:
            title = f"{setting.name}: {setting.overview.nodes:,} nodes, {setting.overview.edges:,} edges"
            own = " | ".join(f"{100 * value:.1f}" for value in irregularity[-len(tasks) :])
            table = PaperTable.of(title, [*columns, ("Avg.", setting.average)]).to_markdown()
            print(f"{table}| *irregularity* | {own} | |\n")
    print(whole.averages("Averages").to_markdown())
    shazoo = study([f"shazoo-{tree}" for tree in TREES])
    print(shazoo.averages("Shazoo").to_markdown())

    for setting in settings:
        likeness = spearmanr([row.value for row in setting.average], PAPERS_ERRORS).statistic
        print(f"{setting.name}: rank correlation with the paper's order of methods {likeness:.2f}")
    by_method = np.array(errors).T
    for index, method in enumerate(PAPER):
        wins, follows = (by_method.argmin(axis=0) == index).sum(), spearmanr(irregularity, by_method[index]).statistic
        print(f"{method}: best in {wins} of {len(errors)} tasks; rank correlation with irregularity {follows:.2f}")


if __name__ == "__main__":
    main()

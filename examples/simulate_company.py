"""Write a simulated network of colleagues, with the team of one in five known: `python simulate_company.py FOLDER`."""

import csv
import sys
from pathlib import Path

from nodelabel import simulate

TEAMS = {"A": "engineering", "B": "sales", "C": "support", "D": "finance"}

folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
company = simulate.network(600, 3000, classes=[0.4, 0.25, 0.2, 0.15], homophily=0.7, seed=1)
tables = {
    "edges.csv": [("source", "target"), *(row.values() for row in company.table.to_pylist())],
    "labels.csv": [("node", "label"), *((row["node"], TEAMS[row["label"]]) for row in company.known(0.2).to_pylist())],
}
for name, rows in tables.items():
    with (folder / name).open("w", newline="") as file:
        csv.writer(file).writerows(rows)
print(f"Wrote a simulated company of 600 people to {folder}/.")

"""Seeded generators of labelled networks and message logs.

>>> from nodelabel import simulate
>>> made = simulate.network(100, 400, classes=2)
>>> made.table.num_rows, made.known(0.1).num_rows
(400, 10)
"""

from nodelabel.simulate.logs import SimulatedLog, log
from nodelabel.simulate.networks import SimulatedNetwork, network

__all__ = ["SimulatedLog", "SimulatedNetwork", "log", "network"]

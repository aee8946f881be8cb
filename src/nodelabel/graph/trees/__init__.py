"""Spanning trees. Weights are similarities, lengths are 1/weight, and a disconnected network gives a forest."""

"""The types that every other package speaks: networks, labels, scores and errors."""

"""The default method: every kind of evidence, weighed by how well it predicts hidden labels."""

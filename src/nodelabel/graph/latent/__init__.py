"""Hoff's latent distance model: nodes that are close in a hidden space are likely to be tied."""

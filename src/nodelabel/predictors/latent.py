"""Classifiers of latent positions."""

from nodelabel.methods.latent import Latent

__all__ = ["Latent"]

"""Predict the missing labels of a network's nodes, and know how far to trust each answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nodelabel.api.predict import predict as predict
    from nodelabel.core.errors import InputError as InputError
    from nodelabel.core.errors import NodelabelError as NodelabelError
    from nodelabel.core.errors import NotApplicableError as NotApplicableError
    from nodelabel.core.labels import Labels as Labels
    from nodelabel.core.network import Network as Network
    from nodelabel.core.scores import Scores as Scores
    from nodelabel.dataset.dataset import Dataset as Dataset
    from nodelabel.dataset.load import load as load

# Names are imported on first use, so that `nodelabel --help` loads no numerical library.
_HOMES = {
    "predict": "api.predict",
    "rank": "api.rank",
    "compare": "api.compare",
    "run_study": "api.compare",
    "describe": "api.describe",
    "features": "api.features",
    "network": "api.network",
    "embed": "api.embed",
    "cooccur": "api.cooccur",
    "spanning_tree": "api.trees",
    "LatentSpace": "api.latent_space",
    "load": "dataset.load",
    "Dataset": "dataset.dataset",
    "Network": "core.network",
    "Labels": "core.labels",
    "Scores": "core.scores",
    "InputError": "core.errors",
    "NodelabelError": "core.errors",
    "NotApplicableError": "core.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "simulate":
        return import_module("nodelabel.simulate")
    if name not in _HOMES:
        raise AttributeError(f"module 'nodelabel' has no attribute {name!r}")
    return getattr(import_module(f"nodelabel.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "simulate"]

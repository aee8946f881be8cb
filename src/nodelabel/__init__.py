"""Predict the missing labels of a network's nodes, and know how far to trust each answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nodelabel import datasets as datasets
    from nodelabel import news as news
    from nodelabel import simulate as simulate
    from nodelabel.api.compare import compare as compare
    from nodelabel.api.compare import run_study as run_study
    from nodelabel.api.cooccur import cooccur as cooccur
    from nodelabel.api.describe import describe as describe
    from nodelabel.api.embed import embed as embed
    from nodelabel.api.features import features as features
    from nodelabel.api.fit import Model as Model
    from nodelabel.api.fit import fit as fit
    from nodelabel.api.fit import load_model as load_model
    from nodelabel.api.latent_space import LatentSpace as LatentSpace
    from nodelabel.api.network import network as network
    from nodelabel.api.predict import predict as predict
    from nodelabel.api.rank import rank as rank
    from nodelabel.api.trees import spanning_tree as spanning_tree
    from nodelabel.core.errors import InputError as InputError
    from nodelabel.core.errors import NodelabelError as NodelabelError
    from nodelabel.core.errors import NotApplicableError as NotApplicableError
    from nodelabel.core.labels import Labels as Labels
    from nodelabel.core.network import Network as Network
    from nodelabel.core.scores import Scores as Scores
    from nodelabel.dataset.dataset import Dataset as Dataset
    from nodelabel.dataset.load import load as load

    __version__: str

# Names are imported on first use, so that `nodelabel --help` loads no numerical library.
_HOMES = {
    "predict": "api.predict",
    "fit": "api.fit",
    "load_model": "api.fit",
    "Model": "api.fit",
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
_PACKAGES = ("datasets", "news", "simulate")
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("nodelabel")
    if name in _PACKAGES:
        return import_module(f"nodelabel.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'nodelabel' has no attribute {name!r}")
    return getattr(import_module(f"nodelabel.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, *_PACKAGES, "__version__"]

"""Every method's name. Modules are imported only when a method is used."""

from __future__ import annotations

import dataclasses
import difflib
import inspect
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any, get_args, get_type_hints

from nodelabel.core.errors import InputError

if TYPE_CHECKING:
    from nodelabel.methods.protocol import Predictor

ENTRY_POINT_GROUP = "nodelabel.predictors"
TREES = ("mst", "nwst", "dfst", "rwst", "spst")
RANDOM_TREES = ("dfst", "nwst", "rwst")
ACTIVITY_MODELS = ("logistic", "tree", "forest", "boosting")
LATENT_MODELS = ("svm", "lda")

# name: (module, class, the fields that the name fixes)
_BUILT_IN: dict[str, tuple[str, str, dict[str, Any]]] = {
    "auto": ("auto", "Auto", {}),
    **{name: (name, name.title(), {}) for name in ("vote", "harmonic", "spreading", "poisson", "link")},
    "vote-unweighted": ("vote", "Vote", {"weighted": False}),
    **{f"wta-{tree}": ("wta", "WeightedTree", {"tree": tree}) for tree in TREES},
    **{f"cwta-{tree}": ("cwta", "Committee", {"tree": tree}) for tree in RANDOM_TREES},
    **{f"gpa-{tree}": ("gpa", "GraphPerceptron", {"tree": tree}) for tree in TREES},
    **{f"shazoo-{tree}": ("shazoo", "Shazoo", {"tree": tree}) for tree in TREES},
    **{f"activity-{model}": ("activity", "Activity", {"classifier": model}) for model in ACTIVITY_MODELS},
    **{f"latent-{model}": ("latent", "Latent", {"classifier": model}) for model in LATENT_MODELS},
}
METHODS = tuple(_BUILT_IN)
STREAMED = tuple(name for name in METHODS if name.endswith("-mst"))  # they need no edge outside that tree
GROUPS = {
    "paper": (*(name for name in METHODS if name.startswith(("wta-", "cwta-", "gpa-"))), "harmonic", "vote"),
    "talk": (*(name for name in METHODS if name.startswith(("activity-", "latent-"))), "vote-unweighted"),
    "all": METHODS,
}


def create(method: str | Predictor, params: Mapping[str, Any] | None = None) -> Predictor:
    """One predictor, from a name or an object."""
    return next(iter(create_all([method], params).values()))


def create_all(
    methods: Sequence[str | Predictor] | Mapping[str, str | Predictor], params: Mapping[str, Any] | None = None
) -> dict[str, Predictor]:
    """Predictors by name. A parameter `NAME` goes to each method that has it, `METHOD.NAME` to that method alone."""
    named = methods.items() if isinstance(methods, Mapping) else [(name_of(method), method) for method in methods]
    predictors = {name: _instantiate(method) if isinstance(method, str) else _checked(method) for name, method in named}
    # The more specific setting comes last, and so wins.
    for key, value in sorted((params or {}).items(), key=lambda item: "." in item[0]):
        method, _, field = key.rpartition(".")
        field = field.replace("-", "_")
        takers = [name for name in predictors if method in ("", name) and field in _fields(name, predictors[name])]
        if not takers:
            known = sorted({f"{name}.{field}" for name in predictors for field in _fields(name, predictors[name])})
            raise InputError(f"No chosen method has the parameter {key!r}. They have: {', '.join(known) or 'none'}.")
        for name in takers:
            predictor: Any = predictors[name]
            hint = get_type_hints(type(predictor))[field]
            predictors[name] = dataclasses.replace(predictor, **{field: _convert(key, value, hint)})
    return predictors


def name_of(method: str | Predictor) -> str:
    return method if isinstance(method, str) else getattr(method, "name", type(method).__name__.lower())


def _checked(method: Predictor) -> Predictor:
    fit = getattr(method, "fit", None)
    # A scikit-learn model has a fit too, but of a matrix X.
    if isinstance(method, type) or not callable(fit) or "X" in inspect.signature(fit).parameters:
        raise InputError(f"{method!r} is not a method. Give a name, or an object with fit(dataset, labels, rng).")
    return method


def _instantiate(name: str) -> Predictor:
    if name in _BUILT_IN:
        module, class_name, fixed = _BUILT_IN[name]
        return getattr(import_module(f"nodelabel.methods.{module}"), class_name)(**fixed)
    plugins = entry_points(group=ENTRY_POINT_GROUP)
    if name in plugins.names:
        return plugins[name].load()()
    known = [*METHODS, *sorted(plugins.names)]
    close = difflib.get_close_matches(name.lower(), known)
    advice = f"Did you mean {' or '.join(close)}?" if close else f"The methods are: {', '.join(known)}."
    raise InputError(f"There is no method {name!r}. {advice}")


def _fields(name: str, predictor: Any) -> set[str]:
    fixed = _BUILT_IN[name][2] if name in _BUILT_IN else {}
    fields = dataclasses.fields(predictor) if dataclasses.is_dataclass(predictor) else ()
    return {field.name for field in fields} - set(fixed)


def _convert(key: str, value: Any, hint: Any) -> Any:
    """Give text from the command line the type of the field that it sets."""
    kinds = get_args(hint) or (hint,)
    kind = next((kind for kind in (bool, float, int) if kind in kinds), None)
    if kind is None or not isinstance(value, str):
        return value
    truth = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
    try:
        return truth[value.lower()] if kind is bool else kind(value)
    except (KeyError, ValueError):
        wanted = {bool: "true or false", float: "a number", int: "a whole number"}[kind]
        raise InputError(f"The parameter {key} is {value!r}, but must be {wanted}.") from None

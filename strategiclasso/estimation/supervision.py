"""Fitting a scikit-learn model so that its numbers repeat and its convergence is known."""

import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.frozen import FrozenEstimator

_one_fit_at_a_time = threading.RLock()
"""Warning filters and NumPy's global generator belong to the process, not to a thread."""
_shown: set[tuple[type[Warning], str, int]] = set()


def seeded_clone(regressor: Any, rng: np.random.Generator) -> Any:
    """A clone with a seed from `rng` for every `random_state` left unset, at any depth."""
    model = clone(regressor, safe=False)
    for part in _parts(model):
        if type(part).__module__.startswith(("lightgbm", "xgboost")):  # they ignore OpenMP's limit
            part.set_params(n_jobs=1)
        if getattr(part, "random_state", 0) is None:
            seed = int(rng.integers(2**32))
            if hasattr(part, "set_params") and "random_state" in part.get_params(deep=False):
                part.set_params(random_state=seed)
            else:
                part.random_state = seed  # a splitter has no `set_params`
    return model


def _parts(value: Any) -> Iterator[Any]:
    """A model and all that its parameters hold: steps, splitters, the candidates of a search."""
    if isinstance(value, type | FrozenEstimator):  # a clone shares these with the user's object
        return
    yield value
    if hasattr(value, "get_params"):
        value = value.get_params(deep=False)
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _parts(item)


@dataclass
class Supervision:
    """What `supervised` saw, known once its block has ended."""

    warned: bool = False
    """Whether anything in the block raised a `ConvergenceWarning`."""


@contextmanager
def supervised(rng: np.random.Generator) -> Iterator[Supervision]:
    """Seed NumPy's global generator within the block, and catch each `ConvergenceWarning`.

    The global generator serves what has no `random_state` to set, such as a score function. A
    model's own `n_jobs` run in this thread, since other processes would escape both measures.
    Any other warning is shown once a process, not once a fit.
    """
    supervision = Supervision()
    with _one_fit_at_a_time:
        with (
            _global_seed(int(rng.integers(2**32))),
            joblib.parallel_config(backend="sequential"),
            warnings.catch_warnings(record=True) as caught,
        ):
            warnings.simplefilter("always", ConvergenceWarning)
            yield supervision
        for warning in caught:
            source = warning.category, warning.filename, warning.lineno
            if issubclass(warning.category, ConvergenceWarning):
                supervision.warned = True
            elif source not in _shown:
                _shown.add(source)
                warnings.showwarning(warning.message, *source)


@contextmanager
def _global_seed(seed: int) -> Iterator[None]:
    state = np.random.get_state(legacy=False)  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(state)  # noqa: NPY002


def used_all_iterations(model: Any) -> bool:
    """Whether the regressor that makes a fitted model's predictions stopped at its `max_iter`.

    Some do so without a warning, such as `BayesianRidge`.
    """
    if hasattr(model, "max_leaf_nodes"):  # boosting's `max_iter` is its number of trees
        return False
    if hasattr(model, "steps"):
        return used_all_iterations(model.steps[-1][1])
    for name in ("best_estimator_", "regressor_"):
        if hasattr(model, name):
            return used_all_iterations(getattr(model, name))
    used, limit = getattr(model, "n_iter_", None), getattr(model, "max_iter", None)
    return used is not None and limit is not None and bool(0 <= limit <= np.max(used))

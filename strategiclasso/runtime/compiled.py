"""numba with this package's settings: no interpreter lock, and a cache where one can be kept."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from strategiclasso.runtime import progress

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise; infinities and NaN keep their meaning.
_SETTINGS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
}


@functools.cache
def _announce() -> None:
    progress.note("Compiling for this machine. Later runs use the cached code.")


class _Announcer(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if str(started.data["dispatcher"].py_func.__module__).startswith("strategiclasso."):
            _announce()

    def on_end(self, ended: event.Event) -> None:
        """Nothing to say."""


event.register("numba:compile", _Announcer())


def compiled(function: Function) -> Function:
    """Compile on first use. The cache sees only edits to the function's own file."""
    try:
        return cast(Function, numba.njit(cache=True, **_SETTINGS)(function))
    except RuntimeError:  # numba found no writable folder for its cache
        return cast(Function, numba.njit(**_SETTINGS)(function))


def inner(function: Function) -> Function:
    """Compile as part of the caller, without reference counts, which slow tight loops by a third.

    The function can therefore allocate nothing. It is inlined, so passing it many arrays is free.
    numba's cache watches the outermost caller's file only: after editing an inner function in
    another file, delete that folder's `__pycache__`.
    """
    inlined = register_jitable(_nrt=False, forceinline=True, no_cfunc_wrapper=True, **_SETTINGS)
    return cast(Function, inlined(function))

"""numba with this package's settings: no interpreter lock, and a cache where one can be kept."""

import functools
from collections.abc import Callable
from typing import Any, cast

import numba
from numba.core import codegen, compiler, event
from numba.extending import register_jitable

from strategiclasso.runtime import progress
from strategiclasso.runtime.fingerprint import compiled_fingerprint

# Sums may be reordered, so that they vectorise; infinities and NaN keep their meaning.
_SETTINGS: dict[str, Any] = {
    "nogil": True,
    "no_cfunc_wrapper": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
}


@functools.cache
def _announce() -> None:
    progress.note("Compiling for this machine. Later runs use the cached code.")


class _Watcher(event.Listener):
    """Says that compilation has begun, and keeps it out of every estimate of the time left."""

    def on_start(self, started: event.Event) -> None:
        progress.clock.stopped.__enter__()
        if str(started.data["dispatcher"].py_func.__module__).startswith("strategiclasso."):
            _announce()

    def on_end(self, ended: event.Event) -> None:
        progress.clock.stopped.__exit__()


event.register("numba:compile", _Watcher())


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, and again after a change to any file that holds compiled code.

    numba watches the function's own file alone, and pip leaves a cache behind. So the names of the
    cache's files, which numba takes from the function, get a digest of all that source.
    """
    name = function.__qualname__
    function.__qualname__ = f"{name}-{compiled_fingerprint()}"
    try:
        return cast(Function, numba.njit(cache=True, **_SETTINGS)(function))
    except RuntimeError:  # numba found no writable folder for its cache
        return cast(Function, numba.njit(**_SETTINGS)(function))
    finally:
        function.__qualname__ = name


class _OnlyLinked(codegen.JITCodeLibrary):
    """Code that is optimised as part of its caller, and not before.

    numba would optimise it again at every level of nested calls. Should it rename the method below,
    compiling only takes longer.
    """

    def _optimize_final_module(self) -> None:
        """Not yet."""


class _InnerCompiler(compiler.Compiler):
    def compile_extra(self, func: Callable[..., Any]) -> Any:
        self.state.library = _OnlyLinked(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile as part of the caller, without reference counts, which slow tight loops by a third.

    The function can therefore allocate nothing. It is inlined, so passing it many arrays is free.
    """
    inlined = register_jitable(
        _nrt=False, forceinline=True, pipeline_class=_InnerCompiler, **_SETTINGS
    )
    return cast(Function, inlined(function))

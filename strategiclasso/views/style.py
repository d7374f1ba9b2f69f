"""matplotlib with its default settings, whatever the user's backend and `matplotlibrc` say."""

import os
import sys
from contextlib import AbstractContextManager, suppress

from strategiclasso.runtime.shared import Shared


def _import_matplotlib() -> None:
    """The import fails if `MPLBACKEND` names a backend that is not installed. We need none."""
    if "matplotlib" in sys.modules or not (backend := os.environ.get("MPLBACKEND")):
        return
    del os.environ["MPLBACKEND"]
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = backend
    with suppress(ValueError):
        matplotlib.rcParams["backend"] = backend  # for the user's own plots


def _defaults() -> AbstractContextManager[None]:
    _import_matplotlib()
    import matplotlib.style

    return matplotlib.style.context("default")


default_style = Shared(_defaults)
"""Import a module of figures, draw a figure and render it within `with default_style:`."""

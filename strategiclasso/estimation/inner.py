"""The solver's inner functions, which are compiled as part of whatever calls them."""

from typing import cast

from numba.extending import register_jitable

from strategiclasso.runtime.compiled import SETTINGS, Function


def inner(function: Function) -> Function:
    """Compile without reference counts, which would take a third of the solver's time.

    The function can therefore allocate nothing. It is inlined, so passing it many arrays is free.
    numba's cache watches the outermost caller's file only: after editing an inner function,
    delete this folder's `__pycache__`.
    """
    return cast(
        Function,
        register_jitable(_nrt=False, forceinline=True, no_cfunc_wrapper=True, **SETTINGS)(
            function
        ),
    )

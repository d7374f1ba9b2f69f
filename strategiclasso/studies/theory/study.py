"""`theory`: the paper's theorems as measurements, in any synthetic world."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from strategiclasso.equilibrium.verdict import FITS_TO_CERTIFY, check_fits
from strategiclasso.estimation import Policy
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError, nearest
from strategiclasso.scenario.scenario import Scenario, as_scenario
from strategiclasso.studies.result import Result
from strategiclasso.studies.theory import regrets, theorems, worst
from strategiclasso.studies.theory import setup as setup
from strategiclasso.studies.theory.setup import Setup

PARTS = ("n", "lambda", "split", "moments", "conditions", "worlds", "worst")
"""In the order of the report."""

_ABOUT_SPARSITY = {"moments", "conditions"}
_ROWS = {
    "n": regrets.along_n,
    "lambda": regrets.along_lambda,
    "split": regrets.split_of_lies,
    "worlds": regrets.across_worlds,
}


@dataclass(frozen=True, repr=False, eq=False)
class Theory(Result):
    """The measurements of the parts that were asked."""

    command: ClassVar[str] = "theory"
    scenario: Scenario
    group: str
    fits: int
    p: int
    s0: int
    """The number of non-zero coefficients."""
    tables: dict[str, pd.DataFrame]
    """By part. `worst` holds the confirmed β, and `search` every β that was tried."""
    skipped: tuple[str, ...]
    """The parts that divide by s0, where it is 0."""


def _chosen_parts(parts: str | Iterable[str]) -> list[str]:
    names = setup.listed(parts, "parts")
    for name in names:
        if name not in PARTS:
            raise InputError(f"there is no part '{name}'; {nearest(str(name), PARTS)}")
    return [name for name in PARTS if name in names]


def _measure(shared: Setup, parts: list[str]) -> dict[str, pd.DataFrame]:
    rows = {part: list(_ROWS[part](shared)) for part in parts if part in _ROWS}
    drawn = theorems.ladder(shared) if _ABOUT_SPARSITY & set(parts) else {}
    if "moments" in parts:
        rows["moments"] = list(theorems.moments(shared, drawn))
    if "conditions" in parts:
        rows["conditions"] = list(theorems.conditions(shared, drawn))
    if "worst" in parts:
        rows["search"] = list(worst.search(shared))
        rows["worst"] = list(worst.confirm(shared, rows["search"]))
    return {name: pd.DataFrame(rows[name]) for name in (*PARTS, "search") if name in rows}


def theory(
    scenario: Scenario | str | os.PathLike[str] = "design1",
    *,
    parts: str | Iterable[str] = PARTS,
    sizes: Iterable[int] | None = None,
    policies: Iterable[str | Policy] | None = None,
    lambdas: Iterable[float] | None = None,
    orders: Iterable[int] = (1, 2, 4),
    lies: Iterable[str | Callable[[Floats], Floats]] | None = None,
    group: str | None = None,
    fits: int = FITS_TO_CERTIFY,
    jobs: int | None = None,
) -> Theory:
    """Measure the paper's theorems in a synthetic world.

    Parameters
    ----------
    scenario : Scenario, path or str
        A scenario, its file, or the name of a bundled one.
    parts : str or list of str
        Any of `n`, `lambda`, `split`, `moments`, `conditions`, `worlds` and `worst`.
    sizes : list of int, optional
        The values of n; the scenario's and four doublings by default.
    policies : list, optional
        By default the scenario's own, `paper` and two of `rate`.
    lambdas, orders : list, optional
        The fixed λ of the part `lambda`, and the k of the part `moments`.
    lies : list of str or callable, optional
        The fixed lies of the part `split`, such as `"add(amount=2)"`. The first is also the lie of
        the paper's quantity (8).
    group : str, optional
        Whose regret is measured; the first group's by default.
    fits, jobs : int
        The fits for each point, and the number of workers.

    Returns
    -------
    Theory
        `tables`, a DataFrame for each part.

    Examples
    --------
    >>> list(sl.theory(parts="lambda", lambdas=[0.1, 1.0], fits=100).tables)
    ['lambda']
    """
    scenario, asked = as_scenario(scenario), _chosen_parts(parts)
    if scenario.world.table is not None:
        raise InputError(
            "theory needs a synthetic world, whose β, noise and n it can vary, and this scenario's "
            "world is a table; use audit or compare for a table"
        )
    if scenario.world.outcome == "binary":
        raise InputError("theory is about the linear model, so it takes no binary outcomes")
    check_fits(fits)
    world = scenario.world.build()
    if not world.beta.any() and set(asked) <= _ABOUT_SPARSITY:
        raise InputError("the theorems' bounds divide by s0, but every coefficient is 0")
    skipped = [] if world.beta.any() else [part for part in asked if part in _ABOUT_SPARSITY]
    with parallel.workers(jobs):
        growing = setup.chosen_sizes(scenario, world.p, sizes)
        shared = Setup(
            scenario=scenario,
            world=world,
            group=setup.chosen_group(scenario, group),
            fits=fits,
            sizes=growing,
            statisticians=setup.chosen_statisticians(scenario, growing, policies),
            lambdas=setup.chosen_lambdas(scenario, lambdas),
            orders=setup.chosen_orders(orders),
            lies=setup.chosen_lies(scenario.reports.limits(world), lies),
        )
        tables = _measure(shared, [part for part in asked if part not in skipped])
    return Theory(scenario, shared.group.name, fits, world.p, shared.s0, tables, tuple(skipped))

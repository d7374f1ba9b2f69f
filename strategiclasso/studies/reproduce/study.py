"""`reproduce`: the paper's nine tables, and the verdict on each of their cells."""

import functools
import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from strategiclasso.equilibrium.verdict import FEWEST_FITS
from strategiclasso.runtime import parallel, progress
from strategiclasso.runtime.errors import InputError
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.studies.reproduce.cells import Games, TableCell, measure, sharing_fits
from strategiclasso.studies.reproduce.designs import (
    DESIGNS,
    as_in_the_paper,
    cell_scenario,
    chosen_designs,
    chosen_sizes,
)
from strategiclasso.studies.reproduce.printed import Agreement, beside_printed
from strategiclasso.studies.result import Result

MOST_REPETITIONS = 100_000


@dataclass(frozen=True, repr=False, eq=False)
class Reproduction(Result):
    """The paper's tables beside ours, and what users gain there by a lie of their own choice."""

    command: ClassVar[str] = "reproduce"
    scenario: Scenario
    """That of the first design, n and p."""
    repetitions: int
    one_user: bool
    faithful: bool
    """Whether the worlds, the statistician and the prior are the paper's."""
    tables: pd.DataFrame
    """A row for each table, n and p: both losses, their errors, the printed ones, the verdict."""
    regret: pd.DataFrame
    """A row for each design, n and p: the whole finding, with each family's gain."""

    @property
    def agreement(self) -> Agreement:
        """How near the tables are to the printed ones."""
        return Agreement.of(self.tables)


def _size(games: Games) -> tuple[int, int, int]:
    game = next(iter(games.values()))
    return game.world.p, len(games), game.experiment.n


def _simulate(
    cells: Sequence[Mapping[int, Scenario]], repetitions: int, one_user: bool
) -> list[TableCell]:
    tasks = [
        games
        for cell in cells
        for games in sharing_fits({design: scenario.game() for design, scenario in cell.items()})
    ]
    # The largest go first, so that no worker is left with one of them at the end.
    tasks.sort(key=_size, reverse=True)
    work = functools.partial(measure, repetitions, one_user)
    holds_gil = any(game.experiment.holds_gil for game in tasks[0].values())
    # A lone task runs here, and spreads its own blocks over the workers.
    outcomes = (
        parallel.distribute(work, tasks, processes=holds_gil) if tasks[1:] else map(work, tasks)
    )
    measured: list[TableCell] = []
    with progress.task("Cells of the tables", sum(map(len, tasks))) as advance:
        for outcome in outcomes:
            measured += outcome
            advance(len(outcome))
    return measured


def reproduce(
    designs: int | Iterable[int] = DESIGNS,
    *,
    n: int | Iterable[int] | None = None,
    p: int | Iterable[int] | None = None,
    repetitions: int = 1000,
    one_user: bool = False,
    exponent: float | None = None,
    c2: Sequence[float] | None = None,
    changes: Mapping[str, Any] | None = None,
    jobs: int | None = None,
) -> Reproduction:
    """Compute Tables 1 to 9 of Caner and Eliaz's paper, and the verdict in each cell.

    Parameters
    ----------
    designs, n, p : int or list of int
        The cells; the paper's by default.
    repetitions : int
        The fits in each cell.
    one_user : bool
        Draw one new user a repetition, as the paper did, and do not integrate her out exactly.
    exponent, c2 : optional
        Replace the constants of equation 13.
    changes : dict, optional
        Dotted keys to set in every design, as in `{"statistician.standardize": False}`.
    jobs : int, optional
        The number of workers; all cores by default.

    Returns
    -------
    Reproduction
        `agreement`, and the DataFrames `tables` and `regret`.

    Examples
    --------
    >>> sl.reproduce(1, n=100, p=100, repetitions=100).tables["table"].tolist()
    [1, 2, 3]
    """
    if not FEWEST_FITS <= repetitions <= MOST_REPETITIONS:
        raise InputError(
            f"repetitions should be between {FEWEST_FITS} and {MOST_REPETITIONS:,} "
            f"(got {repetitions})"
        )
    changes, designs = changes or {}, chosen_designs(designs)
    rule = {key: value for key, value in (("exponent", exponent), ("c2", c2)) if value is not None}
    sizes = itertools.product(chosen_sizes("n", n, changes), chosen_sizes("p", p, changes))
    with parallel.workers(jobs):
        cells = [
            {design: cell_scenario(design, *size, changes, rule) for design in designs}
            for size in sizes
        ]
        measured = _simulate(cells, repetitions, one_user)
    regret = pd.DataFrame(cell.finding for cell in measured)
    tables = beside_printed(pd.DataFrame(entry for cell in measured for entry in cell.entries))
    tables = tables.merge(regret[["design", "n", "p", "regret_lower", "regret_upper", "verdict"]])
    return Reproduction(
        scenario=cells[0][designs[0]],
        repetitions=repetitions,
        one_user=one_user,
        faithful=all(as_in_the_paper(*each) for each in cells[0].items()),
        tables=tables.sort_values(["table", "p", "n"], ignore_index=True),
        regret=regret.sort_values(["design", "p", "n"], ignore_index=True),
    )

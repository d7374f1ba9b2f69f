"""`sweep`: `check`, or `run`, over a grid of scenarios."""

import contextlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from strategiclasso.equilibrium.verdict import check_fits
from strategiclasso.runtime import parallel, progress
from strategiclasso.runtime.errors import InputError
from strategiclasso.scenario.scenario import Scenario, as_scenario
from strategiclasso.studies.result import Result
from strategiclasso.studies.sweep.cells import Outcome, Work, computed
from strategiclasso.studies.sweep.find import thresholds
from strategiclasso.studies.sweep.grid import Cell, Grid, Label, label_of
from strategiclasso.studies.sweep.store import Store

FAILED = "failed"
"""The verdict in the rows of a cell that could not be computed."""

_MOST_CHECKED = 1000


@dataclass(frozen=True, repr=False)
class Sweep(Result):
    """The findings at every point of a grid."""

    command: ClassVar[str] = "sweep"
    scenario: Scenario
    """Before any key is varied."""
    vary: dict[str, tuple[Label, ...]]
    """Each varied key's values, as the table has them."""
    replicates: int
    rounds: bool
    fits: int | None
    table: pd.DataFrame
    """A row for each cell and group."""

    @property
    def played(self) -> bool:
        return self.rounds

    @property
    def failures(self) -> pd.DataFrame:
        """A row for each cell that failed, with its `error`."""
        failed = self.table[self.table["verdict"] == FAILED]
        return failed[[*self.vary, "replicate", "error"]].drop_duplicates(ignore_index=True)


def _table(grid: Grid, outcomes: Mapping[Cell, Outcome]) -> pd.DataFrame:
    rows = []
    for cell in grid:
        scenario, outcome = grid.base, outcomes[cell]
        with contextlib.suppress(InputError):  # the cell has failed for the same reason
            scenario = grid.scenario(cell)
        where = grid.point(cell) | {"replicate": cell.replicate, "seed": scenario.seed}
        tolerance = scenario.tolerance
        shown = label_of(tolerance) if isinstance(tolerance, dict) else tolerance
        where.setdefault("tolerance", shown)
        if isinstance(outcome, str):
            failure = {"verdict": FAILED, "doubts": "", "error": outcome}
            rows += [where | {"group": group.name} | failure for group in scenario.users]
        else:
            rows += [where | row | {"error": ""} for row in outcome]
    whole = next((row for row in rows if row["verdict"] != FAILED), None)
    if whole is None:
        raise InputError(f"every cell failed, the first with: {rows[0]['error']}")
    table = pd.DataFrame(rows, columns=list(whole))
    with_holes = {int: "Int64", bool: "boolean"}
    for column in table.columns[table.isna().any()]:
        table[column] = table[column].astype(with_holes.get(type(whole[column]), "float64"))
    return table


def _check_keys(work: Work) -> None:
    """Refuse a bad value before any work, and read the tables."""
    grid = work.grid
    for cell in grid if grid.size <= _MOST_CHECKED else grid.covering():
        work.inputs(grid.scenario(cell))


class _Finished:
    """The cells that have an outcome, from the store or computed."""

    def __init__(self, work: Work, store: Store | None) -> None:
        self.work, self.store = work, store
        self.outcomes: dict[Cell, Outcome] = {}
        if store and not store.is_empty:
            for cell in work.grid:
                if (key := self._key(cell)) and (rows := store.read(key)):
                    self.outcomes[cell] = rows

    def _key(self, cell: Cell) -> str | None:
        scenario = self.work.grid.scenario(cell)
        if not (self.store and scenario.reloadable):
            return None
        return self.store.key(self.work.inputs(scenario))

    def add(self, cell: Cell, outcome: Outcome) -> None:
        self.outcomes[cell] = outcome
        if self.store and not isinstance(outcome, str) and (key := self._key(cell)):
            self.store.write(key, outcome)


def sweep(
    scenario: Scenario | str | os.PathLike[str],
    vary: Mapping[str, Iterable[Any]] | None = None,
    *,
    find: Mapping[str, tuple[float, float]] | None = None,
    replicates: int = 1,
    rounds: bool = False,
    fits: int | None = None,
    store: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
) -> Any:
    """Check a scenario at every point of a grid. A cell that fails is recorded, and the rest go on.

    Parameters
    ----------
    scenario : Scenario, path or str
        A scenario, its file, or the name of a bundled one.
    vary : dict
        From each dotted key to its values. `statistician.estimator.NAME` is a parameter of a
        scikit-learn model.
    find : dict, optional
        One key, with its lowest and highest value. The values between which truth is an
        equilibrium are then searched for, at each point of `vary`.
    replicates : int
        How often each cell is computed. Replicate r adds r to the seed.
    rounds : bool
        Whether a cell is a `run`, not a `check`.
    store : path, optional
        A folder that keeps each finished cell, so that it is not computed again.
    fits, jobs : int, optional
        As for `check`. With `rounds`, `fits` is the budget of each verdict.

    Returns
    -------
    Sweep or Thresholds
        The DataFrames `table` and `failures` or, with `find`, `edges` and `table`.

    Examples
    --------
    >>> sl.sweep("design1", {"world.n": [100, 200]}, fits=100).table["verdict"].tolist()
    ['not_equilibrium', 'not_equilibrium']
    """
    scenario = as_scenario(scenario)
    if fits is not None:
        check_fits(fits)
    if find is not None:
        if rounds or replicates != 1 or store:
            raise InputError("find takes no rounds, replicates or store")
        with parallel.workers(jobs):
            return thresholds(scenario, find, vary or {}, fits)
    grid = Grid(scenario, vary or {}, replicates)
    work = Work(grid, rounds, fits)
    shelf = None if store is None else Store(Path(store).expanduser())
    with parallel.workers(jobs):
        _check_keys(work)
        finished = _Finished(work, shelf)
        waiting = [cell for cell in grid if cell not in finished.outcomes]
        if shelf and any(grid.scenario(cell).reloadable for cell in grid.covering()):
            progress.note(shelf.notice(len(finished.outcomes), grid.size))
        with progress.task("Cells", len(waiting)) as advance:
            for cell, outcome in computed(work, waiting):
                finished.add(cell, outcome)
                advance(1)
    table = _table(grid, finished.outcomes)
    return Sweep(scenario, grid.labels, grid.replicates, rounds, fits, table)

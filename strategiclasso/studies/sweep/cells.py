"""Computing a sweep's cells, here or on workers that have none of the user's files."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

lazy import joblib

from strategiclasso.equilibrium.verdict import judge
from strategiclasso.runtime import parallel
from strategiclasso.runtime.errors import InputError, is_interrupt
from strategiclasso.runtime.processes import KILLED
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.studies.check import verdict_row
from strategiclasso.studies.sweep.grid import Cell, Grid
from strategiclasso.studies.sweep.store import CellRows
lazy from strategiclasso.studies.run import run
lazy from strategiclasso.tables.design import Design

Outcome = CellRows | str
"""A row for each group, or why the cell failed."""

_WORTH_PROCESSES = 8.0  # seconds of work left, against the second or two that they take to start


@dataclass(frozen=True)
class Work:
    """What all cells share."""

    grid: Grid
    rounds: bool
    fits: int | None
    _tables: dict[str, tuple[Design, str]] = field(default_factory=dict)
    """Each table that `inputs` has read, with a digest of its content. They travel to workers."""

    def inputs(self, scenario: Scenario) -> dict[str, Any]:
        """All that determines a cell's rows, but for the code. A table counts by its content."""
        tables = scenario.model_dump(mode="json", exclude_none=True)
        if table := scenario.world.table:
            if table.model_dump_json() not in self._tables:
                self._tables[table.model_dump_json()] = table.design, _content(table.design)
            tables["world"]["table"]["path"] = self._tables[table.model_dump_json()][1]
        return {"scenario": tables, "rounds": self.rounds, "fits": self.fits}

    def _scenario(self, cell: Cell) -> Scenario:
        scenario = Scenario.model_construct(**vars(self.grid.scenario(cell)))
        if (table := scenario.world.table) and table.path:
            vars(table)["design"] = self._tables[table.model_dump_json()][0]
        scenario.validate_game()
        return scenario

    def _rows(self, scenario: Scenario) -> CellRows:
        if self.rounds:
            return _played(scenario, self.fits)
        verdict = judge(scenario.game(), budget=scenario.budget, fits=self.fits)[0]
        return [verdict_row(found) for found in verdict.groups]

    def __call__(self, cell: Cell) -> Outcome:
        try:
            return self._rows(self._scenario(cell))
        except InputError as error:
            return str(error)
        except Exception as error:
            if is_interrupt(error) or parallel.is_remote():  # the cluster may have failed
                raise
            kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
            return f"{kind}: {error}".removesuffix(": ")


def _content(design: Design) -> str:
    return joblib.hash([design.known, design.y, design.persons, repr(design.fields)], "sha1")


def _played(scenario: Scenario, fits: int | None) -> CellRows:
    """The last round's verdict and figures; the latter are means over the scenario's own plays."""
    played = run(scenario if fits is None else scenario.model_copy(update={"budget": fits}))
    last_rounds = played.rounds.groupby(["replicate", "group"]).tail(1)
    figures = last_rounds.groupby("group")[["deviation_rate", "lie_size", "loss"]].mean()
    return [
        verdict_row(last)
        | {"first_verdict": first.verdict, "last_n": played.last.n, "ending": played.ending}
        | figures.loc[last.name].to_dict()
        for first, last in zip(played.first.groups, played.last.groups, strict=True)
    ]


def computed(work: Work, cells: Sequence[Cell]) -> Iterator[tuple[Cell, Outcome]]:
    """Each cell with its outcome, as soon as it has one.

    With cells enough, each worker takes whole cells. Otherwise the workers share each cell's fits.
    """
    waiting, seconds = deque(cells), 0.0
    while waiting:
        brief = not parallel.is_remote() and seconds * len(waiting) < _WORTH_PROCESSES
        if not brief and len(waiting) >= parallel.width():
            break
        cell, started = waiting.popleft(), time.monotonic()
        outcome = work(cell)
        seconds = time.monotonic() - started
        yield cell, outcome
    suspects = []
    for cell, ending in parallel.as_finished(work, waiting) if waiting else ():
        if ending is None:
            suspects.append(cell)
        else:
            yield cell, ending
    for suspect in suspects:  # alone, a cell that kills its worker takes no other along
        for cell, ending in parallel.as_finished(work, [suspect]):
            yield cell, KILLED if ending is None else ending

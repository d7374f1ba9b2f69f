"""What every result can do: print itself, plot, display in a notebook and save a folder."""

import os
from pathlib import Path
from typing import Any, ClassVar

lazy from matplotlib.figure import Figure

from strategiclasso.scenario.scenario import Scenario
from strategiclasso.scenario.unused import unused_keys
lazy from strategiclasso.views import present


class Result:
    """The base of the frozen dataclasses that the public functions return."""

    command: ClassVar[str]
    """The public function that returns it."""
    scenario: Scenario

    @property
    def played(self) -> bool:
        """Whether it comes from playing rounds."""
        return False

    @property
    def unused_keys(self) -> dict[str, str]:
        """The scenario's keys that are set but had no effect on it, each with the reason."""
        return unused_keys(self.scenario, played=self.played)

    def plot(self) -> Figure:
        """Its main figure."""
        return present.figure(self)

    def save(self, folder: str | os.PathLike[str], *, figures: str | None = None) -> Path:
        """Write the files that the command would write, whole or not at all.

        With `figures="pdf"` or `"svg"`, also every figure at the width of a journal's column.
        """
        return present.save(self, Path(folder).expanduser(), figures)

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return present.document(self)

    def __repr__(self) -> str:
        return present.text(self)

    def _repr_html_(self) -> str:
        return present.fragment(self)

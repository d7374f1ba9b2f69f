"""What every result can do: print itself, plot, display in a notebook and save a folder."""

import os
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar

from strategiclasso.scenario.scenario import Scenario
from strategiclasso.scenario.unused import unused_keys

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _present() -> ModuleType:
    from strategiclasso.views import present

    return present


class Result:
    """The base of the frozen dataclasses that the public functions return."""

    command: ClassVar[str]
    """The public function that returns it; its view is the module of that name in `views`."""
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
        return _present().figure(self)

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the files that the command would write, whole or not at all."""
        return _present().save(self, Path(folder).expanduser())

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return _present().document(self)

    def __repr__(self) -> str:
        return _present().text(self)

    def _repr_html_(self) -> str:
        return _present().fragment(self)

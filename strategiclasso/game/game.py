"""One game: the statistician's experiment, the limits on reports, and the groups of users."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, field_validator

from strategiclasso.game.costs import Cost
from strategiclasso.game.experiment import Experiment
from strategiclasso.game.lies import Free, Hide, Lie, OptOut, Scale
from strategiclasso.game.limits import Limits
from strategiclasso.game.tolerance import Tolerance
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Chosen
from strategiclasso.runtime.options import Options
from strategiclasso.world import Prior, World
from strategiclasso.world.priors import Informed


class Group(Options):
    """Users who share a prior, families of lies and a cost."""

    name: str = Field("users", min_length=1, max_length=60)
    """Its name in results and in `--set users.NAME.key=value`."""
    prior: Annotated[Prior, Chosen] = Informed()
    """What its users believe about β."""
    lies: list[Annotated[Lie, Chosen]] = Field([OptOut(), Hide(), Scale(), Free()], min_length=1)
    """The families from whose union each user picks her report."""
    cost: Cost = Cost()
    """What a lie costs."""

    @property
    def incentives(self) -> tuple[Prior, list[Lie], Cost]:
        """All that its gains from lying depend on."""
        return self.prior, self.lies, self.cost

    def without_dominated_lies(self) -> Self:
        """Keep only `free` if present: it contains every other family, so regret is unchanged."""
        largest = [lie for lie in self.lies if lie.holds_every_report]
        return self.model_copy(update={"lies": largest or self.lies})

    @field_validator("lies", mode="before")
    @classmethod
    def _listed(cls, lies: object) -> object:
        return lies if isinstance(lies, list) else [lies]

    @field_validator("lies")
    @classmethod
    def _distinct(cls, lies: list[Lie]) -> list[Lie]:
        names = [lie.name for lie in lies]
        for name in names:
            if names.count(name) > 1:
                raise InputError(f"'{name}' is listed twice")
        return lies


@dataclass(frozen=True, eq=False)
class Game:
    """Everything that a verdict depends on."""

    experiment: Experiment
    limits: Limits
    groups: tuple[Group, ...]
    tolerance: Tolerance
    seed: int
    doubts: tuple[str, ...] = ()
    """Why this game can get no certificate, in whole sentences. A lie that pays still counts."""

    @property
    def world(self) -> World:
        """The world in which it is played."""
        return self.experiment.world

"""One game: the statistician's experiment, the limits on reports, and the groups of users."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Field, field_validator

from strategiclasso.game.costs import Cost
from strategiclasso.game.experiment import Experiment
from strategiclasso.game.lies import Free, Hide, Lie, OptOut, Scale
from strategiclasso.game.limits import Limits
from strategiclasso.game.motives import ACCURACY, High, Motive
from strategiclasso.game.tolerance import Tolerance
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Chosen
from strategiclasso.runtime.options import Options, under
from strategiclasso.world import Prior, World
from strategiclasso.world.priors import Informed


class Group(Options):
    """Users who share a prior, a motive, families of lies and a cost."""

    name: str = Field("users", min_length=1, max_length=60)
    """Its name in results and in `--set users.NAME.key=value`."""
    prior: Annotated[Prior, Chosen] = Informed()
    """What its users believe about β."""
    wants: Annotated[Motive, Chosen] = ACCURACY
    """What they want from their predictions."""
    lies: list[Annotated[Lie, Chosen]] = Field([OptOut(), Hide(), Scale(), Free()], min_length=1)
    """The families from whose union each user picks her report."""
    cost: Cost = Cost()
    """What a lie costs."""

    @property
    def incentives(self) -> tuple[Prior, Motive, list[Lie], Cost]:
        """All that its gains from lying depend on."""
        return self.prior, self.wants, self.lies, self.cost

    def stake(self, world: World) -> float:
        """The size of what its users have to win or lose, in units of loss."""
        return self.wants.stake(world, self.prior)

    def require(self, limits: Limits, *, affine: bool) -> None:
        """Refuse a group that does not fit the world, or whose users have no best reply."""
        with under("prior"):
            self.prior.moments(limits.world)
        with under("cost"):
            self.cost.prices(limits.world)
        if affine:
            self.require_a_best_reply(limits)

    def require_a_best_reply(self, limits: Limits) -> None:
        """Refuse users to whom, against an affine model, a larger lie always pays more."""
        if not isinstance(self.wants, High) or self.cost.function:
            return
        prices = self.cost.prices(limits.world)
        endless = limits.continuous & np.isinf(limits.upper - limits.lower)
        endless &= prices.quadratic + prices.absolute == 0
        if endless.any() and any(isinstance(lie, Free | Scale) for lie in self.lies):
            name = next(f.name for f in limits.world.fields if endless[f.columns.start])
            raise InputError(
                f"wants: users who want a {self.wants.name} prediction have no best reply, because "
                f"a larger lie about '{name}' always pays more; give it a quadratic cost or "
                "bounds, or lock it"
            )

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

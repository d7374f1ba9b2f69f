"""A `[[users]]` table."""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from strategiclasso.game.game import Group
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Chosen
from strategiclasso.runtime.options import Share, Spreads, Whole
from strategiclasso.strategies.behaviours import Behaviour, BestResponse

MOST_USERS = 5_000_000


def _one_or_range(effort: float | list[float]) -> float | list[float]:
    if isinstance(effort, list) and not (len(effort) == 2 and effort[0] <= effort[1]):
        raise InputError(f"should be one number or [lowest, highest] (got {effort})")
    return effort


class GroupOptions(Group):
    """A group of users, and how they play in rounds."""

    count: Whole = Field(1000, ge=1, le=MOST_USERS)
    """How many play in rounds. The verdict does not depend on it."""
    behaviour: Annotated[Behaviour, Chosen] = BestResponse()
    """How they choose their reports in rounds. The verdict does not depend on it."""
    revise: Share = 0.2
    """Each user's chance of choosing again in a round."""
    effort: Annotated[Spreads, AfterValidator(_one_or_range)] | None = None
    """The gain that a lie must exceed, as a share of the stake; the tolerance if left out. With
    `[lowest, highest]`, each user has her own, drawn uniformly."""

    def efforts(self, rng: np.random.Generator, stake: float, threshold: float) -> Floats:
        """Each user's effort, in units of loss."""
        if isinstance(self.effort, list):
            return stake * rng.uniform(self.effort[0], self.effort[1], self.count)
        return np.full(self.count, threshold if self.effort is None else stake * self.effort)

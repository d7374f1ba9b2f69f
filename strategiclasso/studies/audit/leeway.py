"""How far users could move their predictions up or down, if lies cost nothing."""

from dataclasses import dataclass

import numpy as np

from strategiclasso.game.costs import Cost
from strategiclasso.game.lies import Free
from strategiclasso.game.motives import High, Low, Motive
from strategiclasso.game.users import Users
from strategiclasso.response.held_out import SplitSample

_TIE_BREAK = 1e-9


@dataclass(frozen=True)
class Leeway:
    """In the target's units, within the limits on reports. It is infinite without bounds."""

    up: float
    down: float
    """The mean user's."""
    field: str | None
    """The field that moves a prediction furthest, among the users who misreport it."""
    by_field: float
    """How far it moves theirs."""


def leeway(split: SplitSample, users: Users) -> Leeway:
    """Under the models that scored the group's own lies."""
    limits, world = split.limits, split.limits.world
    if np.isinf((limits.upper - limits.lower)[limits.movable]).any():
        return Leeway(np.inf, np.inf, None, 0.0)
    by_field: dict[str, float] = {}

    def furthest(motive: Motive) -> float:
        problem = split.held_out.problem(users.wanting(motive), limits, Cost())
        moves = problem.best_response(Free(), _TIE_BREAK * problem.sensitivity).moves
        shares = users.weights @ problem.gain_by_column(moves)
        movers = users.weights @ world.by_attribute(moves != 0)
        for field, share in zip(world.fields, movers, strict=True):
            moved = float(shares[field.columns].sum() / (share or np.inf))
            by_field[field.name] = max(by_field.get(field.name, 0.0), moved)
        return max(float(shares.sum()), 0.0)

    up, down = furthest(High()), furthest(Low())
    name = max(by_field, key=lambda name: by_field[name])
    return Leeway(up, down, name if by_field[name] else None, by_field[name])

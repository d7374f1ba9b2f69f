"""Best responses under a user's own cost function, by `scipy.optimize`, one user at a time.

The searches are local. Any lie that they find is feasible, so the lower bound on regret holds.
"""

import numpy as np

from strategiclasso.incentives.problem import Problem
from strategiclasso.runtime.arrays import Floats


def _extra_loss(move: Floats, problem: Problem, user: int) -> float:
    """Minus one user's gain."""
    x, cost = problem.x[user], problem.cost
    paid = cost.absolute * np.abs(move).sum() + cost.own(x + move * problem.limits.world.scale, x)
    return float(move @ (problem.hessian @ move + 2 * problem.slope[user]) + paid)


def along(problem: Problem, ray: Floats, nearest: Floats, costless: Floats) -> Floats:
    """The best multiple of each user's `ray`, between the nearest allowed and the costless best."""
    from scipy.optimize import minimize_scalar

    def loss(length: float, user: int) -> float:
        return _extra_loss(length * ray[user], problem, user)

    lengths = costless.copy()
    for user in np.flatnonzero(nearest != costless).tolist():
        ends = sorted([nearest[user], costless[user]])
        found = minimize_scalar(loss, bounds=ends, args=(user,), method="bounded")
        if found.fun < loss(costless[user], user):
            lengths[user] = found.x
    return lengths


def anywhere(problem: Problem, costless: Floats) -> Floats:
    """The best moves of the numbers, searched for from the moves that ignore the function."""
    from scipy.optimize import Bounds, minimize

    numbers = problem.limits.continuous
    if not numbers.any():
        return costless
    least, greatest = (edge[:, numbers] for edge in problem.limits.room(problem.x))
    at_stake = np.abs(np.einsum("ij,ij->i", costless, problem.slope))
    # The costless best move is near the optimum when the function is mild; the truth when not.
    nearest = np.clip(0.0, *problem.limits.room(problem.x))
    moves = nearest + (costless - nearest) * np.where(
        numbers,
        along(problem, costless, np.zeros(len(costless)), np.ones(len(costless)))[:, None],
        1,
    )

    def loss(values: Floats, user: int) -> float:
        moves[user, numbers] = values
        return _extra_loss(moves[user], problem, user) / at_stake[user]

    for user in np.flatnonzero(at_stake > 0):
        bounds = Bounds(least[user], greatest[user])
        found = minimize(loss, moves[user, numbers], (user,), "L-BFGS-B", bounds=bounds, tol=1e-5)
        moves[user, numbers] = found.x
    return moves

"""Improving a report one number at a time, each exactly, under every term of the cost.

Where the users want a high or a low prediction, no number bears on another, so this is the best
response. Otherwise it finds a good lie under a cost that jumps, but proves nothing about the best.
"""

import numpy as np

from strategiclasso.response.quadratic.objective import FARTHEST, Objective, jumps_at
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.compiled import compiled, inner

_BEST_FIRST, _SWEEPS = 4, 60
_PRECISION = 1e-5  # a sweep that adds less than this share of the gain is the last


@inner
def _best_change(
    move: float,
    slope: float,
    bend: float,
    room: tuple[float, float, float],
    prices: tuple[float, float, float],
) -> tuple[float, float]:
    """One number's best move, and what it saves. `slope` is at the present move."""
    (least, greatest, hidden), (absolute, fixed, disclosure) = room, prices
    # Minimise bend t² + 2 b t + absolute |t|, then compare with the truth and the default.
    b = slope - bend * move
    shrunk = b - min(max(b, -absolute / 2), absolute / 2)
    smooth = -shrunk / bend if bend > 0 else -np.sign(shrunk) * FARTHEST
    paid = absolute * abs(move) + jumps_at(move != 0, move != hidden, fixed, disclosure)
    best, most = move, 0.0
    for new in (0.0, hidden, min(max(smooth, least), greatest)):
        pays = absolute * abs(new) + jumps_at(new != 0, new != hidden, fixed, disclosure)
        saving = paid - pays - (new - move) * (2 * slope + bend * (new - move))
        if saving > most and least <= new <= greatest:
            best, most = new, saving
    return best, most


@compiled
def _improve(
    columns: Ints,
    users: tuple[Floats, Floats, Floats, Floats, Floats],
    hessian: Floats,
    prices: Floats,
    separable: bool,
) -> None:
    moves, slopes, least, greatest, hidden = users
    for user in range(len(moves)):
        move, slope, gained = moves[user], slopes[user], 0.0
        # The first steps each take the best single change, so that few fixed costs are paid.
        for step in range(_BEST_FIRST if separable else 0, _BEST_FIRST + _SWEEPS):
            chosen, to, most, before = -1, 0.0, 0.0, gained
            for j in columns:
                room = least[user, j], greatest[user, j], hidden[user, j]
                price = prices[0, j], prices[1, j], prices[2, j]
                new, saving = _best_change(move[j], slope[j], hessian[j, j], room, price)
                if saving > most:
                    chosen, to, most = j, new, saving
                if chosen >= 0 and (step >= _BEST_FIRST or j == columns[-1]):
                    for k in range(0 if separable else len(slope)):
                        slope[k] += (to - move[chosen]) * hessian[chosen, k]
                    move[chosen], gained = to, gained + most
                    chosen, most = -1, 0.0
            if separable or gained - before <= _PRECISION * gained:
                break


def improve(problem: Objective, start: Floats) -> Floats:
    """Improve the moves `start` in the continuous columns; the other columns stay."""
    limits, numbers = problem.limits, problem.limits.continuous
    least, greatest = (np.ascontiguousarray(edge) for edge in limits.room(problem.x))
    moves = np.ascontiguousarray(np.where(numbers, np.clip(start, least, greatest), start))
    slope = problem.slope + (
        moves * problem.hessian.diagonal() if problem.separable else moves @ problem.hessian
    )
    hidden = np.ascontiguousarray(problem.moves_to(limits.default))
    users = moves, np.ascontiguousarray(slope), least, greatest, hidden
    _improve(np.flatnonzero(numbers), users, problem.hessian, problem.price_rows, problem.separable)
    return moves

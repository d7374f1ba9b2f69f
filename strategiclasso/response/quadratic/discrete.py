"""Best choices among listed values: each attribute stays true or takes a value from its menu.

Few combinations are enumerated. Otherwise attributes are improved one at a time until none can be,
which finds a good lie but proves nothing about the best one.
"""

import math
from collections.abc import Sequence

import numpy as np

from strategiclasso.game.limits import Menu
from strategiclasso.response.quadratic.objective import Objective, jumps_at
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.compiled import compiled, inner

MOST_ENUMERATED = 1024
"""The most combinations that are enumerated for each user."""

SWEEPS = 20
"""The most times that a search goes through the attributes."""

_SCALE, _DIRECTION, _DEFAULT, _ABSOLUTE, _FIXED, _DISCLOSURE = range(6)  # the rows of `columns`
_SLACK = 1e-9


def enumerable(menus: Sequence[Menu], *, or_truth: bool) -> bool:
    """Whether `choose` is exact for these menus."""
    return math.prod(len(menu.values) + or_truth for menu in menus) <= MOST_ENUMERATED


@inner
def _propose(
    table: Ints, values: Floats, menu: int, option: int, x: Floats, columns: Floats, out: Floats
) -> None:
    """Write the move of one option into `out`.

    The option after the listed ones is the truth, and so is one that goes against a direction.
    """
    first, width, listed, offset = table[menu, 0], table[menu, 1], table[menu, 2], table[menu, 3]
    for j in range(first, first + width):
        value = values[offset + option * width + j - first] if option < listed else x[j]
        allowed = columns[_DIRECTION, j] * (value - x[j]) >= 0
        out[j] = (value - x[j]) / columns[_SCALE, j] if allowed else 0.0


@inner
def _jumps(first: int, stop: int, move: Floats, x: Floats, columns: Floats) -> float:
    changed = disclosed = False
    for j in range(first, stop):
        changed |= move[j] != 0.0
        disclosed |= abs(move[j] - (columns[_DEFAULT, j] - x[j]) / columns[_SCALE, j]) > _SLACK
    return jumps_at(changed, disclosed, columns[_FIXED, first], columns[_DISCLOSURE, first])


@inner
def _saving(
    first: int,
    stop: int,
    new: Floats,
    user: tuple[Floats, Floats, Floats],
    hessian: Floats,
    columns: Floats,
) -> float:
    x, move, slope = user
    saving = 0.0
    for j in range(first, stop):
        change = new[j] - move[j]
        if change != 0.0:
            bend = 0.0
            for k in range(first, stop):
                bend += hessian[j, k] * (new[k] - move[k])
            saving -= change * (2 * slope[j] + bend)
            saving -= columns[_ABSOLUTE, j] * (abs(new[j]) - abs(move[j]))
    if columns[_FIXED, first] or columns[_DISCLOSURE, first]:
        saving += _jumps(first, stop, move, x, columns) - _jumps(first, stop, new, x, columns)
    return saving


@inner
def _adopt(
    first: int, stop: int, new: Floats, move: Floats, slope: Floats, hessian: Floats
) -> None:
    for j in range(first, stop):
        change = new[j] - move[j]
        if change != 0.0:
            move[j] = new[j]
            for k in range(len(slope)):
                slope[k] += change * hessian[j, k]


@compiled
def _search(
    menus: tuple[Ints, Floats, Floats],
    users: tuple[Floats, Ints, Floats, Floats],
    hessian: Floats,
) -> None:
    table, values, columns = menus
    truths, options, moves, slopes = users
    new = np.empty(len(hessian))
    for user in range(len(truths)):
        x, move, slope = truths[user], moves[user], slopes[user]
        for _ in range(SWEEPS):
            improved = False
            for menu in range(len(table)):
                first, stop = table[menu, 0], table[menu, 0] + table[menu, 1]
                best, most = -1, 0.0
                for option in range(options[user, menu]):
                    _propose(table, values, menu, option, x, columns, new)
                    saving = _saving(first, stop, new, (x, move, slope), hessian, columns)
                    if saving > most:
                        best, most = option, saving
                if best >= 0:
                    _propose(table, values, menu, best, x, columns, new)
                    _adopt(first, stop, new, move, slope, hessian)
                    improved = True
            if not improved:
                break


@compiled
def _enumerate(
    menus: tuple[Ints, Floats, Floats],
    users: tuple[Floats, Ints, Floats, Floats],
    hessian: Floats,
) -> None:
    """Visit every combination in the order of a reflected Gray code: one change a visit."""
    table, values, columns = menus
    truths, options, moves, slopes = users
    new, move = np.empty(len(hessian)), np.empty(len(hessian))
    at, heading = np.empty(len(table), np.int64), np.empty(len(table), np.int64)
    for user in range(len(truths)):
        x, slope = truths[user], slopes[user]
        for j in range(len(move)):
            move[j] = moves[user, j]
        at[:], heading[:] = 0, 1
        saved, most, menu, placed = 0.0, -np.inf, 0, 0
        while menu < len(table):
            first, stop = table[menu, 0], table[menu, 0] + table[menu, 1]
            _propose(table, values, menu, at[menu], x, columns, new)
            saved += _saving(first, stop, new, (x, move, slope), hessian, columns)
            _adopt(first, stop, new, move, slope, hessian)
            placed += 1
            if placed < len(table):  # still setting every menu to its first option
                menu = placed
                continue
            if saved > most:
                most = saved
                for j in range(len(move)):
                    moves[user, j] = move[j]
            menu = 0
            while menu < len(table) and not 0 <= at[menu] + heading[menu] < options[user, menu]:
                heading[menu] = -heading[menu]
                menu += 1
            if menu < len(table):
                at[menu] += heading[menu]


def choose(problem: Objective, menus: Sequence[Menu], start: Floats, *, or_truth: bool) -> Floats:
    """Improve the feasible moves `start` in the menus' columns; the other columns stay.

    With `or_truth`, an attribute within its bounds may also stay true. A user's own cost function
    is not consulted: `own_cost.choose` does that.
    """
    columns = np.concatenate([np.arange(m.columns.start, m.columns.stop) for m in menus])
    listed, widths = np.array([menu.values.shape for menu in menus], dtype=np.int64).T
    firsts, sizes = np.cumsum(widths) - widths, listed * widths
    table = np.column_stack([firsts, widths, listed, np.cumsum(sizes) - sizes])
    values = np.concatenate([menu.values.ravel() for menu in menus])
    limits, x = problem.limits, problem.x.take(columns, axis=1)
    inside = (x >= limits.lower[columns]) & (x <= limits.upper[columns])
    options = listed + (inside.take(firsts, axis=1) & or_truth)
    hessian = problem.hessian.take(columns, axis=1)
    slope = problem.slope.take(columns, axis=1) + start @ hessian
    chosen = start.take(columns, axis=1)
    about = np.vstack([limits.world.scale, limits.direction, limits.default, problem.price_rows])
    listing = enumerable(menus, or_truth=or_truth) and not problem.separable
    (_enumerate if listing else _search)(
        (table, values, about.take(columns, axis=1)), (x, options, chosen, slope), hessian[columns]
    )
    moves = start.copy()
    moves[:, columns] = chosen
    return moves

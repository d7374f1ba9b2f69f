"""Best choices among listed values: each attribute stays true or takes a value from its menu.

Few combinations are enumerated. Otherwise attributes are improved one at a time until none can be,
which finds a good lie but proves nothing about the best one.
"""

import math
from collections.abc import Sequence

import numpy as np

from strategiclasso.game.limits import Menu
from strategiclasso.response.quadratic.objective import Objective
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.compiled import compiled, inner

MOST_ENUMERATED = 1024
"""The most combinations that are enumerated for each user."""

SWEEPS = 20
"""The most times that a search goes through the attributes."""


def enumerable(menus: Sequence[Menu], *, or_truth: bool) -> bool:
    """Whether `choose` is exact for these menus."""
    return math.prod(len(menu.values) + or_truth for menu in menus) <= MOST_ENUMERATED


@inner
def _propose(
    table: Ints, values: Floats, menu: int, option: int, x: Floats, scale: Floats, out: Floats
) -> None:
    """Write the move of one option into `out`. The option after the listed ones is the truth."""
    first, width, listed, offset = table[menu, 0], table[menu, 1], table[menu, 2], table[menu, 3]
    for j in range(first, first + width):
        value = values[offset + option * width + j - first] if option < listed else x[j]
        out[j] = (value - x[j]) / scale[j]


@inner
def _saving(
    first: int, stop: int, new: Floats, move: Floats, slope: Floats, hessian: Floats, c: float
) -> float:
    saving = 0.0
    for j in range(first, stop):
        change = new[j] - move[j]
        if change != 0.0:
            bend = 0.0
            for k in range(first, stop):
                bend += hessian[j, k] * (new[k] - move[k])
            saving -= change * (2 * slope[j] + bend) + c * (abs(new[j]) - abs(move[j]))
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
    c: float,
) -> None:
    table, values, scale = menus
    truths, options, moves, slopes = users
    new = np.empty(len(scale))
    for user in range(len(truths)):
        x, move, slope = truths[user], moves[user], slopes[user]
        for _ in range(SWEEPS):
            improved = False
            for menu in range(len(table)):
                first, stop = table[menu, 0], table[menu, 0] + table[menu, 1]
                best, most = -1, 0.0
                for option in range(options[user, menu]):
                    _propose(table, values, menu, option, x, scale, new)
                    saving = _saving(first, stop, new, move, slope, hessian, c)
                    if saving > most:
                        best, most = option, saving
                if best >= 0:
                    _propose(table, values, menu, best, x, scale, new)
                    _adopt(first, stop, new, move, slope, hessian)
                    improved = True
            if not improved:
                break


@compiled
def _enumerate(
    menus: tuple[Ints, Floats, Floats],
    users: tuple[Floats, Ints, Floats, Floats],
    hessian: Floats,
    c: float,
) -> None:
    """Visit every combination in the order of a reflected Gray code: one change a visit."""
    table, values, scale = menus
    truths, options, moves, slopes = users
    new, move = np.empty(len(scale)), np.empty(len(scale))
    at, heading = np.empty(len(table), np.int64), np.empty(len(table), np.int64)
    for user in range(len(truths)):
        x, slope = truths[user], slopes[user]
        for j in range(len(move)):
            move[j] = moves[user, j]
        at[:], heading[:] = 0, 1
        saved, most, menu, placed = 0.0, -np.inf, 0, 0
        while menu < len(table):
            first, stop = table[menu, 0], table[menu, 0] + table[menu, 1]
            _propose(table, values, menu, at[menu], x, scale, new)
            saved += _saving(first, stop, new, move, slope, hessian, c)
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
    solve = _enumerate if enumerable(menus, or_truth=or_truth) else _search
    solve(
        (table, values, limits.world.scale[columns]),
        (x, options, chosen, slope),
        hessian[columns],
        problem.cost.absolute,
    )
    moves = start.copy()
    moves[:, columns] = chosen
    return moves

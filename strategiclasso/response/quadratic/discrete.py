"""Best choices among listed values: each attribute stays true or takes a value from its menu.

Few combinations are enumerated. Otherwise attributes are improved one at a time until none can be,
which finds a good lie but proves nothing about the best one.

A category's values are nearly all zeros, so a step reads only the columns that it can touch.
"""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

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


class _Menus(NamedTuple):
    table: Ints
    """A row a menu: its first column, its width, its listed options, and the first one's number."""
    starts: Ints
    """For each option of all menus, where its entries start; and last, their number."""
    places: Ints
    values: Floats
    """The columns and values of the options' non-zero entries."""
    columns: Floats


class _Step(NamedTuple):
    touched: Ints
    """The columns that a step may change: those that `_open` lists, then the option's own."""
    new: Floats
    """The move in each of them."""


@inner
def _open(menus: _Menus, menu: int, x: Floats, move: Floats, step: _Step) -> int:
    """List the menu's columns in which the truth, the report or the default is not zero."""
    count, first = 0, menus.table[menu, 0]
    for j in range(first, first + menus.table[menu, 1]):
        step.touched[count] = j
        count += (x[j] != 0) | (move[j] != 0) | (menus.columns[_DEFAULT, j] != 0)
    return count


@inner
def _propose(menus: _Menus, menu: int, option: int, x: Floats, count: int, step: _Step) -> int:
    """Write one option's move, and return the number of columns that it touches.

    The option after the listed ones is the truth, and so is one that goes against a direction.
    """
    (table, starts, places, values, columns), (touched, new) = menus, step
    listed, at = option < table[menu, 2], table[menu, 3] + option
    for i in range(count):
        new[i] = 0.0 if listed else x[touched[i]]
    for entry in range(starts[at], starts[at + listed]):
        i = 0
        while i < count and touched[i] != places[entry]:
            i += 1
        touched[i], new[i], count = places[entry], values[entry], max(count, i + 1)
    for i in range(count):
        j = touched[i]
        allowed = columns[_DIRECTION, j] * (new[i] - x[j]) >= 0
        new[i] = (new[i] - x[j]) / columns[_SCALE, j] if allowed else 0.0
    return count


@inner
def _saving(
    count: int, step: _Step, user: tuple[Floats, Floats, Floats], hessian: Floats, columns: Floats
) -> float:
    (touched, new), (x, move, slope) = step, user
    saving, changed, disclosed, was_changed, was_disclosed = 0.0, False, False, False, False
    for i in range(count):
        j, bend = touched[i], 0.0
        if new[i] != move[j]:
            for k in range(count):
                bend += hessian[j, touched[k]] * (new[k] - move[touched[k]])
        saving -= (new[i] - move[j]) * (2 * slope[j] + bend)
        saving -= columns[_ABSOLUTE, j] * (abs(new[i]) - abs(move[j]))
    fixed, disclosure = columns[_FIXED, touched[0]], columns[_DISCLOSURE, touched[0]]
    for i in range(count if fixed or disclosure else 0):
        j = touched[i]
        hidden = (columns[_DEFAULT, j] - x[j]) / columns[_SCALE, j]
        changed, was_changed = changed | (new[i] != 0), was_changed | (move[j] != 0)
        disclosed |= abs(new[i] - hidden) > _SLACK
        was_disclosed |= abs(move[j] - hidden) > _SLACK
    paid = jumps_at(was_changed, was_disclosed, fixed, disclosure)
    return saving + (paid - jumps_at(changed, disclosed, fixed, disclosure))


@inner
def _adopt(count: int, step: _Step, move: Floats, slope: Floats, hessian: Floats) -> None:
    for i in range(count):
        j = step.touched[i]
        change, move[j] = step.new[i] - move[j], step.new[i]
        for k in range(len(slope) if change else 0):
            slope[k] += change * hessian[j, k]


@compiled
def _search(
    menus: _Menus, users: tuple[Floats, Ints, Floats, Floats], hessian: Floats, step: _Step
) -> None:
    truths, options, moves, slopes = users
    for user in range(len(truths)):
        x, move, slope = truths[user], moves[user], slopes[user]
        settled = 0  # the menus in a row that could not be improved, or just were
        for visit in range(SWEEPS * len(menus.table)):
            menu, best, most = visit % len(menus.table), -1, 0.0
            opened = _open(menus, menu, x, move, step)
            for option in range(options[user, menu]):
                count = _propose(menus, menu, option, x, opened, step)
                saving = _saving(count, step, (x, move, slope), hessian, menus.columns)
                if saving > most:
                    best, most = option, saving
            if best >= 0:
                _adopt(_propose(menus, menu, best, x, opened, step), step, move, slope, hessian)
            settled = 1 if best >= 0 else settled + 1
            if settled == len(menus.table):
                break


@compiled
def _enumerate(
    menus: _Menus,
    users: tuple[Floats, Ints, Floats, Floats],
    hessian: Floats,
    step: _Step,
    space: tuple[Floats, Ints, Ints],
) -> None:
    """Visit every combination in the order of a reflected Gray code: one change a visit."""
    (truths, options, moves, slopes), (move, at, heading) = users, space
    for user in range(len(truths)):
        x, slope = truths[user], slopes[user]
        for j in range(len(move)):
            move[j] = moves[user, j]
        for menu in range(len(at)):
            at[menu], heading[menu] = 0, 1
        saved, most, menu, placed = 0.0, -np.inf, 0, 0
        while menu < len(at):
            count = _propose(menus, menu, at[menu], x, _open(menus, menu, x, move, step), step)
            saved += _saving(count, step, (x, move, slope), hessian, menus.columns)
            _adopt(count, step, move, slope, hessian)
            placed += 1
            if placed < len(at):  # still setting every menu to its first option
                menu = placed
                continue
            if saved > most:
                most = saved
                for j in range(len(move)):
                    moves[user, j] = move[j]
            menu = 0
            while menu < len(at) and not 0 <= at[menu] + heading[menu] < options[user, menu]:
                heading[menu] = -heading[menu]
                menu += 1
            if menu < len(at):
                at[menu] += heading[menu]


@functools.lru_cache(maxsize=8)
def _packed(menus: tuple[Menu, ...]) -> tuple[Ints, tuple[Ints, Ints, Ints, Floats]]:
    """The menus' columns, and the fields of `_Menus` that list their options."""
    columns = np.concatenate([np.arange(m.columns.start, m.columns.stop) for m in menus])
    listed, widths = np.array([menu.values.shape for menu in menus], dtype=np.int64).T
    firsts = np.cumsum(widths) - widths
    table = np.column_stack([firsts, widths, listed, np.cumsum(listed) - listed])
    starts = np.cumsum(np.concatenate([[0], *((menu.values != 0).sum(axis=1) for menu in menus)]))
    places = [menu.values.nonzero()[1] + first for menu, first in zip(menus, firsts, strict=True)]
    values = [menu.values[menu.values != 0] for menu in menus]
    return columns, (table, starts, np.concatenate(places), np.concatenate(values))


def choose(problem: Objective, menus: Sequence[Menu], start: Floats, *, or_truth: bool) -> Floats:
    """Improve the feasible moves `start` in the menus' columns; the other columns stay.

    With `or_truth`, an attribute within its bounds may also stay true. A user's own cost function
    is not consulted: `own_cost.choose` does that.
    """
    columns, listing = _packed(tuple(menus))
    firsts, _, listed, _ = listing[0].T
    limits, x = problem.limits, problem.x.take(columns, axis=1)
    inside = (x >= limits.lower[columns]) & (x <= limits.upper[columns])
    options = listed + (inside.take(firsts, axis=1) & or_truth)
    hessian = problem.hessian.take(columns, axis=1)
    slope = problem.slope.take(columns, axis=1) + start @ hessian
    chosen = start.take(columns, axis=1)
    about = np.vstack([limits.world.scale, limits.direction, limits.default, problem.price_rows])
    packed, users = _Menus(*listing, about.take(columns, axis=1)), (x, options, chosen, slope)
    step = _Step(np.zeros(len(columns) + 1, np.int64), np.empty(len(columns) + 1))
    if enumerable(menus, or_truth=or_truth) and len(menus) > 1 and not problem.separable:
        space = np.empty(len(columns)), np.empty_like(listed), np.empty_like(listed)
        _enumerate(packed, users, hessian[columns], step, space)
    else:
        _search(packed, users, hessian[columns], step)
    moves = start.copy()
    moves[:, columns] = chosen
    return moves

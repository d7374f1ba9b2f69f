"""Fixed lies that need no knowledge of the statistician: a bandit's trials, an invader's lie."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from strategiclasso.incentives.lies import Free, Hide, Lie, OptOut, Scale, Shift
from strategiclasso.incentives.limits import Limits
from strategiclasso.runtime.arrays import Floats
from strategiclasso.strategies.behaviours.population import checked

Rule = Callable[[Limits, Floats], Floats]
"""From users' attributes to their reports."""

_FACTORS = (0.5, 1.5, 2.0)
_VALUES_TRIED = 8  # of each attribute that is limited to a list


@dataclass(frozen=True, eq=False)
class Arm:
    """One lie of a family."""

    family: str
    rule: Rule


def scaled(factor: float, limits: Limits, x: Floats) -> Floats:
    """The numbers' distances from their defaults, times `factor`."""
    return np.where(limits.continuous, limits.default + factor * (x - limits.default), x)


def shifted(amount: float | Floats, limits: Limits, x: Floats) -> Floats:
    """The numbers plus an amount."""
    return x + amount * limits.continuous


def opted_out(limits: Limits, x: Floats) -> Floats:
    """Every attribute at its default."""
    return np.tile(limits.default, (len(x), 1))


def _with(columns: slice, values: Floats, limits: Limits, x: Floats) -> Floats:
    reports = x.copy()
    reports[:, columns] = values
    return reports


def _nudged(column: int, sds: float, limits: Limits, x: Floats) -> Floats:
    reports = x.copy()
    reports[:, column] += sds * limits.world.scale[column]
    return reports


def _candidate(lie: Lie, place: int, limits: Limits, x: Floats) -> Floats:
    candidates = list(lie.candidates(x.copy(), limits.default.copy()))
    reports = np.asarray(candidates[place])
    shape = x.shape[1:] if reports.ndim == 1 else x.shape
    return np.broadcast_to(checked(reports, shape, f"the lie {lie.name}"), x.shape)


def _rules(lie: Lie, limits: Limits, x: Floats) -> Sequence[Rule]:
    if isinstance(lie, OptOut):
        return [opted_out]
    if isinstance(lie, Hide):
        spans = [f.columns for f in limits.world.fields if limits.movable[f.columns.start]]
        return [partial(_with, at, limits.default[at]) for at in spans]
    if isinstance(lie, Scale):
        return [partial(scaled, factor) for factor in _FACTORS]
    if isinstance(lie, Shift):
        return [partial(shifted, sign * size) for size in lie.sizes for sign in (1, -1)]
    if isinstance(lie, Free):
        numbers = np.flatnonzero(limits.continuous).tolist()
        return [partial(_nudged, j, sds) for j in numbers for sds in (1, -1)] + [
            partial(_with, menu.columns, values)
            for menu in limits.menus
            for values in menu.values[:: -(-len(menu.values) // _VALUES_TRIED)]
        ]
    count = len(list(lie.candidates(x.copy(), limits.default.copy())))
    return [partial(_candidate, lie, place) for place in range(count)]


def arms(
    lies: Sequence[Lie], limits: Limits, x: Floats, most: int, rng: np.random.Generator
) -> list[Arm]:
    """At most `most` simple lies, taken from the families in turn and at random within each."""
    families = []
    for lie in lies:
        rules = _rules(lie, limits, x)
        families.append([Arm(lie.name, rules[place]) for place in rng.permutation(len(rules))])
    in_turn = itertools.chain.from_iterable(itertools.zip_longest(*families))
    return [arm for arm in in_turn if arm is not None][:most]

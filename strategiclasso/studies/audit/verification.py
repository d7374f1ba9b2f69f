"""Which fields to verify, so that lying gains least once users have chosen again.

Sets of fields are enumerated where they are few. Otherwise fields are added greedily, trying first
those that carry most of the gain that is left. The figures carry no interval of their own.
"""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from strategiclasso.game.users import Users
from strategiclasso.response.best_response import union
from strategiclasso.response.held_out import SplitSample
from strategiclasso.runtime import parallel, progress
from strategiclasso.runtime.arrays import Floats

type Fields = frozenset[str]

_ONE_BY_ONE = 5  # larger sets grow by half at a time
_NEGLIGIBLE = 1e-3  # of the gain


@dataclass(frozen=True)
class Verified:
    """Some fields, and the mean gain that is left once they are locked."""

    fields: tuple[str, ...]
    regret: float
    spent: float | None = None


@dataclass(frozen=True)
class Verification:
    """What verifying fields would do."""

    steps: tuple[Verified, ...]
    """The best one, two, three, ... fields, up to the fewest that pass. Empty with prices."""
    plan: Verified | None
    """The best fields for the money or, without prices, the fewest that pass."""
    exhaustive: bool
    """Whether every set was tried."""


class GainLeft:
    """The users' gain under further locks, each set computed once."""

    def __init__(self, split: SplitSample, users: Users, gain: float, moves: Floats) -> None:
        self.split, self.users, self.gain = split, users, gain
        slow = split.held_out.asks_models or split.rule.group.cost.function
        self.most_sets, self.first_tries, self.tries = (8, 3, 1) if slow else (256, 12, 3)
        self.movable = [field.name for field in split.limits.movable_fields]
        self.known = {frozenset[str](): (gain, self._ranked(moves, self.movable))}

    def _ranked(self, moves: Floats, names: Iterable[str]) -> list[str]:
        """The fields that these moves misreport, by their shares of the gain."""
        split, world = self.split, self.split.limits.world
        problem = split.held_out.problem(self.users, split.limits, split.rule.group.cost)
        shares = self.users.weights @ problem.gain_by_column(moves)
        columns = {name: world.field_named(name).columns for name in names}
        misreported = [name for name, at in columns.items() if moves[:, at].any()]
        return sorted(misreported, key=lambda name: -abs(shares[columns[name]].sum()))

    def _solve(self, fields: Fields) -> tuple[float, list[str]]:
        split, group = self.split, self.split.rule.group
        limits = split.limits.locking(map(split.limits.world.field_named, fields))
        families = [group.lies.index(lie) for lie in group.without_dominated_lies().lies]
        moves = union(split.rule.responses(self.users, limits, families)).moves
        left = float(self.users.weights @ split.gains(self.users, moves))
        # A lock takes choices away, so a higher figure with it is the search's noise.
        return min(max(left, 0.0), self.gain), self._ranked(moves, self.movable)

    def best(self, sets: Sequence[Fields]) -> Fields:
        """That of these sets which leaves least; the first of equals."""
        new = [each for each in dict.fromkeys(sets) if each not in self.known]
        with progress.task("Verifying fields", len(new)) as advance:
            for fields, outcome in zip(new, parallel.locally(self._solve, new), strict=True):
                self.known[fields] = outcome
                advance(1)
        return min(sets, key=lambda each: self.known[each][0])

    def __call__(self, fields: Fields) -> float:
        return self.known[self.best([fields])][0]

    def leading(self, fields: Fields) -> list[str]:
        """The fields that users still misreport once these are locked, the weightiest first."""
        return self.known[self.best([fields])][1]

    def record(self, fields: Fields) -> Verified:
        """The set, with its fields in the order of the table."""
        return Verified(tuple(name for name in self.movable if name in fields), self(fields))


def _next_set(left: GainLeft, locked: Fields, threshold: float) -> Fields:
    leading = left.leading(locked)
    if len(locked) < (_ONE_BY_ONE if left.tries > 1 else 3):
        tries = left.tries if locked else left.first_tries
        return left.best([locked | {name} for name in leading[:tries]])
    few, many = 0, min(math.ceil(len(locked) / 2), len(leading))
    while many - few > 1 and left(locked | {*leading[:many]}) <= threshold and left.tries > 1:
        middle = (few + many) // 2  # these pass, so see whether fewer do
        few, many = (
            (few, middle) if left(locked | {*leading[:middle]}) <= threshold else (middle, many)
        )
    return locked | {*leading[:many]}


def by_count(left: GainLeft, threshold: float) -> Verification:
    """The best sets of growing size, until the gain left is within the threshold."""
    exhaustive = 2 ** len(left.movable) <= left.most_sets // 4
    locked, steps = frozenset[str](), list[Verified]()
    while left.leading(locked) and (not steps or left(locked) > threshold):
        if exhaustive:
            sets = itertools.combinations(left.movable, len(locked) + 1)
            locked = left.best(list(map(frozenset, sets)))
        else:
            locked = _next_set(left, locked, threshold)
        steps.append(left.record(locked))
        if left.gain <= threshold:
            break
    needed = steps and left.gain > threshold
    return Verification(tuple(steps), steps[-1] if needed else None, exhaustive)


def _affordable(prices: Mapping[str, float], spend: float, most: int) -> list[Fields] | None:
    """The affordable sets to which no field can be added; None if they are too many."""
    sets = [(frozenset[str](), 0.0)]
    for name, price in prices.items():
        sets += [(each | {name}, cost + price) for each, cost in sets if cost + price <= spend]
        if len(sets) > 64 * most:
            return None
    full = [
        fields
        for fields, cost in sets
        if all(cost + price > spend for name, price in prices.items() if name not in fields)
    ]
    return full if len(full) <= most else None


def _greedy(left: GainLeft, prices: Mapping[str, float], spend: float) -> Fields:
    """Add the field that removes most gain for its price, unless one field alone does better."""
    locked, singles = frozenset[str](), list[Fields]()
    while True:
        money = spend - sum(prices[name] for name in locked)
        names = [name for name in left.leading(locked) if prices.get(name, math.inf) <= money]
        tried = {name: locked | {name} for name in names[: left.first_tries]}
        if not tried:
            return left.best([locked, *singles])
        left.best(list(tried.values()))
        singles = singles or list(tried.values())
        worth = {n: (left(locked) - left(tried[n])) / max(prices[n], 1e-300) for n in tried}
        locked = tried[max(worth, key=lambda name: worth[name])]


def by_price(left: GainLeft, prices: Mapping[str, float], spend: float) -> Verification:
    """The set that leaves least within the money, without fields that add nothing to it."""
    sets = _affordable(prices, spend * (1 + 1e-12), left.most_sets)
    best = left.best(sets) if sets else _greedy(left, prices, spend)
    least = left(best)
    for name in sorted(best, key=lambda name: (-prices[name], name)):
        if left(best - {name}) <= least + _NEGLIGIBLE * left.gain:
            best -= {name}
    plan = replace(left.record(best), spent=float(sum(prices[name] for name in best)))
    return Verification((), plan, exhaustive=sets is not None)

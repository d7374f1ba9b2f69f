"""Which fields carry the gain, who gains most, and which field is worth verifying.

Lies are those of a bracket's rule, scored on its held-out fits. The figures describe; they carry
no interval of their own.
"""

from dataclasses import dataclass, replace

import numpy as np

from strategiclasso.equilibrium.group_verdict import Example, example
from strategiclasso.equilibrium.regret import UNION, Bracket
from strategiclasso.game.users import Users
from strategiclasso.response.held_out import SplitSample
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.decisions import decision
from strategiclasso.runtime.seeds import stream
from strategiclasso.tables.design import Design, Field
from strategiclasso.world.tabular import TableWorld

MOST_USERS = 4000
"""A larger table is described from a weighted sample of its rows."""
TOP_SHARE = 0.1
_GAINERS, _TRAITS, _VERIFIED = 5, 3, 12


@dataclass(frozen=True)
class FieldPart:
    """One field's part in the lies."""

    name: str
    kind: str
    low: float
    high: float
    """A number's lowest and highest report."""
    sd: float
    gain: float
    """Its Shapley share of the mean gain. The fields' shares add up to that gain."""
    changed: float
    """The share of users who misreport it."""
    direction: str
    """`up`, `down`, `outward` or `inward` (from or to its mean), `mixed`, `switch` or `none`."""
    size: float
    """The root-mean-square change of a number; the share of users who make the `switch`."""
    switch: tuple[str, ...]
    """The commonest change of level, from and to."""
    gain_if_verified: float | None
    """The mean gain that is left once users lie anew with this field locked, where it was tried."""


@dataclass(frozen=True)
class Gainer:
    """One row of the table."""

    row: str
    lie: Example


@dataclass(frozen=True)
class Trait:
    """How the users who gain most differ from all: a number's mean, or a level's share."""

    name: str
    level: str | None
    among_them: float
    among_all: float


@dataclass(frozen=True)
class GainBreakdown:
    """The lies that gave the lower bound on regret."""

    gain: float
    fields: tuple[FieldPart, ...]
    """By falling gain."""
    gainers: tuple[Gainer, ...]
    top_gain: float
    """The mean gain of the `TOP_SHARE` of users who gain most."""
    traits: tuple[Trait, ...]

    @decision
    def verify(self) -> FieldPart | None:
        """The field whose verification leaves the least gain, if any lowers it."""
        tried = [(f.gain_if_verified, f) for f in self.fields if f.gain_if_verified is not None]
        left, best = min(tried, key=lambda pair: pair[0], default=(self.gain, None))
        return best if left < self.gain else None


def _users(world: TableWorld, seed: int) -> tuple[Ints, Users]:
    rows: Ints = np.arange(len(world.spread))
    weights: np.ndarray = np.ones(len(rows))
    if len(rows) > MOST_USERS:
        picks, weights = world.weighted_picks(stream(seed, "anatomy"), MOST_USERS)
        rows, places = np.unique(picks, return_inverse=True)
        weights = np.bincount(places, weights)
    return rows, Users.of(world, world.rows.take(rows), weights / weights.sum())


def _habit(
    field: Field, users: Users, reports: Floats
) -> tuple[float, str, float, tuple[str, ...]]:
    """The `changed`, `direction`, `size` and `switch` of one field."""
    change, weights = (reports - users.x)[:, field.columns], users.weights
    changed = change.any(axis=1)
    if not changed.any():
        return 0.0, "none", 0.0, ()
    share = float(weights @ changed)
    if field.levels:
        count = len(field.levels)
        pairs = field.codes(users.x) * count + field.codes(reports)
        shares = np.bincount(pairs[changed], weights[changed])
        switch = tuple(field.levels[at] for at in divmod(int(shares.argmax()), count))
        return share, "switch", float(shares.max()), switch
    size = float(np.sqrt(weights @ change[:, 0] ** 2))
    mean, tilt = (weights * change[:, 0] / size) @ users.z[:, [-1, field.start]]
    direction = "mixed"
    if max(abs(mean), abs(tilt)) >= 0.5:  # one pattern explains a quarter of the changes
        signs = ("down", "up") if abs(mean) > abs(tilt) else ("inward", "outward")
        direction = signs[int(max(mean, tilt, key=abs) > 0)]
    return share, direction, size, ()


def _moves(split: SplitSample, users: Users, lie: str) -> Floats:
    if lie == UNION:
        return split.rule.choose(users, split.limits).moves
    family = [each.name for each in split.rule.group.lies].index(lie)
    return split.rule.responses(users, split.limits, [family])[0].moves


def _gain_without(evidence: Bracket, users: Users, field: Field) -> float:
    limits = evidence.split.limits
    movable = limits.movable & ~limits.marking(field.columns)
    menus = tuple(menu for menu in limits.menus if menu.columns != field.columns)
    locked = replace(evidence.split, limits=replace(limits, movable=movable, menus=menus))
    gains = evidence.split.gains(users, _moves(locked, users, evidence.best))
    return max(float(users.weights @ gains), 0.0)


def _traits(design: Design, users: Users, top: Floats) -> tuple[Trait, ...]:
    """The fields in which users weighted by `top` are furthest from all, in standard deviations."""
    found = []
    for field in design.fields:
        values = users.x[:, field.columns]
        if field.levels:
            values = np.column_stack([1 - values.sum(axis=1), values])
        theirs, everyone = top @ values, users.weights @ values
        sd = np.sqrt(users.weights @ (values - everyone) ** 2)
        apart = (theirs - everyone) / np.where(sd > 0, sd, np.inf)
        at = int(apart.argmax())
        level = field.levels[at] if field.levels else None
        if abs(apart[at]) >= 0.3:
            trait = Trait(field.name, level, float(theirs[at]), float(everyone[at]))
            found.append((abs(apart[at]), trait))
    return tuple(trait for _, trait in sorted(found, key=lambda pair: -pair[0])[:_TRAITS])


def anatomy(evidence: Bracket, design: Design, seed: int) -> GainBreakdown:
    """Take the bracket's lies apart."""
    split, world = evidence.split, evidence.split.limits.world
    assert isinstance(world, TableWorld)
    rows, users = _users(world, seed)
    moves = _moves(split, users, evidence.best)
    problem = split.held_out.problem(users, split.limits, split.rule.group.cost)
    gains, shares = problem.gain(moves), users.weights @ problem.gain_by_column(moves)
    reports = split.limits.reports(users.x, moves)

    parts = {field: float(shares[field.columns].sum()) for field in design.fields}
    ranked = sorted(parts, key=lambda field: -abs(parts[field]))
    misreported = [field for field in ranked if moves[:, field.columns].any()]
    tried = misreported[:_VERIFIED]
    left = parallel.locally(lambda field: _gain_without(evidence, users, field), tried)
    gain = float(users.weights @ gains)
    # A lock takes choices away, so a higher figure with it is the search's noise.
    verified = {field: min(rest, gain) for field, rest in zip(tried, left, strict=True)}

    order = np.argsort(-gains, kind="stable")
    before = np.cumsum(users.weights[order]) - users.weights[order]
    top = np.zeros(len(users))
    top[order] = np.clip(TOP_SHARE - before, 0, users.weights[order]) / TOP_SHARE
    told = replace(evidence, users=users, moves=moves)
    alike = np.unique(users.x[order], axis=0, return_index=True)[1]  # show equal users once
    return GainBreakdown(
        gain=gain,
        fields=tuple(
            FieldPart(
                field.name,
                field.kind,
                float(split.limits.lower[field.start]),
                float(split.limits.upper[field.start]),
                float(world.scale[field.start]),
                parts[field],
                *_habit(field, users, reports),
                verified.get(field),
            )
            for field in ranked
        ),
        gainers=tuple(
            Gainer(str(design.rows[rows[user]]), example(told, int(user), float(gains[user])))
            for user in order[np.sort(alike)[:_GAINERS]]
            if gains[user] > 0
        ),
        top_gain=float(top @ gains),
        traits=_traits(design, users, top) if gains.max() > 0 else (),
    )

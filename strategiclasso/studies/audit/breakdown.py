"""Which fields carry the gain, who gains most, and which field is worth verifying.

Lies are those of a bracket's rule, scored on its held-out fits. The figures describe; they carry
no interval of their own.
"""

from dataclasses import dataclass, replace

import numpy as np

from strategiclasso.equilibrium.group_verdict import Example, example
from strategiclasso.equilibrium.regret import UNION, Bracket
from strategiclasso.game.motives import ACCURACY
from strategiclasso.game.users import Users
from strategiclasso.response.held_out import SplitSample
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.decisions import decision
from strategiclasso.runtime.seeds import stream
from strategiclasso.studies.audit.leeway import Leeway, leeway
from strategiclasso.studies.audit.verification import GainLeft, Verification, by_count, by_price
from strategiclasso.tables.design import Design, Field
from strategiclasso.world.tabular import WITHHELD, TableWorld

MOST_USERS = 4000
"""A larger table is described from a weighted sample of its rows."""
TOP_SHARE = 0.1
_MOST_CELLS, _FEWEST_USERS, _USERS_IF_SEARCHED = 200_000, 500, 96
_GAINERS, _TRAITS = 5, 3

type Money = tuple[dict[str, float], float]
"""The price of verifying each field, and what may be spent."""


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
    verification: Verification | None
    leeway: Leeway | None
    """Under `accuracy`: what users who want a high or a low prediction could do."""

    @decision
    def verify(self) -> FieldPart | None:
        """The field whose verification leaves the least gain, if any lowers it."""
        tried = [(f.gain_if_verified, f) for f in self.fields if f.gain_if_verified is not None]
        left, best = min(tried, key=lambda pair: pair[0], default=(self.gain, None))
        return best if left < self.gain else None


def _users(split: SplitSample, seed: int) -> tuple[Ints, Users]:
    world, group = split.limits.world, split.rule.group
    assert isinstance(world, TableWorld)
    most = int(np.clip(_MOST_CELLS // world.p, _FEWEST_USERS, MOST_USERS))
    most = _USERS_IF_SEARCHED if split.held_out.asks_models else most
    rows: Ints = np.arange(len(world.spread))
    weights: np.ndarray = np.ones(len(rows))
    if len(rows) > most:
        picks, weights = world.weighted_picks(stream(seed, "anatomy"), most)
        rows, places = np.unique(picks, return_inverse=True)
        weights = np.bincount(places, weights)
    users = Users.of(world, world.rows.take(rows), weights / weights.sum())
    return rows, users.wanting(group.wants, (seed, "anatomy"))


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
        levels, count = (*field.levels, WITHHELD), len(field.levels) + 1
        told = np.where(reports[:, field.start] == field.mark, count - 1, field.codes(reports))
        pairs = field.codes(users.x) * count + told
        shares = np.bincount(pairs[changed], weights[changed])
        switch = tuple(levels[at] for at in divmod(int(shares.argmax()), count))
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


def _top_weights(gains: Floats, weights: Floats) -> Floats:
    """The `TOP_SHARE` who gain most, as weights that sum to 1. Equal gains are treated alike."""
    rank = np.unique(-np.round(gains / (np.abs(gains).max() or 1.0), 9), return_inverse=True)[1]
    mass = np.bincount(rank, weights)
    inside = np.clip(TOP_SHARE - (np.cumsum(mass) - mass), 0, mass) / mass
    return weights * inside[rank] / TOP_SHARE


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


def anatomy(
    evidence: Bracket, design: Design, seed: int, threshold: float, money: Money | None
) -> GainBreakdown:
    """Take the bracket's lies apart, and find what to verify."""
    split, world, group = evidence.split, evidence.split.limits.world, evidence.split.rule.group
    rows, users = _users(split, seed)
    moves = _moves(split, users, evidence.best)
    problem = split.held_out.problem(users, split.limits, group.cost)
    gains, shares = problem.gain(moves), users.weights @ problem.gain_by_column(moves)
    reports, gain = split.limits.reports(users.x, moves), float(users.weights @ gains)

    parts = {field: float(shares[field.columns].sum()) for field in design.fields}
    ranked = sorted(parts, key=lambda field: -abs(parts[field]))
    left = GainLeft(split, users, max(gain, 0.0), moves)
    verification = by_price(left, *money) if money else by_count(left, threshold)
    alone = left.leading(frozenset())[: left.first_tries]
    left.best([frozenset(), *(frozenset([name]) for name in alone)])
    verified = {min(fields): rest for fields, (rest, _) in left.known.items() if len(fields) == 1}

    order = np.argsort(-gains, kind="stable")
    top = _top_weights(gains, users.weights)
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
                verified.get(field.name),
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
        verification=verification,
        leeway=leeway(split, users) if group.wants == ACCURACY else None,
    )

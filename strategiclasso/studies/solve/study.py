"""`solve`: the users' rules and the statistician's model at which play comes to rest."""

import math
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import ClassVar, Literal

import numpy as np
lazy import pandas as pd

from strategiclasso.equilibrium.fixed_point import Course, FixedPoint, is_stable
from strategiclasso.equilibrium.verdict import FEWEST_FITS, FITS_TO_CERTIFY, check_fits
from strategiclasso.game.rules import Replaced, Scaled
from strategiclasso.game.tolerance import threshold_of
from strategiclasso.response.estimate import Estimate, Interval
from strategiclasso.runtime import parallel, progress
from strategiclasso.runtime.arrays import Floats
from strategiclasso.scenario.scenario import Scenario, as_scenario
from strategiclasso.scenario.unused import unused_in_solving
from strategiclasso.simulation.cohort import Cohort
from strategiclasso.simulation.ending import NEAR_TRUTH
from strategiclasso.simulation.replies import Replies
from strategiclasso.simulation.schedule import Schedule
from strategiclasso.strategies.behaviours.responders import AlwaysTruthful
from strategiclasso.studies.result import Result
from strategiclasso.studies.solve.accounts import Losses, by_block, losses, regret_of_staying

type Outcome = Literal["truthful", "lying", "none_found"]

_OTHER_STARTS = {"all triple their numbers": Scaled(3.0), "all withhold everything": Replaced()}
_ROUGHLY, _OTHER_SIZE = 0.01, 1.2  # the precision of other starts; the factor that tells lies apart


@dataclass(frozen=True)
class GroupAtRest:
    """One group at the rest point. Losses are expectations under the true β, with costs."""

    name: str
    deviation_rate: float
    lie_size: float
    loss: float
    loss_if_all_honest: float
    liar_loss: float
    liar_loss_if_all_honest: float
    """What the same users would lose in a world where nobody lies."""
    honest_loss: float
    honest_loss_if_all_honest: float
    regret: Interval
    """What its users could still gain by leaving their rule, net of effort."""
    threshold: float
    replies: bool
    """False for a group that stays honest whatever it could gain."""


@dataclass(frozen=True)
class Elsewhere:
    """Where another start ends, if that is not where honesty does."""

    start: str
    outcome: Outcome
    course: Course
    deviation_rate: float
    lie_size: float


@dataclass(frozen=True, repr=False)
class Solution(Result):
    """The rest point that play reaches from honesty."""

    command: ClassVar[str] = "solve"
    scenario: Scenario
    outcome: Outcome
    course: Course
    """Without a rest point, whether lies grow without limit or replies go round."""
    stable: bool | None
    n: int
    statistician: str
    feedback: float
    coefficients: dict[str, float]
    """The mean β̂, by column. Empty without a rest point, as are the next three."""
    coefficients_if_all_honest: dict[str, float]
    groups: tuple[GroupAtRest, ...]
    errors: tuple[Estimate, ...]
    """The predictions' mean squared distance from the ideals: at rest, and if all were honest."""
    others: tuple[Elsewhere, ...]

    @property
    def coef(self) -> list[float]:
        """The mean β̂."""
        return list(self.coefficients.values())

    @property
    def statistician_loss(self) -> float:
        """The predictions' mean squared distance from the ideals, with the reports as they are."""
        return self.errors[0].mean if self.errors else math.nan

    @property
    def table(self) -> pd.DataFrame:
        """A row for each group."""
        rows = (
            asdict(g) | {f"regret_{k}": v for k, v in vars(g.regret).items()} for g in self.groups
        )
        return pd.DataFrame(rows).drop(columns="regret", errors="ignore")

    @property
    def unused_keys(self) -> dict[str, str]:
        return unused_in_solving(self.scenario)


def _lying(moves: Floats) -> tuple[float, float]:
    """The deviation rate, and the liars' mean distance from the truth."""
    sizes = np.linalg.norm(moves, axis=1)
    return float(np.mean(sizes > 0)), float(sizes.sum() / (np.count_nonzero(sizes) or 1))


def _outcome(point: FixedPoint) -> Outcome:
    if point.course != "rest":
        return "none_found"
    return "truthful" if _lying(point.moves)[0] <= NEAR_TRUTH else "lying"


def _other_ends(replies: Replies, first: FixedPoint) -> tuple[Elsewhere, ...]:
    limits, people, known = replies.game.limits, replies.population.users, [first]

    def alike(one: FixedPoint, other: FixedPoint) -> bool:
        (rate, size), (other_rate, other_size) = _lying(one.moves), _lying(other.moves)
        if _outcome(one) != "lying" or _outcome(other) != "lying":
            return (_outcome(one), one.course) == (_outcome(other), other.course)
        return (
            abs(rate - other_rate) <= NEAR_TRUTH
            and 1 / _OTHER_SIZE < size / other_size < _OTHER_SIZE
        )

    others = []
    for name, rule in _OTHER_STARTS.items():
        start = limits.moves_to(people.x, limits.accepted(people.x, rule.reports(people, limits)))
        point = replies.rest_from(start, _ROUGHLY)
        if not any(alike(point, each) for each in known):
            known.append(point)
            others.append(Elsewhere(name, _outcome(point), point.course, *_lying(point.moves)))
    return tuple(others)


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else math.nan


def _at_rest(
    fresh: Replies, cohort: Cohort, moves: Floats, both: Sequence[Losses], fits: int
) -> GroupAtRest:
    """`both` holds the losses at rest, and if all were honest."""
    at, liars = cohort.members, moves[cohort.members].any(axis=1)
    (lost, honest), (rate, size) = (each.loss[at] for each in both), _lying(moves[at])
    return GroupAtRest(
        name=cohort.group.name,
        deviation_rate=rate,
        lie_size=size,
        loss=_mean(lost),
        loss_if_all_honest=_mean(honest),
        liar_loss=_mean(lost[liars]),
        liar_loss_if_all_honest=_mean(honest[liars]),
        honest_loss=_mean(lost[~liars]),
        honest_loss_if_all_honest=_mean(honest[~liars]),
        regret=regret_of_staying(fresh, cohort, moves, fits),
        threshold=threshold_of(fresh.game.tolerance, cohort.stake, _mean(honest)),
        replies=bool(fresh.free[at].any()),
    )


def _all_honest(scenario: Scenario) -> Replies:
    """The same fresh users, before a statistician who knows that none of them lies."""
    groups = [each.model_copy(update={"behaviour": AlwaysTruthful()}) for each in scenario.users]
    return Replies(Schedule(scenario.model_copy(update={"users": groups})), "fresh")


def _is_stable(replies: Replies, moves: Floats, scenario: Scenario) -> bool:
    """Under a push that enlarges the lies or, at the truth, makes everybody exaggerate."""
    outward = Scaled(2.0).moves(replies.population.users, replies.game.limits)
    push = (moves if np.any(moves, axis=1).mean() > NEAR_TRUTH else outward) * replies.free[:, None]
    return is_stable(replies, moves, push, max(group.revise for group in scenario.users) or 1.0)


def _column_names(replies: Replies) -> list[str]:
    fields = replies.game.world.fields
    widths = (field.columns.stop - field.columns.start for field in fields)
    return [
        f"{field.name}={field.labels[1 + at]}" if field.labels else field.name
        for field, width in zip(fields, widths, strict=True)
        for at in range(width)
    ]


def solve(
    scenario: Scenario | str | os.PathLike[str], *, fits: int | None = None, jobs: int | None = None
) -> Solution:
    """Find where play comes to rest, once all of the scenario's events have happened.

    Parameters
    ----------
    scenario : Scenario, path or str
        A scenario, its file, or the name of a bundled one.
    fits : int, optional
        The fresh fits that verify the rest point; 2,000 by default.
    jobs : int, optional
        The number of workers; all cores by default.

    Returns
    -------
    Solution
        `outcome`, `stable`, `coef`, `statistician_loss`, and the DataFrame `table`.

    Examples
    --------
    >>> sl.solve("escalation").outcome
    'none_found'
    """
    schedule = Schedule(scenario := as_scenario(scenario))
    last = schedule.stage(scenario.rounds - 1)
    if fits is None:
        fits = FITS_TO_CERTIFY if last.statistician.estimator.is_affine else FEWEST_FITS
    check_fits(fits)
    with parallel.workers(jobs), progress.task("Solving", 4) as advance:
        replies = Replies(schedule, "solve")
        point = replies.rest_from(replies.honesty)
        advance(1)
        both, groups, stable = list[Losses](), list[GroupAtRest](), None
        if point.course == "rest":
            fresh = Replies(schedule, "fresh")
            moves = fresh.following(replies.cohorts)
            both = [losses(fresh, moves, fits), losses(_all_honest(scenario), 0 * moves, fits)]
            groups = [_at_rest(fresh, cohort, moves, both, fits) for cohort in fresh.cohorts]
            advance(1)
            stable = not replies.share or _is_stable(replies, point.moves, scenario)
        advance(1)
        others = _other_ends(replies, point) if replies.share else ()
    names = _column_names(replies)
    coefs = [dict(zip(names, each.coef.tolist(), strict=True)) for each in both] or [{}, {}]
    return Solution(
        scenario=scenario,
        outcome=_outcome(point),
        course=point.course,
        stable=stable,
        n=last.n,
        statistician=last.statistician.label,
        feedback=replies.share,
        coefficients=coefs[0],
        coefficients_if_all_honest=coefs[1],
        groups=tuple(groups),
        errors=tuple(by_block(each.squared_error) for each in both),
        others=others,
    )

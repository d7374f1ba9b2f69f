"""What a bracket says about one group, in plain numbers."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from strategiclasso.equilibrium.regret import UNION, Bracket
from strategiclasso.equilibrium.user_types import UserType, user_types
from strategiclasso.equilibrium.validity import ONLY_SEARCHED, validity
from strategiclasso.game.game import Game
from strategiclasso.game.tolerance import is_estimated, threshold_of
from strategiclasso.response.estimate import Estimate, Interval
from strategiclasso.response.expected_loss import pool
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.decisions import decision

Verdict = Literal["not_equilibrium", "equilibrium", "undecided"]


@dataclass(frozen=True)
class Example:
    """One user's truth beside her best report. The three options are means over her beliefs."""

    truth: dict[str, float | str]
    report: dict[str, float | str]
    effects: dict[str, float]
    """For each attribute that she changes, what the change adds to her prediction on average.
    The attributes that move the prediction most, in root mean square, come first."""
    ideal: float
    truthful_prediction: float
    lying_prediction: float
    gain: float


@dataclass(frozen=True)
class GroupVerdict:
    """One group's incentives. Losses and gains are in the units of its motive's loss."""

    name: str
    prior: str
    wants: str
    verdict: Verdict
    fits: int
    stake: float
    threshold: float
    """The tolerance, in units of loss."""
    truthful_loss: Estimate
    squared_error: Estimate
    """The mean squared distance of honest users' predictions from their ideals."""
    error_after_lying: Estimate | None
    """The same once they tell the best lie. None in results of format 1."""
    ideal_variance: float
    regret: Interval
    """The upper bound is infinite where a search is all that there is."""
    approximate: bool
    """Whether the upper bound lacks the moments or the fits that its interval assumes.
    Such a bound certifies nothing."""
    lies: dict[str, Estimate]
    """Each family's held-out mean gain."""
    best_lie: str
    """The family that gave the lower bound, or `union` if each user picks her own."""
    gain: Estimate
    """Its held-out mean gain."""
    share_gaining: float
    """The share of users who gain more than the threshold by it."""
    example: Example | None
    """The median one of those users."""
    uninformative: bool
    lam: float
    size: float
    unconverged: int
    types: tuple[UserType, ...] = ()
    """Each type of user, where there are few."""
    doubts: tuple[str, ...] = ()
    """Why the verdict cannot be `equilibrium`, however low the upper bound, in whole sentences."""

    @decision
    def worse_than_constant(self) -> bool:
        """Whether predicting one number for everybody would be more accurate."""
        return self.squared_error.mean > self.ideal_variance

    @decision
    def useful(self) -> bool:
        """Whether the model is informative and no worse than a constant."""
        return not (self.uninformative or self.worse_than_constant)


def example(evidence: Bracket, user: int, gain: float) -> Example:
    """One of the bracket's users, told in the attributes' own names and units."""
    limits, users, move = evidence.split.limits, evidence.users, evidence.moves[user]
    truth, fields = users.x[user], limits.world.fields
    report = limits.reports(truth[None], move[None])[0]
    expected = evidence.split.held_out.explain(limits, users, user, move)
    return Example(
        truth={field.name: field.told(truth) for field in fields},
        report={field.name: field.told(report) for field in fields},
        effects=expected.effects,
        ideal=expected.ideal,
        truthful_prediction=expected.truthful_prediction,
        lying_prediction=expected.truthful_prediction + sum(expected.effects.values()),
        gain=gain,
    )


def _median_gainer(evidence: Bracket, gains: Floats, threshold: float) -> Example | None:
    gaining = np.flatnonzero(gains > threshold)
    if not len(gaining):
        return None
    ordered = gaining[np.argsort(gains[gaining])]
    reached = np.cumsum(evidence.users.weights[ordered])
    user = int(ordered[np.searchsorted(reached, reached[-1] / 2)])
    return example(evidence, user, float(gains[user]))


def read_bracket(
    evidence: Bracket, game: Game, *, certifiable: bool, loss_risk: float
) -> GroupVerdict:
    """Read a bracket. `certifiable` says that there are fits enough to call an equilibrium.

    Where the threshold is a share of the truthful loss, regret must clear its bounds, which fail
    with a chance of `loss_risk`.
    """
    world, split, users = game.world, evidence.split, evidence.users
    group = split.rule.group
    stake, variance = group.stake(world), group.prior.ideal_variance(world)
    loss, margin = evidence.truthful_loss.mean, evidence.truthful_loss.margin(loss_risk / 2)
    least, threshold, most = (
        threshold_of(game.tolerance, stake, each) for each in (loss - margin, loss, loss + margin)
    )
    fits = pool([split.rule.loss, split.held_out])
    valid = validity(fits, game, group, threshold)
    regret = Interval(evidence.regret.lower, evidence.regret.upper + valid.allowance)
    verdict: Verdict = "undecided"
    if regret.lower > most and (valid.holds or not is_estimated(game.tolerance)):
        verdict = "not_equilibrium"
    elif regret.upper <= least and certifiable and valid.holds and not game.doubts:
        verdict = "equilibrium"
    gains, doubts = split.gains(users, evidence.moves), game.doubts + valid.doubts
    unlisted = not np.isfinite(evidence.ceiling.blocks).all()
    if verdict == "undecided" and regret.upper > least and (unlisted or np.isinf(regret.upper)):
        doubts += (ONLY_SEARCHED,)
    negligible = threshold * (variance / stake if stake else 1.0)  # as a variance of predictions
    return GroupVerdict(
        name=group.name,
        prior=group.prior.label,
        wants=group.wants.label,
        verdict=verdict,
        fits=fits.count,
        stake=stake,
        threshold=threshold,
        truthful_loss=evidence.truthful_loss,
        squared_error=evidence.squared_error,
        error_after_lying=evidence.error_after_lying,
        ideal_variance=variance,
        regret=regret,
        approximate=not valid.holds,
        lies={name: gain for name, gain in evidence.gains.items() if name != UNION},
        best_lie=evidence.best,
        gain=evidence.gains[evidence.best],
        share_gaining=float(np.average(gains > threshold, weights=users.weights)),
        example=_median_gainer(evidence, gains, threshold),
        uninformative=bool(stake == 0 or fits.prediction_variance(world) <= negligible),
        lam=fits.lam / fits.weight,
        size=fits.size / fits.weight,
        unconverged=round(fits.unconverged * fits.count),
        types=user_types(evidence, bounded_above=certifiable and valid.holds and not game.doubts),
        doubts=doubts,
    )

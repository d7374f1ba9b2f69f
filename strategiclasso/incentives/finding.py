"""What a bracket says about one group, in plain numbers."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from strategiclasso.incentives.estimate import Estimate, Interval
from strategiclasso.incentives.game import Game
from strategiclasso.incentives.moments import Moments
from strategiclasso.incentives.regret import UNION, Bracket
from strategiclasso.incentives.tolerance import is_estimated, threshold_of
from strategiclasso.incentives.validity import validity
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
class Finding:
    """One group's incentives. Losses and gains are in squared units of the outcome."""

    name: str
    prior: str
    verdict: Verdict
    fits: int
    stake: float
    threshold: float
    """The tolerance, in units of loss."""
    truthful_loss: Estimate
    regret: Interval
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
    doubts: tuple[str, ...] = ()
    """Why the verdict cannot be `equilibrium`, however low the upper bound, in whole sentences."""

    @decision
    def worse_than_constant(self) -> bool:
        """Whether predicting one number for everybody would lose less."""
        return self.truthful_loss.mean > self.stake

    @decision
    def useful(self) -> bool:
        """Whether the model is informative and no worse than a constant."""
        return not (self.uninformative or self.worse_than_constant)


def example(evidence: Bracket, user: int, gain: float) -> Example:
    """One of the bracket's users, told in the attributes' own names and units."""
    limits, moments = evidence.plan.limits, evidence.held_out
    x, z, move = evidence.users.x[user], evidence.users.z[user], evidence.moves[user]
    report = limits.reports(x[None], move[None])[0]
    fields = limits.world.fields
    sway = {
        field: move[at] @ moments.curvature[at, at] @ move[at]
        for field in fields
        if move[at := field.columns].any()
    }
    prediction, error = moments.prediction / moments.weight, moments.error / moments.weight
    effects = move * prediction[:-1]
    return Example(
        truth={field.name: field.told(x) for field in fields},
        report={field.name: field.told(report) for field in fields},
        effects={
            field.name: float(effects[field.columns].sum())
            for field in sorted(sway, key=lambda field: -sway[field])
        },
        ideal=float(z @ (prediction - error) + evidence.users.offset[user]),
        truthful_prediction=float(z @ prediction),
        lying_prediction=float(z @ prediction + effects.sum()),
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


def finding(evidence: Bracket, game: Game, *, certifiable: bool, loss_risk: float) -> Finding:
    """Read a bracket. `certifiable` says that there are fits enough to call an equilibrium.

    Where the threshold is a share of the truthful loss, regret must clear its bounds, which fail
    with a chance of `loss_risk`.
    """
    world, plan, users = game.world, evidence.plan, evidence.users
    stake = plan.group.prior.stake(world)
    loss, margin = evidence.truthful_loss.mean, evidence.truthful_loss.margin(loss_risk / 2)
    least, threshold, most = (
        threshold_of(game.tolerance, stake, each) for each in (loss - margin, loss, loss + margin)
    )
    fits = Moments.pool([plan.moments, evidence.held_out])
    valid = validity(fits, game, plan.group, threshold)
    regret = Interval(evidence.regret.lower, evidence.regret.upper + valid.allowance)
    verdict: Verdict = "undecided"
    if regret.lower > most and (valid.holds or not is_estimated(game.tolerance)):
        verdict = "not_equilibrium"
    elif regret.upper <= least and certifiable and valid.holds and not game.doubts:
        verdict = "equilibrium"
    spread = np.vdot(fits.curvature, world.user_covariance)
    gains = plan.gains(users, evidence.moves, evidence.held_out)
    return Finding(
        name=plan.group.name,
        prior=plan.group.prior.label,
        verdict=verdict,
        fits=fits.count,
        stake=stake,
        threshold=threshold,
        truthful_loss=evidence.truthful_loss,
        regret=regret,
        approximate=not valid.holds,
        lies={name: gain for name, gain in evidence.gains.items() if name != UNION},
        best_lie=evidence.best,
        gain=evidence.gains[evidence.best],
        share_gaining=float(np.average(gains > threshold, weights=users.weights)),
        example=_median_gainer(evidence, gains, threshold),
        uninformative=bool(stake == 0 or spread <= threshold),
        lam=fits.lam / fits.weight,
        size=fits.size / fits.weight,
        unconverged=round(fits.unconverged * fits.count),
        doubts=game.doubts + valid.doubts,
    )

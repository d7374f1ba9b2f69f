"""The verdict: is every group's regret within the tolerance?

An early look ends a game in which every group clearly gains by lying. After it, fits are doubled
until the brackets decide or the budget is spent. The early look has a tenth of the 5% risk. The
rest is shared equally among the other looks that the budget allows, and all of it among the groups.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from strategiclasso.equilibrium.group_verdict import GroupVerdict, Verdict, read_bracket
from strategiclasso.equilibrium.regret import BATCHES, Bracket, bracket, optimum, truthful_loss
from strategiclasso.equilibrium.user_types import MOST_TYPES
from strategiclasso.equilibrium.validity import (
    HEAVY_LOSSES,
    MOST_FITS,
    ONLY_SEARCHED,
    fits_for_rare,
)
from strategiclasso.game.game import Game, Group
from strategiclasso.game.tolerance import Tolerance, is_estimated, threshold_of
from strategiclasso.response.blocks import blocks_for, is_quadratic, memory_for, simulate
from strategiclasso.response.estimate import RISK
from strategiclasso.response.expected_loss import ExpectedLoss, pool
from strategiclasso.runtime import parallel, progress
from strategiclasso.runtime.decisions import decision
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.seeds import Seed

FEWEST_FITS = 32
FITS_TO_REFUTE = 256
FITS_TO_CERTIFY = 2000
FITS_OF_A_SLOW_MODEL = 64
"""The most that a model which is not affine gets, unless a verdict is in reach."""
_FEWEST_BLOCKS = 2 * BATCHES
_IN_REACH = 1.25  # times the threshold: an upper bound that more fits may bring below it
_RISK_ON_THE_LOSS = 0.2  # the share of the risk, where the tolerance is a share of the loss
_EARLY_RISK = 0.1 * RISK
_MOST_IN_PARALLEL = 1200  # attributes: each worker of a bracket holds several p × p matrices
_A_FRESH_LOOK = 16  # times the fits: an interval a quarter as wide


@dataclass(frozen=True)
class GameVerdict:
    """The verdict on one game, and each group's part in it."""

    verdict: Verdict
    n: int
    tolerance: Tolerance
    groups: tuple[GroupVerdict, ...]
    fits_needed: int | None = None
    """If undecided: roughly the fits in all that may decide, or None if more will not help."""

    @property
    def fits(self) -> int:
        """The most fits that any prior had."""
        return max(group.fits for group in self.groups)

    @property
    def doubts(self) -> tuple[str, ...]:
        """Why the groups that are undecided can get no certificate."""
        undecided = (group for group in self.groups if group.verdict == "undecided")
        return tuple(dict.fromkeys(doubt for group in undecided for doubt in group.doubts))

    @property
    def uninformative(self) -> bool:
        """Whether, under any group's prior, predictions hardly differ between users."""
        return any(group.uninformative for group in self.groups)

    @decision
    def useful(self) -> bool:
        """Whether the model is informative and no worse than a constant, for every group."""
        return all(group.useful for group in self.groups)

    @decision
    def passes_gate(self) -> bool:
        """Whether truth-telling is an equilibrium under a useful model."""
        return self.verdict == "equilibrium" and self.useful


def check_fits(fits: int) -> None:
    """Refuse a number of fits that is too small to give an interval, or too large to finish."""
    if not FEWEST_FITS <= fits <= MOST_FITS:
        raise InputError(f"fits should be between {FEWEST_FITS} and {MOST_FITS:,} (got {fits})")


def _looks(game: Game, budget: int) -> list[int]:
    rare = max(fits_for_rare(game, group) for group in game.groups)
    first = max(FITS_TO_CERTIFY, rare if rare <= budget else 0)
    looks = [first * 2**k for k in range(32) if first * 2**k * 1.25 <= budget]
    if game.experiment.fitter.is_affine:
        return [*looks, budget]
    early = [
        look for look in (_FEWEST_BLOCKS, FITS_OF_A_SLOW_MODEL, FITS_TO_REFUTE) if look < budget
    ]
    return [*early, min(first, budget)]


def _early_look(game: Game, first: int) -> list[int]:
    """None where rare values need more fits, or where each type of user gets bounds of her own."""
    rare = max(fits_for_rare(game, group) for group in game.groups)
    useful = rare <= FITS_TO_REFUTE <= first / 2 and not game.world.all_users(MOST_TYPES)
    return [FITS_TO_REFUTE] if useful else []


def _may_refute(blocks: list[ExpectedLoss], game: Game, group: Group) -> bool:
    """False if even the whole truthful loss is within the tolerance, which spares a bracket."""
    loss = truthful_loss(blocks, game, group, (game.seed, "early")).mean
    threshold = threshold_of(game.tolerance, group.stake(game.world), loss)
    return loss > threshold or not group.wants.never_negative


def assess(
    blocks: list[ExpectedLoss], game: Game, group: Group, risk: float, seed: Seed
) -> tuple[GroupVerdict, Bracket]:
    """One group's finding, and the bracket behind it, from blocks of fits under its prior."""
    loss_risk = risk * _RISK_ON_THE_LOSS
    regret_risk = risk - loss_risk if is_estimated(game.tolerance) else risk
    with parallel.workers(1 if game.world.p > _MOST_IN_PARALLEL else None):
        evidence = bracket(blocks, game, group, regret_risk, seed)
    fits = sum(block.count for block in blocks)
    certifiable = fits >= FITS_TO_CERTIFY
    found = read_bracket(evidence, game, certifiable=certifiable, loss_risk=loss_risk)
    return found, evidence


def overall(findings: list[GroupVerdict]) -> Verdict:
    """One group that gains breaks the equilibrium; only all groups together make it."""
    verdicts = {each.verdict for each in findings}
    if "not_equilibrium" in verdicts:
        return "not_equilibrium"
    return "undecided" if "undecided" in verdicts else "equilibrium"


def _is_barred(found: GroupVerdict) -> bool:
    """Whether no number of fits would earn a certificate."""
    return any(doubt != HEAVY_LOSSES for doubt in found.doubts)


def _certificate_in_reach(found: GroupVerdict) -> bool:
    doubts = set(found.doubts) - {HEAVY_LOSSES}
    if found.truthful_loss.mean < found.threshold:
        doubts.discard(ONLY_SEARCHED)
    return not doubts and found.regret.upper <= _IN_REACH * found.threshold


def _is_open(found: GroupVerdict, game: Game) -> bool:
    """Whether more fits could change the verdict. If barred, only a lie that pays would."""
    within = found.regret.upper <= found.threshold
    if not game.experiment.fitter.is_affine:
        refutable = (
            found.fits < FITS_OF_A_SLOW_MODEL and found.gain.interval.upper > found.threshold
        )
        refutable |= found.fits < FITS_TO_REFUTE and found.gain.mean > 2 * found.threshold
        return found.verdict == "undecided" and (refutable or _certificate_in_reach(found))
    return found.verdict == "undecided" and not (_is_barred(found) and within)


def _most_found(evidence: Bracket) -> float:
    """The gain of unpenalised lies on the fits that chose them, which errs on the high side."""
    rule, limits, users = evidence.split.rule, evidence.split.limits, evidence.users
    unpenalised = replace(rule, penalties=(0.0,) * len(rule.penalties))
    moves = unpenalised.choose(users, limits).moves
    gains = rule.loss.problem(users, limits, rule.group.cost).gain(moves)
    return max(float(np.average(gains, weights=users.weights)), evidence.gains[evidence.best].mean)


def _fits_needed(found: GroupVerdict, evidence: Bracket, game: Game) -> int | None:
    """Extrapolate both bounds: their margins shrink as 1/√fits, the upper's bias as 1/fits.

    That rests on point estimates. Where it finds no end, more fits are called useless only if the
    bounds are known to stop on either side of the tolerance.
    """
    group, threshold = evidence.split.rule.group, found.threshold
    pooled = pool([evidence.split.rule.loss, evidence.split.held_out])
    if pooled.asks_models or not np.isfinite(evidence.ceiling.blocks).all():
        certifying = found.fits < FITS_TO_CERTIFY and _certificate_in_reach(found)
        return FITS_TO_CERTIFY if certifying else None
    ceiling = evidence.ceiling.mean
    on_all_fits = optimum(pooled, evidence.basis, game.limits, group)
    limit = on_all_fits - max(ceiling - on_all_fits, 0.0) / (BATCHES - 1)
    loose = any(pooled.is_searched(lie, game.limits, group) for lie in group.lies)
    gain = found.gain.mean
    best_gain = gain if loose else max(gain, limit)
    below = max(gain - found.regret.lower, 0.0)
    above = max(found.regret.upper - evidence.optimum, 0.0)
    to_certify = math.inf if _is_barred(found) else max(FITS_TO_CERTIFY, fits_for_rare(game, group))
    for doublings in range(1, 32):
        factor = 2**doublings
        if found.fits * factor > MOST_FITS:
            break
        lower = best_gain - (best_gain - gain) / factor - below / math.sqrt(factor)
        centre = limit + (evidence.optimum - limit) / factor
        # On all fits together, the margin also falls with the root of the optimum.
        shrunk = max(centre, 0.0) / evidence.optimum if 0 < evidence.optimum < ceiling else 1.0
        upper = centre + above * math.sqrt(shrunk / factor)
        if lower > threshold or (upper <= threshold and found.fits * factor >= to_certify):
            return found.fits * factor
    if loose and found.fits >= FITS_TO_CERTIFY:
        uncertifiable = _is_barred(found) or limit - evidence.ceiling.margin() > threshold
        if uncertifiable and _most_found(evidence) + found.gain.margin() <= threshold:
            return None
    more = min(max(_A_FRESH_LOOK * found.fits, FITS_TO_CERTIFY), MOST_FITS)
    return more if more > found.fits else None


def judgements(
    game: Game, *, budget: int, fits: int | None = None, in_step: bool = False, hasty: bool = True
) -> Iterator[tuple[GameVerdict, list[Bracket]]]:
    """The verdict and each group's bracket after every look. A caller may stop at any of them.

    Only undecided groups get more fits, unless `in_step`, which keeps games with one seed paired.
    Unless `hasty`, the early look ends nothing.
    """
    check_fits(budget if fits is None else fits)
    looks = _looks(game, budget) if fits is None else [fits]
    early = _early_look(game, looks[0]) if fits is None and not in_step else []
    later_risk = (RISK - _EARLY_RISK * len(early)) / len(looks)
    progress.needs_memory(memory_for(game.experiment, looks[0]), "Fewer --jobs need less.")
    looks = early + looks
    beliefs = [(g.prior, is_quadratic(game.experiment, g.wants)) for g in game.groups]
    shares = [beliefs.index(each) for each in beliefs]  # groups with equal priors share their fits
    incentives = [group.incentives for group in game.groups]
    blocks: dict[int, list[ExpectedLoss]] = {}
    results: dict[int, tuple[GroupVerdict, Bracket]] = {}
    pending = list(range(len(shares)))
    for look, (before, total) in enumerate(zip([0, *looks], looks, strict=False)):
        needed = sorted({shares[index] for index in pending})
        with progress.task(f"Fits up to {total:,}", (total - before) * len(needed)) as advance:
            for index in needed:
                blocks[index] = simulate(
                    game.experiment,
                    game.groups[index].prior,
                    total - before,
                    min(blocks_for(game.world.p), looks[0]),
                    (game.seed, "fits", look),
                    motive=game.groups[index].wants,
                    onto=blocks.get(index, ()),
                    advance=advance,
                )
            own = zip((blocks[share] for share in shares), game.groups, strict=True)
            if total in early and not (hasty and all(_may_refute(b, game, g) for b, g in own)):
                continue
            risk = (_EARLY_RISK if total in early else later_risk) / len(game.groups)
            for index in pending:
                group, seed = game.groups[index], (game.seed, "bracket", look)
                if (twin := incentives.index(group.incentives)) == index:
                    results[index] = assess(blocks[shares[index]], game, group, risk, seed)
                else:
                    results[index] = replace(results[twin][0], name=group.name), results[twin][1]
        findings = [found for found, _ in results.values()]
        if total in early and any(found.verdict != "not_equilibrium" for found in findings):
            continue
        undecided = [index for index in pending if _is_open(findings[index], game)]
        pending = pending if in_step else undecided
        verdict, wanted = overall(findings), None
        if verdict == "undecided" and (in_step or total == looks[-1]):
            needs = [_fits_needed(*results[index], game) for index in undecided]
            wanted = max((need for need in needs if need), default=None)
        judgement = GameVerdict(verdict, game.experiment.n, game.tolerance, tuple(findings), wanted)
        yield judgement, [evidence for _, evidence in results.values()]
        if not pending:
            return


def judge(
    game: Game, *, budget: int, fits: int | None = None, hasty: bool = True
) -> tuple[GameVerdict, list[Bracket]]:
    """The verdict, and each group's bracket. `fits` runs exactly that many under each prior."""
    for look in judgements(game, budget=budget, fits=fits, hasty=hasty):
        if look[0].verdict != "undecided":
            break
    return look

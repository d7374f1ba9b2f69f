"""Verdicts on several statisticians, kept in step so that their differences stay paired."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from strategiclasso.equilibrium.verdict import (
    FITS_OF_A_SLOW_MODEL,
    FITS_TO_CERTIFY,
    GameVerdict,
    judgements,
)
from strategiclasso.game.experiment import paired
from strategiclasso.response.blocks import blocks_for
from strategiclasso.runtime import progress
from strategiclasso.runtime.options import under
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.studies.compare.recommendation import Contender, recommend

_MOST_BYTES = 3e9  # of moments that wait for another look


def _open(contenders: Sequence[Contender], budget: int, every_verdict: bool) -> bool:
    """Whether more fits, within the budget, should decide a verdict that is wanted."""
    undecided = [c for c in contenders if 0 < (c.judgement.fits_needed or 0) <= 2 * budget]
    best = recommend(contenders)
    if not every_verdict and contenders[0].faces_climbers:  # verdicts do not bear on the choice
        return False
    if every_verdict or best is None:
        return bool(undecided)
    to_beat = best.choice.loss.mean if best.certified else math.inf
    return any(c.proxied or (c.judgement.useful and c.loss.mean < to_beat) for c in undecided)


def judge_paired(
    scenario: Scenario, field: Mapping[str, Scenario], fits: int | None, *, every_verdict: bool
) -> tuple[Contender, ...]:
    """Give all contenders the same samples, and more of them for as long as any needs more.

    Without `every_verdict`, only a proxy's verdict does, or one that could change the
    recommendation.
    """
    games = {}
    for name, entered in field.items():
        with under(f"contender '{name}'"):
            games[name] = entered.game()
    experiments = paired([game.experiment for game in games.values()])
    games = {k: replace(games[k], experiment=e) for k, e in zip(games, experiments, strict=True)}
    p = scenario.world.build().p
    crowded = len(field) * len(scenario.users) * blocks_for(p) * 16 * p**2 > _MOST_BYTES
    if not all(game.experiment.is_linear for game in games.values()):
        fits = fits or min(FITS_OF_A_SLOW_MODEL, scenario.budget)
    if crowded:
        fits = fits or min(FITS_TO_CERTIFY, scenario.budget)
    looks = {
        name: judgements(game, budget=scenario.budget, fits=fits, in_step=True)
        for name, game in games.items()
    }
    label = "Contenders"
    while True:
        judged: dict[str, GameVerdict] = {}
        with progress.task(label, len(field)) as advance:
            for name in field:
                with under(f"contender '{name}'"):
                    judged[name] = next(looks.pop(name) if fits else looks[name])[0]
                advance(1)
        contenders = tuple(Contender.of(k, field[k], scenario, judged[k]) for k in field)
        done = contenders[0].judgement.fits
        if fits or done == scenario.budget or not _open(contenders, scenario.budget, every_verdict):
            return contenders
        label = f"Contenders, beyond {done:,} fits"

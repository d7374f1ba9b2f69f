"""`score_lie`: what would users gain if all of them told one fixed lie?"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

lazy import pandas as pd

from strategiclasso.equilibrium.regret import truthful_loss, users_for
from strategiclasso.equilibrium.verdict import FITS_OF_A_SLOW_MODEL, check_fits
from strategiclasso.game.rules import UserFunction
from strategiclasso.response.blocks import blocks_for, simulate
from strategiclasso.response.estimate import Interval
from strategiclasso.response.expected_loss import unconverged_fits
from strategiclasso.response.fixed_lies import fixed_moves
from strategiclasso.response.held_out import mean_gain
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError, nearest
from strategiclasso.scenario.scenario import Scenario, as_scenario
from strategiclasso.studies.result import Result

_USUAL_FITS = 4000


@dataclass(frozen=True, repr=False)
class LieScore(Result):
    """A fixed lie's mean gain for one group, net of cost, in units of loss."""

    command: ClassVar[str] = "score_lie"
    scenario: Scenario
    group: str
    gain: float
    se: float
    interval: Interval
    """95%."""
    truthful_loss: float
    stake: float
    limited: float
    """The share of users whose report was moved to the nearest that `[reports]` accepts."""
    fits: int
    unconverged: int

    @property
    def table(self) -> pd.DataFrame:
        """Its figures as one row."""
        row = vars(self) | vars(self.interval)
        return pd.DataFrame([row]).drop(columns=["scenario", "interval"])


def score_lie(
    scenario: Scenario | str | os.PathLike[str],
    lie: Callable[[Floats], Floats],
    *,
    group: str | None = None,
    fits: int | None = None,
    jobs: int | None = None,
) -> LieScore:
    """Measure what users gain if all of them tell one fixed lie.

    Parameters
    ----------
    scenario : Scenario, path or str
        A scenario, its file, or the name of a bundled one.
    lie : callable
        From one user's vector of attributes to her report. A report that `[reports]` refuses
        becomes the nearest that it accepts.
    group : str, optional
        Whose prior, motive and cost apply; the first group's by default.
    fits : int, optional
        The number of simulated fits: 4,000, or 64 of a model that is not affine.
    jobs : int, optional
        The number of workers; all cores by default.

    Returns
    -------
    LieScore
        The mean `gain` in units of loss, with its 95% `interval`.

    Examples
    --------
    >>> sl.score_lie("design1", lambda x: x + 5).interval.upper < 0
    True
    """
    if not callable(lie):
        raise InputError(
            "score_lie takes a scenario and then a function, as in "
            f"score_lie('design1', lambda x: 2 * x) (got the lie {lie!r:.60})"
        )
    scenario = as_scenario(scenario)
    if fits is not None:
        check_fits(fits)
    groups = {each.name: each for each in scenario.users}
    if group is not None and group not in groups:
        raise InputError(f"there is no group '{group}'; {nearest(group, groups)}")
    liars = groups[group or scenario.users[0].name]
    with parallel.workers(jobs):
        game, seed = scenario.game(), (scenario.seed, "fixed lie")
        p, experiment = game.world.p, game.experiment
        fits = fits or (_USUAL_FITS if experiment.fitter.is_affine else FITS_OF_A_SLOW_MODEL)
        blocks = simulate(experiment, liars.prior, fits, blocks_for(p), seed, motive=liars.wants)
        count = users_for(blocks, p, liars, times=4)
        users, moves, limited = fixed_moves(UserFunction(lie), game, liars, count, seed)
        gain = mean_gain(users, moves, blocks, game.limits, liars.cost)
    return LieScore(
        scenario=scenario,
        group=liars.name,
        gain=gain.mean,
        se=gain.se,
        interval=gain.interval,
        truthful_loss=truthful_loss(blocks, game, liars, seed).mean,
        stake=liars.stake(game.world),
        limited=limited,
        fits=fits,
        unconverged=unconverged_fits(blocks),
    )

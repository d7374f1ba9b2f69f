"""`check`: is telling the truth a Nash equilibrium?"""

import math
import os
from dataclasses import dataclass
from typing import ClassVar

lazy import pandas as pd

from strategiclasso.equilibrium.group_verdict import GroupVerdict
from strategiclasso.equilibrium.verdict import GameVerdict, judge
from strategiclasso.runtime import parallel
from strategiclasso.runtime.decisions import decision
from strategiclasso.scenario.scenario import Scenario, as_scenario
from strategiclasso.studies.result import Result
lazy from strategiclasso.simulation.replies import Replies
lazy from strategiclasso.simulation.schedule import Schedule


def verdict_row(found: GroupVerdict) -> dict[str, object]:
    """One group's finding as a row of a tidy table."""
    return {
        "group": found.name,
        "verdict": found.verdict,
        "stake": found.stake,
        "threshold": found.threshold,
        "truthful_loss": found.truthful_loss.mean,
        "truthful_loss_se": found.truthful_loss.se,
        "squared_error": found.squared_error.mean,
        "error_after_lying": found.error_after_lying.mean if found.error_after_lying else math.nan,
        "regret_lower": found.regret.lower,
        "regret_upper": found.regret.upper,
        "gain": found.gain.mean,
        "gain_se": found.gain.se,
        "share_gaining": found.share_gaining,
        "lambda": found.lam,
        "model_size": found.size,
        "uninformative": found.uninformative,
        "worse_than_constant": found.worse_than_constant,
        "fits": found.fits,
        "unconverged": found.unconverged,
        "doubts": " ".join(found.doubts),
    }


@dataclass(frozen=True, repr=False, kw_only=True)
class Check(Result, GameVerdict):
    """The verdict on a scenario."""

    command: ClassVar[str] = "check"
    scenario: Scenario
    survives: bool | None = None
    """Under feedback: false if those who find lying worth their effort push the others' regret past
    the tolerance."""

    @decision
    def passes_gate(self) -> bool:
        """Whether truth-telling is an equilibrium under a useful model, and does not unravel."""
        return self.verdict == "equilibrium" and self.useful and self.survives is not False

    @property
    def unused_keys(self) -> dict[str, str]:
        unused = super().unused_keys
        if self.survives is None:
            return unused
        used = (".count", ".effort", ".behaviour", "round_fits")
        return {key: why for key, why in unused.items() if not key.endswith(used)}

    @property
    def table(self) -> pd.DataFrame:
        """A row for each group."""
        return pd.DataFrame([verdict_row(group) for group in self.groups])

    @property
    def lies(self) -> pd.DataFrame:
        """A row for each group and family: its held-out mean gain and standard error."""
        return pd.DataFrame(
            {"group": group.name, "lie": name, "gain": gain.mean, "se": gain.se}
            for group in self.groups
            for name, gain in group.lies.items()
        )


def _survives(scenario: Scenario) -> bool:
    replies = Replies(Schedule(scenario.model_copy(update={"rounds": 1, "events": []})), "solve")
    return replies.honesty_survives(replies.rest_from(replies.honesty))


def check(
    scenario: Scenario | str | os.PathLike[str], *, fits: int | None = None, jobs: int | None = None
) -> Check:
    """Say whether truth-telling is a Nash equilibrium, adding fits until the verdict is clear.

    Parameters
    ----------
    scenario : Scenario, path or str
        A scenario, its file, or the name of a bundled one.
    fits : int, optional
        Run exactly this many fits under each prior, not as many as the verdict needs.
    jobs : int, optional
        The number of workers; all cores by default.

    Returns
    -------
    Check
        `verdict`, and in `groups` each group's 95% bounds on its regret. Under feedback, also
        whether honesty `survives`.

    Examples
    --------
    >>> sl.check("design1").verdict
    'not_equilibrium'
    """
    scenario = as_scenario(scenario)
    with parallel.workers(jobs):
        judgement, _ = judge(scenario.game(), budget=scenario.budget, fits=fits)
        survives = None
        if scenario.statistician.feedback:
            survives = judgement.verdict != "not_equilibrium" and _survives(scenario)
    return Check(**vars(judgement), scenario=scenario, survives=survives)

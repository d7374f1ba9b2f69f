"""Would another policy leave users less to gain, and at what cost in accuracy?"""

from dataclasses import dataclass

from strategiclasso.incentives.estimate import RISK
from strategiclasso.incentives.finding import Finding
from strategiclasso.incentives.verdict import judge
from strategiclasso.runtime import progress
from strategiclasso.runtime.errors import InputError
from strategiclasso.scenario.scenario import Scenario

_RIVALS = (
    ("lasso", "cv"),
    ("lasso", "cv_1se"),
    ("post_lasso", "cv"),
    ("post_lasso", "ebic"),
    ("ridge", "cv"),
)


@dataclass(frozen=True)
class Candidate:
    """One statistician, as `estimator:policy`, and what users would gain from her."""

    label: str
    finding: Finding


@dataclass(frozen=True)
class Advice:
    """Statisticians who saw the same samples; the audited one comes first."""

    candidates: tuple[Candidate, ...]

    @property
    def recommended(self) -> Candidate | None:
        """The useful one with the least gain from lying, or None if none is useful.

        A useful audited statistician is kept unless a paired test finds a rival's gain lower.
        """
        current, *rivals = self.candidates
        useful = [rival for rival in rivals if rival.finding.useful]
        if current.finding.useful:
            drops = [current.finding.gain - rival.finding.gain for rival in useful]
            useful = [
                rival
                for rival, drop in zip(useful, drops, strict=True)
                if drop.mean > drop.margin(RISK / len(rivals))
            ] or [current]
        return min(useful, key=lambda each: each.finding.gain.mean, default=None)


def advice(scenario: Scenario, fits: int) -> Advice:
    """Judge the scenario's statistician and her usual rivals on `fits` common samples."""
    scenarios = {scenario.statistician.label: scenario}
    spare = scenario.world.n >= 2 * (scenario.world.build().p + 1)
    for estimator, policy in (*_RIVALS, *([("ols", None)] if spare else [])):
        try:
            rival = scenario.replace(
                {"statistician.estimator": estimator, "statistician.policy": policy}
            )
        except InputError:  # the policy is not defined for so few rows or attributes
            continue
        scenarios.setdefault(rival.statistician.label, rival)
    candidates = []
    with progress.task("Comparing policies", len(scenarios)) as advance:
        for label, each in scenarios.items():
            judgement, _ = judge(each.game(), budget=fits, fits=fits)
            candidates.append(Candidate(label, judgement.groups[0]))
            advance(1)
    return Advice(tuple(candidates))

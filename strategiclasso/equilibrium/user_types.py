"""A verdict for each type of user, where the population is a short list of types."""

from dataclasses import dataclass

import numpy as np

from strategiclasso.equilibrium.regret import BATCHES, Bracket, ceilings
from strategiclasso.response.estimate import RISK, Estimate, Interval
from strategiclasso.response.expected_loss import pool

MOST_TYPES = 16


@dataclass(frozen=True)
class UserType:
    """Users with one set of attributes. The types' bounds hold together with 95% confidence."""

    truth: dict[str, float | str]
    report: dict[str, float | str]
    """Her best report."""
    share: float
    regret: Interval

    def lies(self, threshold: float) -> bool | None:
        """Whether she gains more than the threshold by lying; None if the bounds do not say."""
        if self.regret.lower > threshold:
            return True
        return False if self.regret.upper <= threshold else None


def user_types(evidence: Bracket, *, bounded_above: bool) -> tuple[UserType, ...]:
    """Empty unless there are few types. `bounded_above` says that upper bounds can be trusted."""
    users, split = evidence.users, evidence.split
    if not users.exact or len(users) > MOST_TYPES:
        return ()
    limits, group, risk = split.limits, split.rule.group, RISK / 2 / len(users)
    gains = [b.problem(users, limits, group.cost).gain(evidence.moves) for b in split.scoring]
    batches = (pool(split.scoring[batch::BATCHES]) for batch in range(BATCHES))
    most = np.array([ceilings(batch, users, limits, group) for batch in batches])
    reports, fields, types = limits.reports(users.x, evidence.moves), limits.world.fields, []
    for at, gain in enumerate(map(Estimate.of, np.transpose(gains))):
        lower, upper = max(gain.mean - gain.margin(risk), 0.0), np.inf
        if bounded_above and np.isfinite(most).all():
            ceiling = Estimate.of(most[:, at])
            upper = max(ceiling.mean + ceiling.margin(risk), lower)
        truth, report = ({f.name: f.told(rows[at]) for f in fields} for rows in (users.x, reports))
        types.append(UserType(truth, report, float(users.weights[at]), Interval(lower, upper)))
    return tuple(types)

"""Choosing lies that will still gain on fits that did not choose them.

The lie that is best on simulated fits also exploits their noise. So each family's lie is chosen
under a penalty γ‖δ‖², and γ is validated: lies chosen on one half of the fits are scored on the
other half.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from strategiclasso.game.game import Group
from strategiclasso.game.lies import Lie
from strategiclasso.game.limits import Limits
from strategiclasso.game.rules import TRUTH, ReportRule
from strategiclasso.game.users import Users
from strategiclasso.response.expected_loss import ExpectedLoss, Problem, Response, pool
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.seeds import Seed
from strategiclasso.world import Rows

_FEWEST_USERS, _MOST_USERS, _USERS_OWN_COST = 192, 2048, 8  # on whom penalties are validated


@dataclass(frozen=True, eq=False)
class Choice:
    """Each user's move, and the index of its family among the group's lies, or `TRUTH`."""

    moves: Floats
    family: Ints


@dataclass(frozen=True, eq=False)
class BestResponseRule(ReportRule):
    """How a group lies: each user sends her best report against an expected loss."""

    group: Group
    loss: ExpectedLoss
    penalties: tuple[float, ...]
    """γ for each family; infinite where validation found nothing better than the truth."""

    def responses(self, users: Users, limits: Limits, families: Sequence[int]) -> list[Response]:
        """The users' best responses within each of these families."""
        problem = self.loss.problem(users, limits, self.group.cost)

        def respond(family: int) -> Response:
            if np.isinf(self.penalties[family]):
                return Response(np.zeros_like(users.x), np.zeros(len(users)))
            return problem.best_response(self.group.lies[family], self.penalties[family])

        return list(parallel.locally(respond, families))

    def choose(self, users: Users, limits: Limits) -> Choice:
        """Each user's pick from the union of the families."""
        return union(self.responses(users, limits, range(len(self.group.lies))))

    def reports(self, people: Rows, limits: Limits) -> Floats:
        users = Users.of(limits.world, people).wanting(self.group.wants)
        return limits.reports(people.x, self.choose(users, limits).moves)


def union(responses: Sequence[Response]) -> Choice:
    """Each user's best of her responses in several families; the first of equals."""
    gains = np.array([response.gain for response in responses])
    family = np.where(gains.max(axis=0) > 0, gains.argmax(axis=0), TRUTH)
    moves = np.zeros_like(responses[0].moves)
    for index, response in enumerate(responses):
        np.copyto(moves, response.moves, where=(family == index)[:, None])
    return Choice(moves, family)


def _validated_penalty(lie: Lie, halves: Sequence[Problem], weights: Floats, own: bool) -> float:
    penalties = np.mean([half.penalties for half in halves], axis=0)
    if len(penalties) == 1:
        return float(penalties[0])
    if not penalties.any():  # no report changes a prediction, but one may cost less than the truth
        return 0.0 if own else np.inf
    best, most = np.inf, 0.0
    for penalty in penalties:
        gain = expected = forfeited = 0.0
        for chooser, scorer in (halves, halves[::-1]):
            response = chooser.best_response(lie, penalty)
            gain += float(weights @ scorer.gain(response.moves))
            expected += float(weights @ response.gain)
            forfeited += penalty * weights @ np.sum(response.moves**2, axis=1)
        # Users rarer than these may still gain, and under some costs these are very few.
        if gain > most * 1.0001 or (gain >= most and (own or gain == 0)):
            best, most = penalty, gain
        if forfeited < 1e-3 * expected:  # a smaller penalty would hardly change the lie
            break
    return float(best) / 2  # the rule is chosen on twice the fits, hence half the noise


def choose_rule(
    blocks: Sequence[ExpectedLoss], group: Group, limits: Limits, seed: Seed
) -> BestResponseRule:
    """The group's rule, chosen on two or more independent blocks of fits."""
    middle = len(blocks) // 2
    halves = [pool(blocks[:middle]), pool(blocks[middle:])]
    count = min(max(halves[0].count // 4, _FEWEST_USERS), _MOST_USERS)
    count = count if group.cost.function is None else _USERS_OWN_COST
    users = Users.population(limits.world, count, (*seed, "validating users"), group.wants)
    problems = [half.problem(users, limits, group.cost) for half in halves]
    own = group.cost.function is not None or group.cost.has_jumps
    penalties = parallel.locally(
        lambda lie: _validated_penalty(lie, problems, users.weights, own), group.lies
    )
    return BestResponseRule(group, pool(halves), tuple(penalties))

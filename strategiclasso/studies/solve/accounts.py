"""What everybody loses at a rest point, and what users could still gain by leaving it."""

import functools
from dataclasses import dataclass

import numpy as np

from strategiclasso.equilibrium.regret import BATCHES, ceilings
from strategiclasso.game.experiment import Experiment
from strategiclasso.game.users import Users
from strategiclasso.response.blocks import simulate, split
from strategiclasso.response.estimate import RISK, Estimate, Interval
from strategiclasso.response.expected_loss import ExpectedLoss, pool
from strategiclasso.response.held_out import SplitSample
from strategiclasso.runtime import parallel
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.seeds import Seed
from strategiclasso.simulation.cohort import Cohort
from strategiclasso.simulation.replies import Replies
from strategiclasso.world.priors import Informed

BLOCKS = 2 * BATCHES


@dataclass(frozen=True, eq=False)
class Losses:
    """Expectations under the true β. Each block of fits serves its own share of the users."""

    coef: Floats
    squared_error: Floats
    """For each user, of the prediction for her report."""
    loss: Floats
    """For each user, under her motive and with all costs."""


def _served(
    experiment: Experiment, replies: Replies, reports: Floats, task: tuple[int, int, Seed]
) -> tuple[Floats, Floats, Floats]:
    (block, count, seed), population = task, replies.population
    rows = np.arange(block, len(population), BLOCKS)
    ideal, taste = population.ideal[rows, None], population.taste[rows, None]
    coef, (squared_error, loss) = np.zeros(reports.shape[1]), np.zeros((2, len(rows)))
    for _, fits, weights in experiment.fits(Informed(), count, seed):
        predicted, shares = fits.predict(reports[rows]), weights / count
        coef += shares @ fits.coef
        squared_error += (predicted - ideal) ** 2 @ shares
        for cohort in replies.cohorts:
            at = slice(*np.searchsorted(rows, [cohort.members.start, cohort.members.stop]))
            loss[at] += (
                cohort.group.wants.checked_loss(predicted[at], ideal[at], taste[at]) @ shares
            )
    return coef, squared_error, loss


def losses(replies: Replies, moves: Floats, fits: int) -> Losses:
    """What users lose if they all move so, and the statistician is trained on that."""
    population, limits, experiment = (
        replies.population,
        replies.game.limits,
        replies.experiment(moves),
    )
    work = functools.partial(_served, experiment, replies, limits.reports(population.x, moves))
    tasks = [(b, size, (*replies.seed, "losses", b)) for b, size in enumerate(split(fits, BLOCKS))]
    served = list(parallel.distribute(work, tasks, processes=experiment.holds_gil))
    squared_error, loss = np.empty((2, len(population)))
    for block, (_, *values) in enumerate(served):
        squared_error[block::BLOCKS], loss[block::BLOCKS] = values
    for cohort in replies.cohorts:
        at = cohort.members
        loss[at] += cohort.group.cost.of(population.x[at], moves[at], limits)
    coef = np.mean([each[0] for each in served], axis=0)
    return Losses(coef, squared_error, loss + population.paid_for_truth)


def by_block(values: Floats) -> Estimate:
    """The mean of one figure a user, with the error of the users and of the fits."""
    return Estimate.of(values[block::BLOCKS].mean() for block in range(BLOCKS))


def regret_of_staying(replies: Replies, cohort: Cohort, moves: Floats, fits: int) -> Interval:
    """Bounds on the members' mean gain from leaving their reports for their best, net of effort.

    As for the truth, a better rule is chosen on half of some fresh fits and scored on the others,
    and the upper bound is the optimum on a batch's own fits. Stubborn users are left out.
    """
    population, limits, group = replies.population, replies.game.limits, cohort.group
    rows = cohort.members.start + np.flatnonzero(~population.stubborn[cohort.members])
    if len(rows) < BATCHES:
        return Interval(0.0, 0.0)
    seed, effort = (*replies.seed, "verification"), population.effort[rows]
    blocks = simulate(
        replies.experiment(moves), group.prior, fits, BLOCKS, seed, motive=group.wants
    )
    users = Users.of(limits.world, population.users.take(rows)).wanting(
        group.wants, population.taste[rows]
    )
    rule, told = SplitSample.of(blocks, BATCHES, group, limits, seed).rule, moves[rows]
    better = rule.choose(users, limits).moves
    better *= (rule.loss.problem(users, limits, group.cost).gain(better) > effort)[:, None]

    def gains(batch: int, at: slice, part: Users) -> tuple[float, float]:
        scoring, whole = blocks[BATCHES + batch], pool(blocks[batch::BATCHES])

        def net(loss: ExpectedLoss, moves: Floats) -> Floats:
            gain = loss.problem(part, limits, group.cost).gain(moves[at])
            return gain - effort[at] * moves[at].any(axis=1)

        most = np.maximum(ceilings(whole, part, limits, group) - effort[at], 0.0)
        lower = net(scoring, better) - net(scoring, told)
        return float(lower.mean()), float((most - net(whole, told)).mean())

    parts = [(batch, *part) for batch, part in enumerate(users.parts(BATCHES))]
    found, most = map(
        Estimate.of, zip(*parallel.locally(lambda each: gains(*each), parts), strict=True)
    )
    risk = RISK / 2 / len(replies.cohorts)
    lower = max(found.mean - found.margin(risk), 0.0)
    upper = most.mean + most.margin(risk) if np.isfinite(most.blocks).all() else np.inf
    return Interval(lower, max(upper, lower))

"""What is written down in each round: a row for each group, and one for each traced user."""

import math
from typing import Any

import mesa
import numpy as np

from strategiclasso.response.expected_loss import unconverged_fits
from strategiclasso.simulation.agents import Statistician, User
from strategiclasso.simulation.cohort import Cohort
from strategiclasso.strategies.behaviours.population import Population

SHARE = "share_"
"""Followed by a family's name, the column with the share of a group that tells its lies."""

COLUMNS = (
    *("replicate", "round", "group", "users", "n", "statistician", "lambda", "model_size"),
    *("estimation_error", "unconverged", "deviation_rate", "lie_size", "loss", "liar_loss"),
    *("honest_loss", "truthful_loss", "cost", "realised_gain", "believed_gain", "regret"),
    *("regret_se", "stake", "squared_error"),
)
TRACE_COLUMNS = (
    *("round", "user", "group", "lie", "lie_size", "ideal", "prediction", "loss"),
    *("realised_gain", "changes"),
)

_CHANGES_TOLD = 5


def collector(population: Population) -> mesa.DataCollector:
    """Series for the whole population, and the tables `rounds` and `traces`."""
    shares = [SHARE + family for family in population.families]
    return mesa.DataCollector(
        model_reporters={name: name for name in ("round", "deviation_rate", "lie_size", "loss")},
        tables={"rounds": [*COLUMNS, *shares], "traces": list(TRACE_COLUMNS)},
    )


def _believed_gain(cohort: Cohort, population: Population) -> float:
    """The members' mean gain from their current reports, as their own forecast has it."""
    at = cohort.members
    liars = at.start + np.flatnonzero(population.lie_size[at])
    if not len(liars):
        return 0.0
    expected = cohort.forecast.split.held_out
    told = population.users, population.taste, population.reports
    lost = expected.total_extra_loss(population.limits, cohort.group.wants, told, liars)
    return float(0.0 - lost - population.paid[at].sum()) / cohort.group.count


def _group_row(cohort: Cohort) -> dict[str, Any]:
    population = cohort.population
    at, count, forecast = cohort.members, cohort.group.count, cohort.forecast
    loss, truthful, lying = population.loss[at], population.truthful_loss[at], population.family[at]
    liars_loss, honest_loss = loss @ (lying >= 0), loss @ (lying < 0)
    honest, *tellers = np.bincount(lying + 1, minlength=len(population.families) + 1)
    return {
        "group": cohort.group.name,
        "users": count,
        "deviation_rate": (count - honest) / count,
        "lie_size": population.lie_size[at].sum() / (count - honest or 1),
        "loss": loss.mean(),
        "liar_loss": liars_loss / (count - honest) if honest < count else math.nan,
        "honest_loss": honest_loss / honest if honest else math.nan,
        "truthful_loss": truthful.mean(),
        "squared_error": np.mean((population.prediction[at] - population.ideal[at]) ** 2),
        "cost": population.paid[at].mean(),
        "realised_gain": (truthful - loss).mean(),
        "believed_gain": _believed_gain(cohort, population),
        "regret": max(forecast.regret.mean, 0.0),
        "regret_se": forecast.regret.se,
        "stake": cohort.stake,
        "unconverged": unconverged_fits(forecast.blocks),
    } | {SHARE + name: k / count for name, k in zip(population.families, tellers, strict=True)}


def _changes(user: User) -> str:
    """The attributes that she misreports most, as in `age: 31 -> 45`."""
    if not user.lying:
        return ""
    world, truth, report = user.cohort.population.limits.world, user.attributes, user.report
    starts = [field.columns.start for field in world.fields]
    sizes = np.maximum.reduceat(np.abs(report - truth) / world.scale, starts)
    changed = np.count_nonzero(sizes)
    said = []
    for place in np.argsort(-sizes, kind="stable")[: min(changed, _CHANGES_TOLD)]:
        field = world.fields[place]
        values = (field.told(row) for row in (truth, report))
        was, told = (value if isinstance(value, str) else f"{value:.4g}" for value in values)
        said.append(f"{field.name}: {was} -> {told}")
    return "; ".join(said) + f"; {changed - _CHANGES_TOLD} more" * int(changed > _CHANGES_TOLD)


def trace_row(user: User) -> dict[str, Any]:
    """What a user reported and got in this round."""
    population = user.cohort.population
    return {
        "user": user.row,
        "group": user.group,
        "lie": user.lie,
        "lie_size": population.lie_size[user.row],
        "ideal": user.ideal,
        "prediction": user.prediction,
        "loss": user.loss,
        "realised_gain": population.truthful_loss[user.row] - user.loss,
        "changes": _changes(user),
    }


def round_row(statistician: Statistician, cohort: Cohort) -> dict[str, Any]:
    """This round's model, and how one group fared under it."""
    world, coef, row = statistician.experiment.world, statistician.coef, _group_row(cohort)
    return row | {
        "n": statistician.experiment.n,
        "lambda": statistician.lam,
        "model_size": np.count_nonzero(coef) if np.isfinite(coef).all() else math.nan,
        "estimation_error": np.linalg.norm((coef - world.beta) * world.scale),
        "unconverged": row["unconverged"] + (not statistician.converged),
    }

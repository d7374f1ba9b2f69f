"""What is written down in each round: a row for each group, and one for each traced user."""

import math
from typing import TYPE_CHECKING, Any

import mesa
import numpy as np

from strategiclasso.incentives.problem import Exposure
from strategiclasso.simulation.cohort import Cohort
from strategiclasso.strategies.behaviours.population import IN_CACHE, Population, batches

if TYPE_CHECKING:
    from strategiclasso.simulation.agents import User
    from strategiclasso.simulation.model import Model

SHARE = "share_"
"""Followed by a family's name, the column with the share of a group that tells its lies."""

COLUMNS = (
    *("replicate", "round", "group", "users", "n", "statistician", "lambda", "model_size"),
    *("estimation_error", "unconverged", "deviation_rate", "lie_size", "loss", "liar_loss"),
    *("honest_loss", "truthful_loss", "cost", "realised_gain", "believed_gain", "regret"),
    *("regret_se", "stake"),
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
    at, world = cohort.members, population.limits.world
    liars = at.start + np.flatnonzero(population.lie_size[at])
    if not len(liars):
        return 0.0
    square, cross = np.zeros((2, world.p, world.p))
    total, with_offset = np.zeros((2, world.p))
    for part in batches(len(liars), world.p, IN_CACHE):
        x, moves = (each.take(liars[part], axis=0) for each in (population.x, population.reports))
        moves -= x
        x -= world.center
        square += moves.T @ moves
        cross += moves.T @ x
        total += np.ones(len(x)) @ moves
        with_offset += population.users.offset[liars[part]] @ moves
    units = np.outer(world.scale, world.scale)  # standardising the sums spares a pass over users
    cross = np.column_stack([cross / units, total / world.scale])
    exposure = Exposure(square / units, cross, with_offset / world.scale, population.paid[at].sum())
    return float(exposure.gain(cohort.forecast.held_out) / cohort.group.count)


def _group_row(cohort: Cohort, population: Population) -> dict[str, Any]:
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
        "cost": population.paid[at].mean(),
        "realised_gain": (truthful - loss).mean(),
        "believed_gain": _believed_gain(cohort, population),
        "regret": max(forecast.regret.mean, 0.0),
        "regret_se": forecast.regret.se,
        "stake": cohort.stake,
        "unconverged": round(sum(block.unconverged * block.count for block in forecast.blocks)),
    } | {SHARE + name: k / count for name, k in zip(population.families, tellers, strict=True)}


def _changes(user: User) -> str:
    """The attributes that she misreports most, as in `age: 31 -> 45`."""
    if not user.lying:
        return ""
    world, truth, report = user.model.world, user.attributes, user.report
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


def _trace_row(user: User) -> dict[str, Any]:
    population = user.model.population
    return {
        "round": user.model.round,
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


def collect(model: Model) -> None:
    """Record the round that has just been served."""
    statistician, world, data = model.statistician, model.world, model.datacollector
    shared: dict[str, Any] = {
        "replicate": model.replicate,
        "round": model.round,
        "n": model.stage.n,
        "statistician": model.stage.statistician.label,
        "lambda": statistician.lam,
        "model_size": np.count_nonzero(statistician.coef),
        "estimation_error": np.linalg.norm((statistician.coef - world.beta) * world.scale),
    }
    for cohort in model.cohorts:
        row: dict[str, Any] = shared | _group_row(cohort, model.population)
        row["unconverged"] += not statistician.converged
        data.add_table_row("rounds", row)
    for traced in model.schedule.traced if model.replicate == 0 else ():
        data.add_table_row("traces", _trace_row(model.users[traced]))
    data.collect(model)

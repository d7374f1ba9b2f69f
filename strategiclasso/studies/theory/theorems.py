"""Theorems 1 to 3 as tables: moments against their rates, and λ against its bounds."""

import math
from collections.abc import Callable, Iterator, Mapping

from strategiclasso.game.users import Users
from strategiclasso.response.estimate import Interval
from strategiclasso.runtime import progress
from strategiclasso.studies.theory import bounds
from strategiclasso.studies.theory.draws import Draws, draw
from strategiclasso.studies.theory.setup import Setup, rate_constant

Row = dict[str, object]
Ladder = Mapping[tuple[str, int], Draws]
"""By statistician and n."""

_USER_NUMBERS, _MOST_USERS = 4_000_000, 40_000


def ladder(setup: Setup) -> Ladder:
    """Every Lasso's fits at every n."""
    drawn = {}
    with progress.task("Fits as n grows", sum(setup.sizes)) as advance:
        for n in setup.sizes:
            drawn[n] = draw(setup.lassos, n, setup.fits)
            advance(n)
    return {(label, n): drawn[n][label] for label in setup.lassos for n in setup.sizes}


def meets(lam: float, least: Callable[[float], float], exception: Interval) -> str:
    """Whether λ is at least `least(P)` throughout P's interval: yes, no or unsure."""
    if lam >= least(exception.upper):
        return "yes"
    return "no" if lam < least(exception.lower) else "unsure"


def moment_row(draws: Draws, s0: int, k: int) -> Row:
    """Both theorems' k-th moments, their rates, and whether their premises hold."""
    lam, exception = float(draws.lam.mean()), bounds.probability(draws.exceptions, len(draws.lam))
    error, error_se = bounds.root_moment(draws.error, k)
    size, size_se = bounds.root_moment(draws.size, k)
    return {
        "k": k,
        "lambda": lam,
        "error": error,
        "error_se": error_se,
        "error_rate": s0 * lam,
        "error_premise": meets(lam, lambda P: bounds.least_for_error(P, s0, k), exception),
        "size": size,
        "size_se": size_se,
        "size_rate": math.sqrt(s0),
        "size_rate_large_effects": float(s0),
        "size_premise": meets(lam, lambda P: bounds.least_for_size(P, s0, k), exception),
        "unconverged": int(len(draws.lam) - draws.converged.sum()),
    }


def moments(setup: Setup, drawn: Ladder) -> Iterator[Row]:
    """A row for each statistician, n and k."""
    for (label, n), draws in drawn.items():
        for k in setup.orders:
            yield {"policy": label, "n": n} | moment_row(draws, setup.s0, k)


def _extremes(setup: Setup) -> float:
    """Of the first lie; infinite where it moves users who have no fourth moment."""
    world, (_, lie) = setup.world, setup.lies[0]
    count = min(_USER_NUMBERS // world.p, _MOST_USERS)
    users = Users.population(world, count, (setup.scenario.seed, "extremes"))
    distances = lie.reports(users.people, setup.scenario.reports.limits(world)) - users.x
    if distances.any() and not world.new_users.fourth_moment:
        return math.inf
    return bounds.extremes(users.x, distances, users.weights)


def window_row(draws: Draws, s0: int, ceiling: float) -> Row:
    """The exception probability, the least λ that it implies, and where the mean λ lies."""
    lam, exception = float(draws.lam.mean()), bounds.probability(draws.exceptions, len(draws.lam))
    row: Row = {"lambda": lam, "exception": draws.exceptions / len(draws.lam)}
    row |= {"exception_lower": exception.lower, "exception_upper": exception.upper}
    forms: dict[str, Callable[[float], float]] = {
        "eq7": lambda P: bounds.least_for_error(P, s0, 4),
        "b3": lambda P: bounds.least_for_large_effects(P, s0),
    }
    for name, least in forms.items():
        row[f"{name}_lower"], row[f"{name}_upper"] = least(exception.lower), least(exception.upper)
        row[f"meets_{name}"] = meets(lam, least, exception)
    within = lam <= ceiling * (1 + 1e-9)
    return row | {
        "meets_eq7_at_any_p": lam >= forms["eq7"](1.0),
        "ceiling": ceiling,
        "within_rate": within,
        "between": row["meets_eq7"] if within else "no",
        "unconverged": int(len(draws.lam) - draws.converged.sum()),
    }


def conditions(setup: Setup, drawn: Ladder) -> Iterator[Row]:
    """A row for each statistician and n."""
    s0, p, extremes = setup.s0, setup.world.p, _extremes(setup)
    constant = rate_constant(setup.scenario)
    for (label, n), draws in drawn.items():
        rate = bounds.rate(n, max(n, p))
        yield (
            {"policy": label, "n": n, "p": p}
            | window_row(draws, s0, constant * rate)
            | {"constant": constant, "rate": rate, "lie": setup.lies[0][0]}
            | {
                "eq8_ln_p": bounds.remainder(s0, bounds.rate(n, p), extremes) if p > 1 else 0.0,
                "eq8_ln_n": bounds.remainder(s0, bounds.rate(n, n), extremes),
                "eq8_b3": bounds.remainder(s0, rate, extremes, large_effects=True),
            }
        )

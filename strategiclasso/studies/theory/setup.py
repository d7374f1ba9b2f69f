"""What `theory` measures on: the user's choices, checked, and the defaults that fit her world."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from strategiclasso.estimation import Policy
from strategiclasso.game.game import Group
from strategiclasso.game.limits import Limits
from strategiclasso.game.rules import ReportRule, UserFunction
from strategiclasso.runtime.errors import InputError, nearest
from strategiclasso.runtime.kinds import Kind
from strategiclasso.runtime.options import explained, under
from strategiclasso.runtime.seeds import stream
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.scenario.world import MOST_CELLS, MOST_ROWS
from strategiclasso.studies.theory.lies import USUAL_LIES, RuleOption
from strategiclasso.world import Rows, World

MOST_VALUES, HIGHEST_ORDER = 20, 16
_GROWTH = (1, 2, 4, 8, 16)
_NOISE_DRAWS = 1_000_000
_FRACTION = {"kind": "fraction", "value": 0.1}  # a policy that every world admits


@dataclass(frozen=True, eq=False)
class Setup:
    """Everything that the parts of `theory` share."""

    scenario: Scenario
    world: World
    group: Group
    fits: int
    sizes: list[int]
    statisticians: dict[str, Scenario]
    """The scenario under each statistician who is compared, by her label."""
    lambdas: list[float] | None
    orders: list[int]
    lies: list[tuple[str, ReportRule]]

    @property
    def s0(self) -> int:
        """The number of non-zero coefficients."""
        return int(np.count_nonzero(self.world.beta))

    @property
    def lassos(self) -> dict[str, Scenario]:
        """The statisticians of whom the theorems speak."""
        return {label: each for label, each in self.statisticians.items() if is_lasso(each)}


def is_lasso(scenario: Scenario) -> bool:
    """Whether the statistician uses a Lasso's coefficients as they are."""
    return scenario.statistician.estimator.selects and scenario.statistician.proxy is None


def with_lasso(scenario: Scenario, policy: Any) -> Scenario:
    """The scenario under this policy, with its own kind of Lasso or else the plain one."""
    own = scenario.statistician.estimator
    fitting = {"estimator": own if own.selects else "lasso", "policy": policy, "proxy": False}
    return scenario.replace({f"statistician.{key}": value for key, value in fitting.items()})


def noise_sd(world: World) -> float:
    """The noise's root mean square, to three digits."""
    rng = stream(0, "noise level")
    noise = world.noise.draw(rng, rng.standard_normal(_NOISE_DRAWS))
    return float(f"{np.sqrt(np.mean(noise**2)):.3g}")


def rate_constant(scenario: Scenario) -> float:
    """The C of the consistency rate C √(ln p / n), which the paper leaves open: 4σ, to two digits.

    There normal noise breaks the event A1 with a probability of at most 2/p, as in the bound (12).
    """
    world = scenario.world.build()
    columns = 1.0 if scenario.statistician.standardize else world.scale.max()
    return float(f"{4 * noise_sd(world) * columns:.2g}")


def listed(values: Any, name: str) -> list[Any]:
    """One value or several as a list of a sensible length."""
    several = isinstance(values, Iterable) and not isinstance(values, str | Mapping | Kind)
    items = list(values) if several else [values]
    if not 1 <= len(items) <= MOST_VALUES:
        raise InputError(f"{name} should list 1 to {MOST_VALUES} values (got {len(items)})")
    return items


def chosen_group(scenario: Scenario, name: str | None) -> Group:
    """The group of this name, or the first."""
    groups = {each.name: each for each in scenario.users}
    if name is not None and name not in groups:
        raise InputError(f"there is no group '{name}'; {nearest(name, groups)}")
    return groups[name or scenario.users[0].name]


def chosen_sizes(scenario: Scenario, p: int, sizes: Iterable[int] | None) -> list[int]:
    """Rising values of n: as asked, or the scenario's and its doublings."""
    if sizes is None:
        most = min(MOST_ROWS, MOST_CELLS // p)
        return [scenario.world.n * k for k in _GROWTH if scenario.world.n * k <= most]
    values = listed(sizes, "sizes")
    with under("sizes"):
        return sorted({scenario.replace({"world.n": n}).world.n for n in values})


def _usual_statisticians(scenario: Scenario, least_n: int) -> list[Scenario]:
    constant, small = rate_constant(scenario), scenario.replace({"world.n": least_n})
    found = [scenario]
    for policy in ("paper", "rate", {"kind": "rate", "c": constant}):
        try:
            with_lasso(small, policy)
        except InputError:  # the rule is not defined in so small a world, or without noise
            continue
        found.append(with_lasso(scenario, policy))
    return found if any(map(is_lasso, found)) else [*found, with_lasso(scenario, _FRACTION)]


def chosen_statisticians(
    scenario: Scenario, sizes: Sequence[int], policies: Iterable[str | Policy] | None
) -> dict[str, Scenario]:
    """By label: those asked, or the scenario's own, `paper`, and `rate` at c = 1 and at c = C."""
    if policies is None:
        found = _usual_statisticians(scenario, min(*sizes, scenario.world.n))
    else:
        found = [with_lasso(scenario, policy) for policy in listed(policies, "policies")]
        for each in found:
            each.replace({"world.n": sizes[0]})
    return {each.statistician.label: each for each in found}


def chosen_lambdas(scenario: Scenario, lambdas: Iterable[float] | None) -> list[float] | None:
    """Rising values of λ, if any were asked."""
    if lambdas is None:
        return None
    values = listed(lambdas, "lambdas")
    for value in values:
        if not 0 < value < np.inf:
            raise InputError(f"lambdas should be positive and finite (got {value})")
        with_lasso(scenario, {"kind": "fixed", "value": value})
    return sorted(set(map(float, values)))


def chosen_orders(orders: Iterable[int]) -> list[int]:
    """Rising values of k."""
    values = listed(orders, "orders")
    for k in values:
        if k not in range(1, HIGHEST_ORDER + 1):
            raise InputError(f"orders should be whole numbers from 1 to {HIGHEST_ORDER} (got {k})")
    return sorted(set(map(int, values)))


def chosen_lies(limits: Limits, lies: Iterable[Any] | None) -> list[tuple[str, ReportRule]]:
    """Each lie's name and rule."""
    named: list[tuple[str, ReportRule]] = []
    world = limits.world
    for lie in USUAL_LIES if lies is None else listed(lies, "lies"):
        if callable(lie):
            rule = UserFunction(lie)
            rule.reports(Rows.of(world.center[None] + world.scale), limits)  # refuses a bad one
            named.append((getattr(lie, "__name__", type(lie).__name__), rule))
            continue
        with under("lies"), explained():
            kind = RuleOption.parse(lie)
        named.append((kind.label, kind.rule(world.beta)))
    return named

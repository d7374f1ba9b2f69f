"""The scenarios behind the tables: the bundled designs, with a user's changes, at each n and p."""

from collections.abc import Iterable, Mapping
from typing import Any

from strategiclasso.estimation.policies.criteria import Paper
from strategiclasso.runtime.errors import InputError
from strategiclasso.scenario import files
from strategiclasso.scenario.scenario import Scenario

DESIGNS = (1, 2, 3)
USUAL = {"n": (100, 200, 400), "p": (100, 250, 500)}
MOST_VALUES = 20


def _distinct(values: int | Iterable[int], name: str) -> list[Any]:
    listed = list(dict.fromkeys(values)) if isinstance(values, Iterable) else [values]
    if not 1 <= len(listed) <= MOST_VALUES:
        raise InputError(f"{name} should list 1 to {MOST_VALUES} values (got {len(listed)})")
    return listed


def chosen_designs(designs: int | Iterable[int]) -> list[int]:
    """The designs' numbers, in order."""
    listed = _distinct(designs, "designs")
    for design in listed:
        if design not in DESIGNS:
            raise InputError(f"the paper's designs are 1, 2 and 3 (got {design!r})")
    return [design for design in DESIGNS if design in listed]


def chosen_sizes(
    name: str, values: int | Iterable[int] | None, changes: Mapping[str, Any]
) -> list[int]:
    """The values of n or of p: as asked, else the one in `changes`, else the paper's."""
    key = f"world.{name}"
    if key not in changes:
        return _distinct(USUAL[name] if values is None else values, name)
    if values is not None:
        raise InputError(f"{name} and {key} both pick the cells; give one of them")
    return [changes[key]]


def bundled_design(design: int) -> Scenario:
    """The design as it ships, whatever files the working folder has."""
    return Scenario.load(files.bundled()[f"design{design}"])


def cell_scenario(
    design: int, n: int, p: int, changes: Mapping[str, Any], rule: Mapping[str, Any]
) -> Scenario:
    """One cell's scenario. `rule` holds options of the policy `paper`."""
    scenario = bundled_design(design).replace({**changes, "world.n": n, "world.p": p})
    if len(scenario.users) > 1:
        raise InputError(f"the tables are about one group of users (got {len(scenario.users)})")
    if not rule:
        return scenario
    for key in rule:
        if f"statistician.policy.{key}" in changes:
            raise InputError(f"{key} and statistician.policy.{key} are one option; give one")
    if not isinstance(scenario.statistician.chosen_policy, Paper):
        raise InputError(
            f"exponent and c2 are options of the policy 'paper', but the statistician is "
            f"{scenario.statistician.label}"
        )
    return scenario.replace({f"statistician.policy.{key}": value for key, value in rule.items()})


def _measured(scenario: Scenario) -> tuple[object, ...]:
    fitting = scenario.statistician
    procedure = fitting.label, fitting.standardize, fitting.intercept
    return scenario.world, procedure, scenario.users[0].prior


def as_in_the_paper(design: int, scenario: Scenario) -> bool:
    """Whether the scenario's tables measure what the paper's do, at its own n and p."""
    sizes = {"world.n": scenario.world.n, "world.p": scenario.world.p}
    try:
        usual = bundled_design(design).replace(sizes)
    except InputError:  # sizes that only a changed design admits
        return False
    return _measured(scenario) == _measured(usual)

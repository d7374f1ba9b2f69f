"""The dashboard's controls, and what they change in a scenario."""

from typing import Any

from strategiclasso.estimation import Policy
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.syntax import parse_value
from strategiclasso.scenario.groups import GroupOptions
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.strategies.behaviours import AlwaysTruthful, Behaviour

_MIXED = "as in the scenario"


def _players(scenario: Scenario) -> dict[int, GroupOptions]:
    """The groups whose behaviour and cost the controls set. Truthful ones stay for comparison."""
    groups = dict(enumerate(scenario.users))
    return {
        at: g for at, g in groups.items() if not isinstance(g.behaviour, AlwaysTruthful)
    } or groups


def _select(label: str, value: str, values: list[str]) -> dict[str, Any]:
    listed = list(dict.fromkeys([value, *values]))
    return {"type": "Select", "label": label, "value": value, "values": listed}


def _typed(label: str, value: str) -> dict[str, Any]:
    return {"type": "InputText", "label": label, "value": value}


def controls(scenario: Scenario) -> dict[str, dict[str, Any]]:
    """SolaraViz's `model_params`, set to the scenario's own values."""
    statistician, players = scenario.statistician, _players(scenario).values()
    policy = statistician.chosen_policy
    policies = [
        name
        for name, kind in Policy.kinds().items()
        if not any(field.is_required() for field in kind.model_fields.values())
        and (statistician.estimator.selects or not kind.lasso_only)
    ]
    behaviours = {group.behaviour.label for group in players}
    costs = {f"{group.cost.quadratic:g}" for group in players}
    shown = {}
    if policy is not None:
        shown["policy"] = _select("Policy that chooses λ", policy.label, policies)
        shown["lam"] = _typed("Or a fixed penalty λ", "")
    return shown | {
        "n": _typed("Rows in the first sample, n", str(scenario.world.n)),
        "feedback": _typed("Feedback, from 0 to 1", f"{statistician.feedback:g}"),
        "cost": _typed("Quadratic cost of lying", costs.pop() if len(costs) == 1 else ""),
        "behaviour": _select(
            "Behaviour", behaviours.pop() if len(behaviours) == 1 else _MIXED, [*Behaviour.kinds()]
        ),
    }


def adjusted(scenario: Scenario, values: dict[str, Any]) -> Scenario:
    """The scenario with every control that was moved and is not empty."""
    moved = {
        name: parse_value(text)
        for name, control in controls(scenario).items()
        if (text := str(values.get(name, "")).strip()) not in ("", str(control["value"]))
    }
    if "lam" in moved:
        if "policy" in moved:
            raise InputError("Choose another policy or type a fixed λ, but not both")
        moved["policy"] = {"kind": "fixed", "value": moved["lam"]}
    # A group is addressed by its place, since its name may hold a dot.
    players = _players(scenario)
    keys = {
        "policy": ["statistician.policy"],
        "n": ["world.n"],
        "feedback": ["statistician.feedback"],
        "cost": [f"users.{place}.cost.quadratic" for place in players],
        "behaviour": [f"users.{place}.behaviour" for place in players],
    }
    changes = {key: moved[name] for name in keys if name in moved for key in keys[name]}
    return scenario.replace(changes) if changes else scenario

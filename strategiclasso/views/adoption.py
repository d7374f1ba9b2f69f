"""The code that adopts a recommended statistician in scikit-learn."""

import re

from strategiclasso.game.motives import High
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.studies.compare.recommendation import Contender
from strategiclasso.views.numbers import number
from strategiclasso.views.page import Block, Code, Text


def _strategic(scenario: Scenario) -> str:
    group = next(each for each in scenario.users if isinstance(each.wants, High))
    reports = scenario.reports.model_dump(exclude_defaults=True, exclude={"default"})
    if scenario.world.table:
        reports.setdefault("domain", "range")
    cost = group.cost.model_dump(exclude_defaults=True, exclude={"function"})
    options = {"wants": group.wants.label, "cost": cost} | reports
    listed = ", ".join(f"{key}={value!r}" for key, value in options.items())
    return f"sl.StrategicLasso({re.sub(r'(?<=[-\[ ])inf(?=[,\]])', 'float("inf")', listed)})"


def adopting_code(choice: Contender, scenario: Scenario) -> list[Block]:
    """Nothing for a proxy, or a model of the user's own."""
    estimator, _, policy = choice.statistician.partition(":")
    if choice.lines is None or choice.proxied or estimator.startswith(("boosting", "logistic")):
        return []
    model = f"sl.PolicyRegressor({estimator!r}, {policy or None!r})"
    if estimator.startswith("strategic_lasso"):
        model = _strategic(scenario)
    return [Text("In scikit-learn it is:"), Code(f"import strategiclasso as sl\n\nmodel = {model}")]


def after_lying(choice: Contender, current: Contender | None) -> str:
    """Why the choice wins where users want a high or a low prediction."""
    assert choice.error_after_lying is not None
    said = f"Once users have lied, its squared error is {number(choice.error_after_lying.mean)}"
    if current and current is not choice and current.error_after_lying:
        said += f", against {number(current.error_after_lying.mean)} under {current.name}"
    still = "still pays" if choice.judgement.verdict == "not_equilibrium" else "is not shown to pay"
    return f"{said}, and no other contender's is clearly less. Lying {still}."

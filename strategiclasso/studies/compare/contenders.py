"""The field of a comparison: from what a user types or passes, a scenario for each contender."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from strategiclasso.estimation import Estimator, Policy
from strategiclasso.game.experiment import Experiment
from strategiclasso.game.motives import High
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Kind
from strategiclasso.runtime.options import under
from strategiclasso.runtime.syntax import split_list
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.scenario.statistician import part_of, parts_of
from strategiclasso.strategies.proxy import Proxy

Entries = str | Iterable[Any] | Mapping[str, Any]
"""Contenders: one text with commas, a list, or a mapping from names of your own."""

MOST_CONTENDERS = 24
_USUAL = (
    "lasso:paper",
    "lasso:cv",
    "lasso:cv_1se",
    "lasso:ebic",
    "lasso:plugin",
    "lasso:truthful",
    "post_lasso:ebic",
    "conservative_lasso:ebic",
    "ols",
)
_BESIDE_A_PROXY = ("lasso:ebic", "post_lasso:ebic")
"""A proxy's verdict takes tens of thousands of fits, and so then does every contender's."""
_BESIDE_ANY_MODEL = ("lasso:cv", "boosting")
_BESIDE_COMMITMENT = ("lasso:cv", "lasso:cv_1se", "ridge:cv")
_WIDEST_FOR_TRUTHFUL = 300


def _entered(scenario: Scenario, parts: dict[str, Any]) -> Scenario:
    """The scenario with this statistician. An estimator or policy left out is the scenario's."""
    own, policy = scenario.statistician, parts.get("policy")
    lacks_lambda = policy is not None and own.chosen_policy is None
    estimator = parts.get("estimator") or (
        Estimator.parse("lasso") if lacks_lambda else own.estimator
    )
    if estimator.default_policy is None:
        if policy is not None:
            raise InputError(
                f"the estimator '{estimator.name}' has no λ for '{policy.name}' to choose"
            )
    elif policy is None:
        suits = own.chosen_policy and own.chosen_policy.suits(estimator)
        policy = own.chosen_policy if suits else Policy.parse(estimator.default_policy)
    proxy = parts.get("proxy")
    if proxy == Proxy() and own.proxy:
        proxy = own.proxy
    chosen = {"estimator": estimator, "policy": policy, "proxy": proxy}
    entered = scenario.replace({f"statistician.{role}": part for role, part in chosen.items()})
    world, n = entered.build_world(), entered.world.n
    procedure = entered.statistician.require(world, n, entered.users)
    if not all(part.built_in for part in entered.statistician.parts):
        # Only a fit shows whether an object of the user's own can play.
        next(Experiment(world, n, procedure).fits(entered.users[0].prior, 1, (0, "trial")))
    return entered


def _name(entry: Any) -> str:
    if isinstance(entry, str):
        return entry.strip()
    if isinstance(entry, tuple | list):
        return ":".join(map(_name, entry))
    with under(f"contender {entry!r:.60}"):
        part = part_of(entry)
    spelled = repr(entry)  # scikit-learn's shows the options that are not at their defaults
    return spelled if hasattr(entry, "get_params") and len(spelled) <= 30 else part.label


def _named(entries: Entries) -> dict[str, Any]:
    if isinstance(entries, Mapping):
        return {str(name): entry for name, entry in entries.items()}
    if isinstance(entries, str):
        entries = split_list(entries)
    elif isinstance(entries, Kind) or hasattr(entries, "fit") or not isinstance(entries, Iterable):
        entries = [entries]
    named: dict[str, Any] = {}
    for place, entry in enumerate(entries, 1):
        name = _name(entry)
        if name in named and isinstance(entry, str):
            raise InputError(f"the contender '{name}' is listed twice")
        named[f"{name} #{place}" if name in named else name] = entry
    return named


def _in_one_world(field: dict[str, Scenario]) -> dict[str, Scenario]:
    """If one contender needs binary or positive outcomes, all get them."""
    for outcome in {each.world.outcome for each in field.values()} - {None}:
        for name, entered in field.items():
            with under(f"contender '{name}'"):
                field[name] = entered.replace({"world.outcome": outcome})
    return field


def named_contenders(scenario: Scenario, entries: Entries) -> dict[str, Scenario]:
    """Each contender's scenario, by its name as typed. One that cannot play is refused here."""
    named = _named(entries)
    if not 1 <= len(named) <= MOST_CONTENDERS:
        raise InputError(f"compare takes 1 to {MOST_CONTENDERS} contenders (got {len(named)})")
    field = {}
    for name, entry in named.items():
        with under(f"contender '{name}'"):
            field[name] = _entered(scenario, parts_of(entry))
    return _in_one_world(field)


def default_contenders(scenario: Scenario) -> dict[str, Scenario]:
    """The scenario's own statistician, then those of the usual ones that suit its world."""
    world, own = scenario.world.build(), scenario.statistician
    on_table = scenario.world.table is not None
    unsuited = {
        "lasso:paper": on_table,
        "lasso:plugin": not on_table,  # it stands in for `paper`, as the rule with a large λ
        "lasso:truthful": world.p > _WIDEST_FOR_TRUTHFUL,
        "ols": scenario.world.n < 2 * world.p,
    }
    names = [name for name in _USUAL if not unsuited.get(name)]
    if scenario.world.outcome not in (None, "number") or not own.estimator.is_affine:
        names = [*["logistic"] * (scenario.world.outcome == "binary"), *_BESIDE_ANY_MODEL]
    if any(isinstance(group.wants, High) for group in scenario.users):
        names = [*(names if "boosting" in names else _BESIDE_COMMITMENT), "strategic_lasso"]
    plain = own.model_copy(update={"proxy": None}).label
    if own.proxy:
        names = [plain, *_BESIDE_A_PROXY]
    field = {f"proxy:{plain}" if own.proxy else plain: scenario}
    for name in names:
        try:
            field.setdefault(name, _entered(scenario, parts_of(name)))
        except InputError:  # the rule is not defined for so few rows or attributes
            continue
    if own.estimator.kind != "lasso":
        return _in_one_world(field)
    return {re.sub(r"\blasso:", "", name): entered for name, entered in field.items()}

"""The keys of a scenario that a command has no use for, so that none is ignored in silence."""

from collections.abc import Iterable

from pydantic import BaseModel

from strategiclasso.scenario.events import Invasion
from strategiclasso.scenario.play import PlayOptions
from strategiclasso.scenario.scenario import Scenario

_OF_A_GROUP_IN_PLAY = ("count", "behaviour", "revise", "effort")


def _changed(options: BaseModel, keys: Iterable[str]) -> list[str]:
    fields = type(options).model_fields
    return [key for key in keys if getattr(options, key) != fields[key].default]


def _of_rounds(scenario: Scenario) -> list[str]:
    keys = _changed(scenario, PlayOptions.model_fields)
    keys += [f"statistician.{key}" for key in _changed(scenario.statistician, ["growth"])]
    for group in scenario.users:
        keys += [f"users.{group.name}.{key}" for key in _changed(group, _OF_A_GROUP_IN_PLAY)]
    return keys


def unused_keys(scenario: Scenario, *, played: bool) -> dict[str, str]:
    """Keys that are set and have no effect, each with the reason. `played`: rounds were played."""
    unused, statistician = {}, scenario.statistician
    idle = not (statistician.chosen_policy or (played and scenario.switches_estimator))
    if statistician.policy and idle:
        unused["statistician.policy"] = f"'{statistician.estimator.name}' has no λ to choose"
    if not played:
        return unused | dict.fromkeys(_of_rounds(scenario), "no rounds were played")
    for place, event in enumerate(scenario.events):
        if event.round >= scenario.rounds:
            unused[f"events[{place}]"] = f"the last round is round {scenario.rounds - 1}"
    return unused


def unused_in_solving(scenario: Scenario) -> dict[str, str]:
    """The same for `solve`, which takes the last round's statistician and best-responding users."""
    unused = unused_keys(scenario, played=True)
    unused |= dict.fromkeys(_changed(scenario, ["replicates", "trace"]), "no rounds were played")
    for group in scenario.users:
        if group.behaviour.kind not in ("truthful", "best_response"):
            unused[f"users.{group.name}.behaviour"] = "users who are not truthful give best replies"
    for place, event in enumerate(scenario.events):
        if isinstance(event, Invasion) and not event.stubborn:
            unused.setdefault(
                f"events[{place}]", "invaders who revise only change where play starts"
            )
    return unused

"""A scenario's events in plain words."""

from strategiclasso.scenario.events import Event, Invasion, PolicyChange, SampleChange
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.views.page import Block, Text

_MOST_TOLD = 8


def _invasion(event: Invasion) -> str:
    who = "all users" if event.group is None else f"the group '{event.group}'"
    lie = {
        "scale": f"multiply their reports by {event.amount:g}",
        "shift": f"add {event.amount:g} to their reports",
        "opt_out": "withhold everything",
    }[event.lie]
    then = "never go back" if event.stubborn else "then revise like the others"
    return f"{100 * event.share:g}% of {who} invade: they {lie}, and {then}"


def _sample(event: SampleChange) -> str:
    said = [f"has {event.n:,} rows"] if event.n else []
    if event.feedback is not None:
        said.append(f"takes {100 * event.feedback:g}% of its rows from users' reports")
    return f"the sample {' and '.join(said)}"


def describe(event: Event) -> str:
    """What happens, and when."""
    match event:
        case Invasion():
            what = _invasion(event)
        case SampleChange():
            what = _sample(event)
        case PolicyChange():
            what = f"the statistician {event.caption.replace('switch', 'switches', 1)}"
        case _:
            what = event.caption
    return f"In round {event.round} {what}."


def event_blocks(scenario: Scenario) -> list[Block]:
    """A paragraph on the events that fall within the rounds, if there are any."""
    events = sorted(
        (e for e in scenario.events if e.round < scenario.rounds), key=lambda e: e.round
    )
    said = [describe(event) for event in events[:_MOST_TOLD]]
    said += [f"{len(events) - _MOST_TOLD:,} more events follow."] * (len(events) > _MOST_TOLD)
    return [Text(" ".join(said))] if said else []

"""How a run went, in words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from strategiclasso.equilibrium.fixed_point import RUNAWAY
from strategiclasso.game.tolerance import in_words
from strategiclasso.simulation.ending import NEAR_TRUTH, Ending
from strategiclasso.studies.run import Run
from strategiclasso.views.numbers import number, percent
from strategiclasso.views.page import Text, Tone
from strategiclasso.views.verdict import reach, statement, who_gains


@dataclass(frozen=True)
class Wording:
    """An ending's name, and its tone."""

    name: str
    tone: Tone


ENDINGS = {
    "settled_at_truth": Wording("settled at truth", "good"),
    "settled_with_lying": Wording("settled with lying", "bad"),
    "cycling": Wording("cycling", "bad"),
    "escalating": Wording("escalating", "bad"),
    "unsettled": Wording("not yet settled", "unsure"),
}

GLOSSARY_OF_ROUNDS = (
    "The deviation rate is the share of users whose report is not the truth. The size of a lie is "
    "its distance from the truth, in standard deviations of the attributes. The believed gain "
    "is what a user expects from her report under her prior; the realised gain is what it saved "
    "her under the model that was fitted. A round's regret is what a best reply would save, given "
    "everybody's current reports. λ is the statistician's penalty, and her estimation error is the "
    "distance of the fitted coefficients from the true ones, each per standard deviation."
)


def overall(rounds: pd.DataFrame, columns: list[str], weight: pd.Series) -> pd.DataFrame:
    """Weighted means over the groups: a row for each replicate and round."""
    keys = [rounds["replicate"], rounds["round"]]
    totals = rounds[columns].mul(weight, axis=0).groupby(keys).sum()
    return totals.div(weight.groupby(keys).sum().replace(0, np.nan), axis=0).reset_index()


def _typical(result: Run) -> Ending:
    return next(each for each in result.endings if each.outcome == result.ending)


def course(result: Run) -> str:
    """The ending, and the deviation rate of the group that decided it, without a full stop."""
    group, rounds = _typical(result).group, result.rounds
    own = rounds[rounds["group"] == group]
    rate = own.groupby("round")["deviation_rate"].mean()
    peak, end = rate.max(), own.groupby("replicate")["deviation_rate"].last().mean()
    who = "users" if len(result.scenario.users) == 1 else f"the group '{group}'"
    if not rounds["deviation_rate"].any():
        said = "nobody lied in any round"
    elif peak - end > NEAR_TRUTH:
        said = f"{percent(peak)} of {who} lied in round {rate.idxmax()}, and "
        said += f"{percent(end) if end else 'none'} at the end"
    else:
        said = f"{percent(end)} of {who} lied at the end"
    return f"{ENDINGS[result.ending].name.capitalize()}: {said}"


def _story(result: Run) -> str:
    said, ending = f"{course(result)}.", _typical(result)
    if ending.stopped:
        return (
            f"{said} Play stopped after round {ending.rounds - 1}, when the mean lie passed "
            f"{RUNAWAY:,.0f} standard deviations."
        )
    size = f" The mean lie is {number(ending.lie_size)} standard deviations, and growing."
    return said + {
        "escalating": size,
        "cycling": " Lying rises and falls again and again.",
        "unsettled": " More rounds would show where it goes.",
    }.get(ending.outcome, "")


def _survival(result: Run) -> tuple[str, Tone]:
    if (
        result.ending == "settled_at_truth"
        and result.survives is False
        and result.verdict != "not_equilibrium"
    ):
        return "Honesty has survived these rounds, but best replies would unravel it.", "unsure"
    if result.ending == "settled_at_truth":
        return "Honesty survives the rounds.", "good"
    if result.ending != "unsettled":
        return "Honesty does not survive the rounds.", "bad"
    if _typical(result).deviation_rate > NEAR_TRUTH:
        return "Honesty has not survived so far.", "unsure"
    return "It is too early to say whether honesty survives.", "unsure"


def _verdict(result: Run) -> str:
    """The last round's verdict, in words that agree with the play."""
    last, survived = result.last, result.ending == "settled_at_truth"
    if last.verdict == "equilibrium" and not survived:
        return (
            "Only if all others stay honest is the mean gain from lying within "
            f"{in_words(last.tolerance)} (the verdict `equilibrium`)."
        )
    if last.verdict == "not_equilibrium" and survived:
        return (
            "But it is no equilibrium (the verdict `not_equilibrium`): these users passed over "
            f"lies that gain more than {in_words(last.tolerance)} on average."
        )
    return f"Verdict: {last.verdict}. {statement(last)}"


def headline(result: Run) -> Text:
    """Whether honesty survived, how play went, the verdict, and how far that holds."""
    survival, tone = _survival(result)
    if tone == "good" and result.verdict != "equilibrium":
        tone = "unsure"
    said = survival, _story(result), _verdict(result), who_gains(result.last)
    return Text(" ".join([*said, reach(result.scenario)]), tone)

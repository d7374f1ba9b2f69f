"""A comparison in words: what to adopt, why, and what to know before relying on it."""

from strategiclasso.response.estimate import Estimate
from strategiclasso.studies.compare.recommendation import Contender, Recommendation
from strategiclasso.studies.compare.study import Comparison
from strategiclasso.views.adoption import adopting_code, after_lying
from strategiclasso.views.compare import tables
from strategiclasso.views.numbers import number, percent, ratio
from strategiclasso.views.page import Block, Code, Text
from strategiclasso.views.users import is_worst_case
from strategiclasso.views.verdict import APPROXIMATE, NO_HELP, doubt_blocks, summary


def _against(difference: Estimate, other: Contender, who: str) -> str:
    lower, upper = difference.interval.lower, difference.interval.upper
    paired = f"paired 95% interval {tables.interval(difference)}"
    if lower <= 0 <= upper:
        return f"cannot be told apart from that of {who}, {other.name} ({paired})"
    share = percent(abs(ratio(difference.mean, other.loss.mean)))
    side = "above" if difference.mean > 0 else "below"
    return f"is {share} {side} that of {who}, {other.name} ({paired})"


def reason(best: Recommendation) -> str:
    """Why the rule picks the choice, and what that costs in accuracy."""
    choice, several = best.choice, len(best.choice.judgement.groups) > 1
    if choice.faces_climbers:
        return after_lying(choice, best.current)
    if best.certified:
        said = (
            "Truth-telling is an equilibrium under it, and no other useful, certified "
            "contender is clearly more accurate."
        )
    else:
        lead = (
            "Lying is not shown to pay under it, and it is the most accurate such model"
            if choice.judgement.verdict == "undecided"
            else "No useful model leaves users clearly less to gain"
        )
        said = (
            f"{lead}: the best lie found gains "
            f"{percent(max(choice.gain.mean, 0.0))} of the stake, and its verdict is "
            f"{choice.judgement.verdict}."
        )
    said += f" Its truthful loss, {number(choice.loss.mean)}{' over the groups' * several}, "
    if best.most_accurate is choice:
        said += "is the lowest of all, so it costs nothing in accuracy."
    else:
        said += f"{_against(best.cost, best.most_accurate, 'the most accurate contender')}."
    if (
        best.change is not None
        and best.current
        and best.current not in (choice, best.most_accurate)
    ):
        said += f" It {_against(best.change, best.current, 'the current statistician')}."
    return said


def headline(best: Recommendation | None) -> Text:
    """The recommendation in one sentence."""
    if best is None:
        return Text(
            "No recommendation: every contender is uninformative or worse than a constant.", "bad"
        )
    if best.certified or best.choice.faces_climbers:
        return Text(f"{'Keep' if best.choice.current else 'Adopt'} {best.choice.name}.", "good")
    return Text(
        f"No useful contender is a certified equilibrium. The nearest is {best.choice.name}.",
        "unsure",
    )


def recommendation_blocks(result: Comparison) -> list[Block]:
    """The recommendation, its reason, the regret that is left, and the lines that adopt it."""
    best = result.recommendation
    if best is None:
        return [headline(best)]
    choice = best.choice
    blocks: list[Block] = [Text(f"{headline(best).text} {reason(best)}", headline(best).tone)]
    for found in choice.judgement.groups:
        blocks.append(Text(f"{found.name}: {summary(found).text}"))
    if choice.current:
        return [
            *blocks,
            Text("It is the scenario's own statistician, so there is nothing to change."),
        ]
    if choice.lines is None:
        return [
            *blocks,
            Text(
                "A file cannot hold a Python object. To adopt it, pass the object to "
                "scenario.replace under statistician.estimator or statistician.policy."
            ),
        ]
    return [
        *blocks,
        Text("To adopt it, make this the scenario's [statistician] table:"),
        Code(choice.lines.rstrip()),
        *adopting_code(choice, result.scenario),
    ]


def _cautions(contender: Contender) -> list[str]:
    judgement, said = contender.judgement, []
    if judgement.fits_needed:
        said.append(f"{contender.name} needs about {judgement.fits_needed:,} fits for a verdict.")
    if unconverged := max(group.unconverged for group in judgement.groups):
        said.append(f"{unconverged:,} of {contender.name}'s fits did not converge.")
    return said


def notes(result: Comparison) -> list[Block]:
    """What the columns mean, and what a reader must know before she relies on them."""
    contenders, groups = result.contenders, result.scenario.users
    said = [tables.columns_note(result)]
    if any(tables.label(result, each) != each.name for each in contenders):
        said.append(
            f"{tables.IN_UNITS} marks a contender whose results may change with the units of the "
            "table's columns."
        )
    own = result.scenario.statistician
    if not result.rounds.empty and (own.growth or own.feedback or result.scenario.events):
        said.append(
            f"Verdicts are for {result.scenario.world.n:,} truthful rows; growth, feedback and "
            "events affect only the rounds."
        )
    if any(each.proxied for each in contenders):
        said.append(
            "A proxy mixes the attributes of a report, so its size counts all that it uses."
        )
    if any(found.approximate for each in contenders for found in each.judgement.groups):
        said.append(f"Some upper bounds are approximate: {APPROXIMATE}.")
    if any(map(is_worst_case, groups)):
        said.append(
            "Users who know β and may report anything undo most of any model's error, so their "
            "regret nearly measures accuracy alone."
        )
    blocks: list[Block] = [Text(" ".join(said), "note")]
    cautions = [text for each in contenders for text in _cautions(each)]
    undecided = [each for each in contenders if each.judgement.verdict == "undecided"]
    doubted: dict[tuple[str, ...], list[str]] = {}
    for each in undecided:
        doubted.setdefault(each.judgement.doubts, []).append(each.name)
    for doubts, names in doubted.items():
        blocks += doubt_blocks(doubts, ", ".join(names))
    if stuck := [c.name for c in undecided if not (c.judgement.fits_needed or c.judgement.doubts)]:
        cautions.append(f"More fits will not decide {', '.join(stuck)}: {NO_HELP}.")
    if cautions:
        blocks.append(Text(" ".join(cautions), "unsure"))
    return blocks

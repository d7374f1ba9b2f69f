"""A verdict in words, tables and JSON, for every result that holds one."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

from strategiclasso.equilibrium.group_verdict import Example, GroupVerdict
from strategiclasso.equilibrium.regret import UNION
from strategiclasso.equilibrium.verdict import FITS_TO_CERTIFY, GameVerdict
from strategiclasso.game.game import Group
from strategiclasso.game.lies import Lie
from strategiclasso.game.tolerance import in_words
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.tables.words import listed
from strategiclasso.views.numbers import number, percent, ratio, span, with_error
from strategiclasso.views.page import Block, Detail, Heading, Table, Text, Tone
from strategiclasso.views.users import alike, describe, is_worst_case

TONES: dict[str, Tone] = {"equilibrium": "good", "not_equilibrium": "bad", "undecided": "unsure"}

BOUNDS = Detail([Text("All bounds on regret hold together with 95% confidence.", "note")])

SURVIVES = (
    "Honesty survives feedback: those who find lying worth their effort do not draw others in."
)
UNRAVELS = (
    "Honesty unravels under feedback: those who find lying worth their effort spoil the sample, "
    "until the others gain more than the tolerance too. `strategiclasso solve` shows where it ends."
)
NO_HELP = "the search for the best lie leaves a gap between the bounds, or no more are allowed"
APPROXIMATE = "a rare value was seldom drawn, or the fits' losses have a heavy tail"

_ATTRIBUTES_SHOWN = 6


def lie_title(name: str) -> str:
    """A family's name in a report."""
    return Lie.kinds()[name]().title if name in Lie.kinds() else name


def share_of(found: GroupVerdict, whole: float) -> str:
    """The regret's bounds as shares of the stake or of the truthful loss."""
    bounds = found.regret.lower, found.regret.upper
    return span(*(percent(ratio(bound, whole)) for bound in bounds))


def _undecided(judgement: GameVerdict) -> str:
    tolerance, needed = in_words(judgement.tolerance), judgement.fits_needed
    if judgement.doubts:
        said = f"Regret is not shown to exceed {tolerance}, but there can be no certificate. "
        said += " ".join(judgement.doubts)
        return f"{said} More fits may decide (budget = {needed})." if needed else said
    said = f"After {judgement.fits:,} fits, regret may be above or below {tolerance}."
    within = all(found.regret.upper <= found.threshold for found in judgement.groups)
    if within and any(g.fits < FITS_TO_CERTIFY or g.approximate for g in judgement.groups):
        said = (
            f"Regret looks below {tolerance}, but certifying that takes at least "
            f"{FITS_TO_CERTIFY:,} fits, and enough to expect each rare value ten times."
        )
    if not needed:
        return f"{said} More fits will not help: {NO_HELP}."
    more = needed - judgement.fits
    return f"{said} About {more:,} more fits may decide (budget = {needed}, without --fits)."


def statement(judgement: GameVerdict) -> str:
    """What the verdict means."""
    tolerance = in_words(judgement.tolerance)
    if judgement.verdict == "not_equilibrium":
        liars = [g.name for g in judgement.groups if g.verdict == "not_equilibrium"]
        who = listed(liars) if len(judgement.groups) > 1 else "users"
        return f"Lying pays: on average {who} would gain more than {tolerance}."
    if judgement.verdict == "equilibrium":
        return (
            "Telling the truth is an approximate Nash equilibrium: on average no group gains "
            f"more than {tolerance} by the lies listed."
        )
    return _undecided(judgement)


def who_gains(judgement: GameVerdict) -> str:
    """The share of users who gain more than the tolerance, in the group where it is largest."""
    most = max(judgement.groups, key=lambda found: found.share_gaining)
    if most.share_gaining == 0:
        return "No user was found to gain more than the tolerance."
    said = f"{percent(most.share_gaining)} of users gain more than the tolerance"
    if len({percent(found.share_gaining) for found in judgement.groups}) == 1:
        return f"{said}."
    return f"{said} in '{most.name}', and fewer in the other groups."


def reach(scenario: Scenario) -> str:
    """How far a verdict on the scenario holds."""
    said = "The verdict holds at this β and prior, which is less than the paper's Definition 1"
    if scenario.world.table:
        return f"{said}; `strategiclasso audit` also tests it on the table's real outcomes."
    return f"{said}; `strategiclasso theory SCENARIO --parts worst` searches over β."


def headline(judgement: GameVerdict, scenario: Scenario) -> Text:
    """The verdict, the share of users who gain, and how far it holds."""
    said = statement(judgement), who_gains(judgement), reach(scenario)
    return Text(f"Verdict: {judgement.verdict}. {' '.join(said)}", TONES[judgement.verdict])


def cautions(found: GroupVerdict) -> list[Block]:
    """What a reader must know before she relies on a group's figures."""
    said = []
    if found.uninformative:
        said.append(
            "The model is uninformative: its predictions hardly differ between users, or nothing "
            "is at stake, so honesty under it means little."
        )
    elif found.worse_than_constant:
        said.append("The model loses more than predicting one constant for everybody would.")
    if found.unconverged:
        said.append(f"{found.unconverged:,} of {found.fits:,} fits did not converge.")
    blocks: list[Block] = [Text(text, "unsure") for text in said]
    if found.approximate:
        blocks.append(Text(f"The upper bound is approximate: {APPROXIMATE}.", "note"))
    return blocks


def doubt_blocks(doubts: Iterable[str], whose: str) -> list[Block]:
    """The reasons against a certificate, each once; nothing if there are none."""
    said = " ".join(dict.fromkeys(doubt for doubt in doubts if doubt))
    return [Text(f"No certificate is possible for {whose}. {said}", "unsure")] if said else []


def _doubts_beyond_headline(judgement: GameVerdict, found: GroupVerdict) -> list[Block]:
    unsaid = found.verdict == "undecided" and judgement.verdict != "undecided"
    return doubt_blocks(found.doubts if unsaid else (), found.name)


def _accuracy(found: GroupVerdict) -> str:
    if found.error_after_lying is None or found.wants == "accuracy":
        return ""
    before, after = found.squared_error.mean, max(found.error_after_lying.mean, 0.0)
    return f"Lying takes the predictions' squared error from {number(before)} to {number(after)}. "


def has_a_zero(found: GroupVerdict) -> bool:
    """Whether its loss is measured from 0, so that a share of it means something."""
    return found.wants.partition("(")[0] in ("accuracy", "bias")


def share_of_loss(found: GroupVerdict) -> str:
    """The regret's bounds as shares of the truthful loss."""
    return share_of(found, found.truthful_loss.mean) if has_a_zero(found) else "n/a"


def summary(found: GroupVerdict) -> Text:
    """Who gains, how much and how."""
    said = (
        f"Regret is {span(number(found.regret.lower), number(found.regret.upper))}: "
        f"{share_of(found, found.stake)} of the stake ({number(found.stake)})"
    )
    if has_a_zero(found):
        said = f"Truthful users lose {number(found.truthful_loss.mean)}. {said}"
        said += f", and {share_of_loss(found)} of the truthful loss"
    said += (
        f". {_accuracy(found)}{percent(found.share_gaining)} of users gain more than the tolerance "
        f"({number(found.threshold)})"
    )
    if found.share_gaining == 0:
        return Text(f"{said} by any lie that was found.")
    if found.best_lie == UNION:
        return Text(f"{said} when each picks her own family of lies.")
    return Text(f"{said} by the family '{lie_title(found.best_lie)}'.")


def gains_table(found: GroupVerdict) -> Table:
    """Each family's gain."""
    rows = [
        [
            lie_title(name),
            with_error(gain.mean, gain.se),
            percent(ratio(gain.mean, found.stake)),
            percent(ratio(gain.mean, found.truthful_loss.mean)),
        ]
        for name, gain in found.lies.items()
    ]
    columns = ["lie", "held-out gain ± standard error", "of stake", "of truthful loss"]
    kept = len(columns) - (not has_a_zero(found))
    return Table(columns[:kept], [row[:kept] for row in rows])


def types_table(found: GroupVerdict) -> Table:
    """The verdict for each type of user."""
    answers = {True: "lying pays", False: "truth is best", None: "undecided"}
    rows = [
        [
            ", ".join(f"{name} = {told(value)}" for name, value in each.truth.items()),
            answers[each.lies(found.threshold)],
            ", ".join(f"{k} = {told(v)}" for k, v in each.report.items() if v != each.truth[k]),
            percent(each.share),
            span(number(each.regret.lower), number(each.regret.upper)),
        ]
        for each in found.types
    ]
    return Table(["type of user", "verdict", "her lie", "share", "regret"], rows, labels=3)


def told(value: float | str) -> str:
    """An attribute's value."""
    return value if isinstance(value, str) else f"{value:.4g}"


def example_table(example: Example) -> Table:
    """One user's truth beside her best report."""
    changed = list(example.effects)
    rows = [
        [name, told(example.truth[name]), told(example.report[name])]
        for name in changed[:_ATTRIBUTES_SHOWN]
    ]
    if rest := changed[_ATTRIBUTES_SHOWN:]:
        rows.append([f"{len(rest)} more", "...", "..."])
    predictions = example.truthful_prediction, example.lying_prediction
    rows.append(["mean prediction", *(number(value, 4) for value in predictions)])
    caption = (
        f"The median user who gains saves {number(example.gain)}. She expects her ideal option "
        f"to be {number(example.ideal, 4)}."
    )
    return Table(["attribute", "truth", "best report"], rows, caption)


def coverage(groups: Sequence[Group]) -> Text:
    """What the verdict covers, for pages that have no section for each group."""
    names: dict[str, list[str]] = {}
    for group in groups:
        names.setdefault(describe(group), []).append(group.name)
    said = (f"{listed(who)}: {what}" for what, who in names.items())
    return Text(" ".join(said))


def shared_findings(
    judgement: GameVerdict, groups: Sequence[Group]
) -> list[tuple[GroupVerdict, Group]]:
    """One finding for groups that are alike, under all their names."""
    shared = []
    for first, *others in alike(groups):
        names = ", ".join(groups[place].name for place in (first, *others))
        found = judgement.groups[first]
        shared.append((replace(found, name=names) if others else found, groups[first]))
    return shared


def group_blocks(judgement: GameVerdict, groups: Sequence[Group]) -> list[Block]:
    """A section for each group, which names the prior and the lies that its finding covers."""
    blocks: list[Block] = []
    for found, group in shared_findings(judgement, groups):
        blocks += [
            Heading(f"{found.name}: {found.verdict}"),
            Text(describe(group)),
            summary(found),
            *cautions(found),
            *_doubts_beyond_headline(judgement, found),
            gains_table(found),
        ]
        if found.types:
            blocks.append(types_table(found))
        elif found.example:
            blocks.append(example_table(found.example))
    if any(map(is_worst_case, groups)):
        worst = (
            "Users who know β and may report anything are the worst case: they can undo most "
            "of any model's error. Uncertain priors and limited lies tell policies apart."
        )
        blocks.append(Text(worst, "note"))
    return blocks


def group_document(found: GroupVerdict) -> dict[str, Any]:
    """One group's finding as JSON."""
    return {
        "name": found.name,
        "prior": found.prior,
        "wants": found.wants,
        "verdict": found.verdict,
        "doubts": list(found.doubts),
        "fits": found.fits,
        "stake": found.stake,
        "threshold": found.threshold,
        "truthful_loss": found.truthful_loss.mean,
        "truthful_loss_se": found.truthful_loss.se,
        "squared_error": found.squared_error.mean,
        "error_after_lying": found.error_after_lying and found.error_after_lying.mean,
        "regret": asdict(found.regret) | {"approximate": found.approximate},
        "share_gaining": found.share_gaining,
        "best_lie": found.best_lie,
        "lies": {name: {"gain": gain.mean, "se": gain.se} for name, gain in found.lies.items()},
        "uninformative": found.uninformative,
        "worse_than_constant": found.worse_than_constant,
        "lambda": found.lam,
        "model_size": found.size,
        "unconverged": found.unconverged,
        "example": found.example and asdict(found.example),
        "types": [asdict(each) | {"lies": each.lies(found.threshold)} for each in found.types],
    }


def verdict_document(judgement: GameVerdict) -> dict[str, Any]:
    """A verdict as JSON."""
    return {
        "verdict": judgement.verdict,
        "uninformative": judgement.uninformative,
        "passes_gate": judgement.passes_gate,
        "tolerance": judgement.tolerance,
        "n": judgement.n,
        "fits": judgement.fits,
        "fits_needed": judgement.fits_needed,
        "groups": [group_document(found) for found in judgement.groups],
    }

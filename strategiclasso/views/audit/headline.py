"""An audit's verdict in words, and what was observed on real outcomes."""

import math

from strategiclasso.equilibrium.validity import ONLY_SEARCHED
from strategiclasso.game.tolerance import in_words
from strategiclasso.studies.audit.as_fitted import AsFitted
from strategiclasso.studies.audit.observed import Observed
from strategiclasso.studies.audit.outlier import DecidingRow
from strategiclasso.studies.audit.study import Audit
from strategiclasso.tables.words import listed
from strategiclasso.views import verdict
from strategiclasso.views.audit.fields import root
from strategiclasso.views.audit.pattern import pattern_title
from strategiclasso.views.numbers import number, percent, ratio, span
from strategiclasso.views.page import Block, Heading, Picture, Text
from strategiclasso.views.users import wish
lazy from strategiclasso.views.audit import figures


def _tolerance(result: Audit) -> str:
    return in_words(result.scenario.tolerance)


def _measured(observed: Observed, result: Audit) -> str:
    """What lying did, in the target's units and as a share of the stake."""
    gain, lower, upper = (
        percent(ratio(each, observed.stake))
        for each in (observed.gain, observed.lower, observed.upper)
    )
    before, after = root(observed.truthful_error), root(observed.lying_error)
    said = f"on {observed.rows:,} held-out real outcomes, lying took the error in "
    said += f"'{result.target}' from {before} to {after} (root mean square)"
    if result.groups[0].wants != "accuracy":
        way = "up" if observed.shift > 0 else "down"
        said += f", and moved the mean prediction {way} by {number(abs(observed.shift))}"
        gain = f"{number(observed.gain)} a user net of cost, or {gain}"
    if observed.stake == 0:
        return f"{said}."
    return f"{said}. That gains {gain} of the stake (95% bounds: {span(lower, upper)})."


def _refutation(result: Audit) -> Observed | None:
    """The observation that decided against the model, if one did."""
    seen = result.as_fitted and result.as_fitted.observed, result.observed
    return next((each for each in seen if each and each.refutes), None)


def _as_fitted(result: Audit, model: AsFitted) -> str:
    bound = percent(ratio(model.upper, model.observed.stake))
    if model.verdict == "equilibrium":
        return (
            f"The model passes as it stands: "
            f"even users who know β gain at most {bound} of the stake."
        )
    if math.isinf(model.upper):
        return f"The model cannot be certified as it stands. {ONLY_SEARCHED}"
    return (
        f"The model cannot be certified as it stands: users who know β may gain up to {bound} of "
        "the stake. It may have been fitted to these rows, so a close fit to them proves nothing."
    )


def _disagreement(result: Audit) -> str:
    judgements = [each.judgement for each in result.references]
    views = (f"{each.judgement.verdict} if {each.name} is the truth" for each in result.references)
    said = [
        f"The reference fits disagree: {listed(views, quote='')}. That does not settle whether "
        f"users gain more than {_tolerance(result)}.",
        *dict.fromkeys(doubt for each in judgements for doubt in each.doubts),
    ]
    decided = {each.verdict for each in judgements} - {"undecided"}
    if (
        len(decided) == 1
        and len(said) == 1
        and (needed := max(each.fits_needed or 0 for each in judgements))
    ):
        said.append(f"More fits may: --set budget={needed}.")
    return " ".join(said)


def _by_references(result: Audit) -> str:
    if not result.references_agree:
        return _disagreement(result)
    judgements = [each.judgement for each in result.references]
    if judgements[0].verdict == "undecided":
        furthest = max(judgements, key=lambda each: (len(each.doubts), each.fits_needed or 0))
        return verdict.statement(furthest)
    amount = "at most" if judgements[0].verdict == "equilibrium" else "more than"
    return f"Under every reference fit, users gain {amount} {_tolerance(result)} on average."


def _deciding(row: DecidingRow, with_it: str) -> str:
    values = (f"'{name}' is {value:,.6g}" for name, value in row.oddities.items())
    where = f", where {listed(values, quote='')}" if row.oddities else ""
    return (
        f"One row decides this: row {row.row}{where}. With it the evidence says {with_it}, and "
        f"without it {row.verdict_without}. Correct it, or leave it out with --skip-rows {row.row}."
    )


def _scope(result: Audit) -> str:
    said = f"This holds for this table's β, and for users who want {wish(result.motive)} and know "
    said += "what the table can reveal"
    table = result.scenario.world.table
    if table and table.private:
        said += f", {listed(table.private)} included"
    if dropped := [name for name, reason in result.left_out.items() if reason == "dropped"]:
        said += (
            f". It takes {listed(dropped)} for unknown to users too; name a column that they do "
            "know in --private, not --drop"
        )
    return f"{said}."


def headline(result: Audit) -> Text:
    """The verdict, what it rests on, the share of users who gain, and how far it reaches."""
    said, model, refuted = [f"Verdict: {result.verdict}."], result.as_fitted, _refutation(result)
    share = result.groups[0].share_gaining
    if result.deciding_row:
        said.append(_deciding(result.deciding_row, result.joint_verdict))
    elif result.verdict == "equilibrium":
        said.append("Telling the truth is an approximate Nash equilibrium.")
    elif result.verdict == "not_equilibrium" and not refuted:
        said.append("Lying pays.")
    if refuted:
        against = ""
        if model and refuted is model.observed:
            against, share = " against the model as it stands", refuted.share_gaining
        said.append(f"Lying pays{against}: {_measured(refuted, result)}")
        said.append(f"The tolerance is {_tolerance(result)}.")
    else:
        said += [] if model and model.frozen else [_by_references(result)]
        said += [_as_fitted(result, model)] if model else []
    if result.leaks and result.verdict == "undecided":
        said.append("Nothing is certified while a column gives the target away.")
    gaining = f"{percent(share)} of users gain more than the tolerance"
    if not (refuted or result.references_agree):
        gaining += f" if {result.references[0].name} is the truth"
    said += [f"{gaining}.", _scope(result)]
    return Text(" ".join(said), verdict.TONES[result.verdict])


def observations(result: Audit) -> list[Block]:
    """What was observed, but for that which the headline gave."""
    model, refuted, said = result.as_fitted, _refutation(result), []
    if result.observed is None:
        said.append("No gain was measured on real outcomes.")
    elif result.observed is not refuted and not (model and model.frozen):
        against = "a fresh fit" if model else "the model"
        said.append(f"Observed against {against}: {_measured(result.observed, result)}")
        if not result.observed.decisive:
            said.append("That is not the audited game itself, so it does not bear on the verdict.")
    if model and model.observed is not refuted:
        measured = _measured(model.observed, result)
        said.append(f"Observed against the model as it stands: {measured}")
    return [Text(" ".join(said))] if said else []


def leeway_blocks(result: Audit) -> list[Block]:
    """What users with another motive could do, so that nobody takes a pass for safety from them."""
    if (leeway := result.anatomy.leeway) is None or not (leeway.up or leeway.down):
        return []
    said = "This says nothing of users who want a high or a low prediction (--wants high, low). "
    if math.isinf(leeway.up):
        return [Text(f"{said}Without bounds on their reports, they could move it without limit.")]
    return [
        Text(
            f"{said}The mean user could raise hers by {number(leeway.up)} or lower it by "
            f"{number(leeway.down)}; '{leeway.field}' alone moves it by {number(leeway.by_field)}."
        )
    ]


def pattern_blocks(result: Audit) -> list[Block]:
    """What the model misses, and a figure of it."""
    if (pattern := result.pattern) is None or result.deciding_row:
        return []
    said = (
        f"{pattern_title(pattern)}. That accounts for {percent(pattern.share)} of "
        "the error which users can foresee, and so correct by lying."
    )
    caption = "Real outcomes against honest predictions. A model that missed nothing would give 0."
    picture = Picture(lambda: figures.pattern_figure(pattern, result.target), caption)
    return [Heading("What the model misses"), Text(said), picture]

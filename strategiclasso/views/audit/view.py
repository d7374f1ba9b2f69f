"""The view of `audit`."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from strategiclasso.equilibrium.verdict import FITS_TO_CERTIFY
from strategiclasso.game.costs import Cost
from strategiclasso.studies.audit.study import Audit
from strategiclasso.tables.words import listed
from strategiclasso.views import exports
from strategiclasso.views.audit.fields import field_blocks, gainer_blocks, root
from strategiclasso.views.audit.headline import (
    headline,
    leeway_blocks,
    observations,
    pattern_blocks,
)
from strategiclasso.views.audit.policies import policy_blocks, policy_document
from strategiclasso.views.audit.verification import verification_blocks, verification_document
from strategiclasso.views.numbers import number, percent, ratio, span
from strategiclasso.views.page import Block, Detail, Heading, Page, Picture, Rendering, Table, Text
from strategiclasso.views.users import cost_words, is_squared, stake_meaning
from strategiclasso.views.verdict import (
    cautions,
    gains_table,
    group_document,
    share_of,
    verdict_document,
)
lazy from strategiclasso.views.audit import figures

FILES = {
    "verdict.json": Rendering.JSON,
    "report.html": Rendering.REPORT,
    "fields.csv": lambda result: exports.csv(result.fields),
    "reports.csv": lambda result: exports.csv(_flat_reports(result)),
}


def _glossary(result: Audit) -> Text:
    return Text(
        "A user's ideal is the outcome to expect from her true attributes. A reference fit stands "
        "for that truth, with the coefficients β; the flexible one adds the pattern that boosted "
        "trees find. Regret is the mean loss that users would save by their best reports, net of "
        "cost; each pair of bounds holds with 95% confidence. The stake is "
        f"{stake_meaning(result.motive)}. Uncertain users know β only as well as "
        "the table reveals it; informed users know it.",
        "note",
    )


def _flat_reports(result: Audit) -> Any:
    """With the index as columns, under names that no field has."""
    reports, names = result.reports, ["row", "told"]
    while set(names) & set(reports.columns):
        names = [f"({name})" for name in names]
    return reports.reset_index(names=names)


def _summary(result: Audit) -> Text:
    found = result.groups[0]
    loss, after = found.truthful_loss.mean, found.error_after_lying
    if found.wants != "accuracy" and after:
        return Text(
            f"If the {result.references[0].name} reference is the truth, regret is "
            f"{span(number(found.regret.lower), number(found.regret.upper))} a user, against a "
            f"tolerance of {number(found.threshold)}. An honest prediction of '{result.target}' "
            f"misses a user's ideal by {root(found.squared_error.mean)} (root mean square), and "
            f"once users lie by {root(after.mean)}."
        )
    least, most = (max(loss - end, 0.0) for end in (found.regret.upper, found.regret.lower))
    saved = (percent(ratio(loss - left, loss)) for left in (most, least))
    return Text(
        f"If the {result.references[0].name} reference is the truth, an honest prediction of "
        f"'{result.target}' misses a user's ideal by {root(loss)} (root mean square). The "
        "best reports bring that down to "
        f"{span(root(least), root(most))}: a root-mean-square gain of "
        f"{span(root(found.regret.lower), root(found.regret.upper))}, against a tolerance of "
        f"{root(found.threshold)}. That is {span(*saved)} of her "
        f"squared error."
    )


def _verdicts(result: Audit) -> list[Block]:
    pairs = [(each.name, each.judgement.groups[0]) for each in result.references]
    pairs += [(each.name, each.informed) for each in result.references if each.informed]
    squared = is_squared(result.motive)
    amount = root if squared else number
    rows = [
        [
            found.name + (" (worst case)" if place >= len(result.references) else ""),
            name,
            found.verdict,
            share_of(found, found.stake),
            root(found.squared_error.mean),
            span(amount(found.regret.lower), amount(found.regret.upper)),
            f"{found.fits:,}",
        ]
        for place, (name, found) in enumerate(pairs)
    ]
    columns = ["users", "reference", "verdict", "regret / stake", "RMS error"]
    columns += ["RMS gain" if squared else "regret", "fits"]
    blocks: list[Block] = [Table(columns, rows, labels=3)]
    if result.groups[1].verdict == "undecided" and result.groups[1].fits < FITS_TO_CERTIFY:
        few = f"No row with fewer than {FITS_TO_CERTIFY:,} fits is called an equilibrium."
        blocks.append(Text(few, "note"))
    return blocks


def _covered(result: Audit) -> Text:
    scenario = result.scenario
    (group,), reports, statistician = scenario.users, scenario.reports, scenario.statistician
    numbers = {"any": "may be anything", "values": "take only values that occur"}
    said = [
        f"The verdict covers the prior {group.prior.label:.60} and the lies "
        f"{', '.join(lie.label for lie in group.lies)}. A category takes one of its levels, and "
        f"numbers {numbers.get(reports.domain or '', 'stay within their observed range')}."
    ]
    if reports.bounds:
        ends = (f"'{name}' {low:g} to {high:g}" for name, (low, high) in reports.bounds.items())
        said.append(f"Bounds: {', '.join(ends)}.")
    if reports.locked:
        said.append(f"Locked: {', '.join(map(repr, reports.locked))}.")
    if reports.directions:
        ways = (f"'{name}' {way}" for name, way in reports.directions.items())
        said.append(f"One way only: {', '.join(ways)}.")
    if missing := statistician.estimator.missing_fields:
        said.append(f"The model sees {listed(sorted(missing), 8)} as missing when withheld.")
    said.append(cost_words(group.cost))
    kinds = [statistician.chosen_policy, group.prior, group.wants, *group.lies]
    bound = [kind.label for kind in kinds if kind and kind.built_in and not kind.unit_free]
    if bound := bound + ["the cost"] * (group.cost != Cost()):
        said.append(f"These depend on the table's units: {', '.join(bound)}.")
    return Text(" ".join(said), "note")


def _table_notes(result: Audit) -> list[Block]:
    kinds = [part.kind for part in result.anatomy.fields]
    counts = (f"{kind} ({kinds.count(kind)})" for kind in sorted(set(kinds), reverse=True))
    fits = (
        f"{each.name} keeps {each.size} coefficients and leaves noise of {number(each.noise)}"
        for each in result.references
    )
    read = f"{result.rows:,} rows. Fields: {', '.join(counts)}. As reference, {'; '.join(fits)}."
    named = [
        [kind, ", ".join(sorted(part.name for part in result.anatomy.fields if part.kind == kind))]
        for kind in sorted(set(kinds), reverse=True)
    ]
    return [
        Heading("The table"),
        Text(" ".join([read, *result.notes])),
        Detail([Table(["read as", "fields"], named, labels=2)]),
    ]


def _lies(result: Audit) -> list[Block]:
    found, anatomy = result.groups[0], result.anatomy
    if anatomy.gain <= 0 or found.regret.lower <= 0:
        return [Text("No lie was found that surely gains, so no field or user stands out.")]
    squared = is_squared(result.motive)
    several = bool(anatomy.verification and len(anatomy.verification.steps) > 1)
    caption = "Users choose their lies anew under each set of locks."
    return [
        Heading("Which fields carry the gain"),
        Picture(lambda: figures.fields_figure(result), "The fields that carry most of it."),
        *field_blocks(anatomy),
        *gainer_blocks(anatomy, result.target, math.sqrt(found.ideal_variance), squared),
        *verification_blocks(anatomy, found.threshold, found.stake),
        *[Picture(lambda: figures.verification_figure(result), caption)] * several,
        Detail([Heading("By family of lies, in units of loss"), gains_table(found)]),
    ]


def page(result: Audit) -> Page:
    """The verdict, the lies behind it, what to do about them, and what was read."""
    scenario, table = result.scenario, result.scenario.world.table
    source = Path(table.path).name if table and table.path else "the table"
    doubts = (cautions(each.judgement.groups[0]) for each in result.references)
    return Page(
        f"Who would gain by lying to {scenario.statistician.label}, which predicts "
        f"'{result.target}' from {source} at n = {scenario.world.n:,}?",
        [
            headline(result),
            *(Text(warning, "unsure") for warning in result.warnings),
            *dict.fromkeys(block for blocks in doubts for block in blocks),
            *observations(result),
            _summary(result),
            *leeway_blocks(result),
            Picture(lambda: figures.regret_figure(result), "The bounds on regret."),
            *_verdicts(result),
            *pattern_blocks(result),
            *_lies(result),
            *policy_blocks(result),
            *_table_notes(result),
            _covered(result),
            _glossary(result),
        ],
    )


def document(result: Audit) -> dict[str, Any]:
    """As `check`, with the informed group second; only the first bears on the verdict."""
    found, verify = result.groups[0], result.anatomy.verify
    return verdict_document(result.references[0].judgement) | {
        "verdict": result.verdict,
        "uninformative": any(each.judgement.uninformative for each in result.references),
        "passes_gate": result.passes_gate,
        "groups": [group_document(group) for group in result.groups],
        "target": result.target,
        "rows": result.rows,
        "rms_error": math.sqrt(found.squared_error.mean),
        "rms_gain": {end: math.sqrt(value) for end, value in asdict(found.regret).items()},
        "observed": result.observed and asdict(result.observed),
        "as_fitted": result.as_fitted and asdict(result.as_fitted),
        "pattern": result.pattern and asdict(result.pattern),
        "deciding_row": result.deciding_row and asdict(result.deciding_row),
        "references_agree": result.references_agree,
        "references": [
            {"name": each.name, "size": each.size, "noise": each.noise}
            | verdict_document(each.judgement)
            | {"groups": [group_document(g) for g in (*each.judgement.groups, each.informed) if g]}
            for each in result.references
        ],
        "fields": result.fields.to_dict("records"),
        "verify": verify.name if verify else None,
        "verification": verification_document(result.anatomy),
        "leeway": result.anatomy.leeway and asdict(result.anatomy.leeway),
        "gainers": [{"row": each.row} | asdict(each.lie) for each in result.anatomy.gainers],
        "recommended": result.recommended,
        "policies": policy_document(result),
        "left_out": result.left_out,
        "warnings": list(result.warnings),
        "notes": list(result.notes),
    }

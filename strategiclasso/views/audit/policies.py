"""An audit's recommended policy, and its cost in accuracy."""

import math
from typing import Any

from strategiclasso.studies.audit.pattern import Pattern
from strategiclasso.studies.audit.study import Audit
from strategiclasso.studies.check import verdict_row
from strategiclasso.studies.compare.recommendation import Contender
from strategiclasso.tables.words import listed
from strategiclasso.views.adoption import adopting_code, after_lying
from strategiclasso.views.audit.fields import root
from strategiclasso.views.numbers import percent, ratio
from strategiclasso.views.page import Block, Detail, Heading, Table, Text
from strategiclasso.views.verdict import share_of


def _regret(contender: Contender) -> str:
    found = contender.judgement.groups[0]
    return share_of(found, found.stake)


def _gain(contender: Contender) -> str:
    found = contender.judgement.groups[0]
    return percent(ratio(max(found.gain.mean, 0.0), found.stake))


def _switch(result: Audit, current: Contender, best: Contender) -> str:
    before, after, noise = current.loss.mean, best.loss.mean, result.references[0].noise ** 2
    change = math.sqrt(ratio(after + noise, before + noise)) - 1
    return (
        f"Recommended: {best.name} ({best.judgement.verdict}). The best lie found gains "
        f"{_gain(best)} of the stake, against {_gain(current)} now; regret is {_regret(best)}, "
        f"against {_regret(current)} on the same samples. Its cost in accuracy: "
        f"the RMS error from the ideal goes from {root(before)} to {root(after)}, and that from "
        f"the observed '{result.target}' {'rises' if change > 0 else 'falls'} by "
        f"{percent(abs(change))}. An audit takes '{best.name}' as its estimator."
    )


def _cure(pattern: Pattern) -> str:
    return (
        "Neither another λ nor more rows can remove a pattern that the model has no term for. Give "
        f"it what it misses in {listed(pattern.fields)}, such as a field, a product, a square or a "
        "threshold; or verify fields; or make lying costly."
    )


def _way_out(result: Audit, best: Contender) -> list[Block]:
    """What could pass the gate where lying pays under every policy."""
    found = best.judgement.groups[0]
    if found.verdict != "not_equilibrium" or found.wants != "accuracy":
        return []
    if result.pattern and result.pattern.clear:
        return [Text(f"Lying pays under every useful policy tried. {_cure(result.pattern)}")]
    rows = best.judgement.n * found.regret.upper / found.threshold
    rounded = round(float(f"{1.05 * rows:.2g}"))
    said = (
        "Lying pays under every useful policy tried, so only verified fields, a cost of lying or "
        f"more rows can pass the gate. If regret falls as 1 / n, {best.name} needs about "
        f"{rounded:,} rows; the setting world.n={rounded} tests that."
    )
    return [Text(said)]


def policy_blocks(result: Audit) -> list[Block]:
    """The recommendation and, in the report, every policy that was tried."""
    contenders, heading = result.contenders, Heading("Which policy to use")
    if result.deciding_row:
        return [heading, Text(f"Settle row {result.deciding_row.row} first.")]
    if result.recommended is None and result.pattern and result.beyond_linear:
        return [heading, Text(_cure(result.pattern))]
    if result.recommended is None and all(each.useful for each in result.references):
        return []  # only affine models are compared
    if result.recommended is None:
        return [heading, Text("None is recommended: no useful model of this table was found.")]
    if not contenders:
        why = "it passes the gate, so no accuracy need be given up"
        if not result.passes_gate:
            why = "a fresh fit of it leaves lying unprofitable, so the fault lies elsewhere"
        return [heading, Text(f"Keep {result.recommended}: {why}.")]
    current, best = contenders[0], result.recommendation
    assert best is not None
    if current.faces_climbers:
        said = f"{'Keep' if best.choice is current else 'Recommended:'} {best.choice.name}. "
        said += after_lying(best.choice, current)
    elif best.choice is current:
        said = (
            f"Keep {current.name}, at no cost in accuracy: none of the {len(contenders) - 1} "
            "others tried does better."
        )
    else:
        said = _switch(result, current, best.choice)
    rows = [
        [
            each.name,
            each.judgement.verdict if each.judgement.useful else "not useful",
            _gain(each),
            _regret(each),
            root(each.loss.mean),
            root(each.error_after_lying.mean) if each.error_after_lying else "n/a",
        ]
        for each in contenders
    ]
    columns = ["estimator:policy", "verdict", "gain found", "regret / stake", "RMS error"]
    columns.append("after lying")
    caption = (
        f"On the same {current.judgement.fits:,} samples, under the "
        f"{result.references[0].name} reference."
    )
    code = [] if best.choice is current else adopting_code(best.choice, result.scenario)
    table, rule = Table(columns, rows, caption, 2), Text(best.rule, "note")
    if current.faces_climbers:
        return [heading, Text(said), *code, table, Detail([rule])]
    return [heading, Text(said), *code, *_way_out(result, best.choice), Detail([table, rule])]


def policy_document(result: Audit) -> list[dict[str, Any]]:
    """The policies that were tried, as JSON."""
    return [{"policy": c.name} | verdict_row(c.judgement.groups[0]) for c in result.contenders]

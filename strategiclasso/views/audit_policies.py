"""An audit's recommended policy, and its cost in accuracy."""

import math
from typing import Any

from strategiclasso.studies.audit import Audit
from strategiclasso.studies.audit_policies import Candidate
from strategiclasso.studies.check import finding_row
from strategiclasso.views.audit_fields import root
from strategiclasso.views.numbers import percent, ratio
from strategiclasso.views.page import Block, Detail, Heading, Table, Text
from strategiclasso.views.verdict import share_of


def _gain(candidate: Candidate) -> str:
    return percent(ratio(max(candidate.finding.gain.mean, 0.0), candidate.finding.stake))


def _switch(result: Audit, current: Candidate, best: Candidate) -> str:
    before, after = (each.finding.truthful_loss.mean for each in (current, best))
    noise = result.references[0].noise ** 2
    change = math.sqrt(ratio(after + noise, before + noise)) - 1
    estimator, _, policy = best.label.partition(":")
    return (
        f"Recommended: {best.label}. The best lie found gains {_gain(best)} of the stake, against "
        f"{_gain(current)} now. Its cost in accuracy: the RMS error from the ideal goes from "
        f"{root(before)} to {root(after)}, and that from the observed '{result.target}' "
        f"{'rises' if change > 0 else 'falls'} by {percent(abs(change))}. For its own verdict, "
        f"audit again with --estimator {estimator}" + (f" --policy {policy}." if policy else ".")
    )


def policy_blocks(result: Audit) -> list[Block]:
    """The recommendation and, in the report, every policy that was tried."""
    advice, heading = result.advice, Heading("Which policy to use")
    if advice is None:
        said = f"Keep {result.recommended}: it passes the gate, so no accuracy need be given up."
        return [heading, Text(said)]
    current, best = advice.candidates[0], advice.recommended
    if best is None:
        said = "None is recommended: no policy tried gives a model that is of use on this table."
    elif best.label == current.label:
        said = f"Keep {best.label}: no other useful policy leaves users clearly less to gain."
    else:
        said = _switch(result, current, best)
    rows = [
        [
            each.label + ("" if each.finding.useful else " (of no use)"),
            root(each.finding.truthful_loss.mean),
            _gain(each),
            share_of(each.finding, each.finding.stake),
        ]
        for each in advice.candidates
    ]
    columns = ["estimator:policy", "RMS error", "gain found / stake", "regret / stake"]
    caption = f"On the same {current.finding.fits:,} samples."
    return [heading, Text(said), Detail([Table(columns, rows, caption)])]


def policy_document(result: Audit) -> list[dict[str, Any]]:
    """The policies that were tried, as JSON."""
    candidates = result.advice.candidates if result.advice else ()
    return [{"policy": each.label} | finding_row(each.finding) for each in candidates]

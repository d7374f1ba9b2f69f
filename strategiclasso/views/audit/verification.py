"""An audit's advice on which fields to verify."""

import shlex
from typing import Any

from strategiclasso.studies.audit.breakdown import GainBreakdown
from strategiclasso.studies.audit.verification import Verified
from strategiclasso.tables.words import counted, listed
from strategiclasso.views.numbers import number, percent, ratio
from strategiclasso.views.page import Block, Code, Heading, Table, Text

_NAMED = 12


def advised(anatomy: GainBreakdown) -> set[str]:
    """The fields that the advice names."""
    verification, names = anatomy.verification, {anatomy.verify.name} if anatomy.verify else set()
    sets = [*verification.steps, verification.plan] if verification else []
    return names.union(*(each.fields for each in sets if each and len(each.fields) <= _NAMED))


def _named(fields: tuple[str, ...]) -> str:
    return listed(fields, _NAMED) if len(fields) <= _NAMED else counted(len(fields), "field")


def _one_field(anatomy: GainBreakdown) -> str:
    best = anatomy.verify
    if best is None:
        return "Verifying any one field would not help: users would lie through the others."
    removed = 1 - (best.gain_if_verified or 0.0) / anatomy.gain
    return (
        f"The field most worth verifying is '{best.name}': locking it removes "
        f"{'only ' * (removed < 0.1)}{percent(removed)} of the gain, "
        "once users have moved their lies to the other fields."
    )


def _for_the_money(plan: Verified, gain: float, threshold: float) -> str:
    if not plan.fields:
        return "No fields that the money buys would lower the gain."
    side = "within" if plan.regret <= threshold else "still above"
    return (
        f"For {plan.spent:,g}, verify {_named(plan.fields)}. Once users have chosen again, that "
        f"leaves {percent(ratio(plan.regret, gain))} of the gain ({number(plan.regret)}), which is "
        f"{side} the tolerance ({number(threshold)})."
    )


def verification_blocks(anatomy: GainBreakdown, threshold: float, stake: float) -> list[Block]:
    """The plan, the gain left after the best one, two, three, ... fields, and how to test it."""
    verification, heading = anatomy.verification, Heading("What to verify")
    if verification is None or not (verification.plan or verification.steps):
        return [heading, Text(_one_field(anatomy))]
    plan, rows = verification.plan, []
    if plan and plan.spent is not None:
        said = _for_the_money(plan, anatomy.gain, threshold)
    else:
        said = _one_field(anatomy)
        if plan and plan.regret <= threshold:
            said += f" The fewest found to bring it within the tolerance: {_named(plan.fields)}."
    said += "" if verification.exhaustive else " The sets were searched, not all tried."
    for step in verification.steps:
        left = (percent(ratio(step.regret, whole)) for whole in (anatomy.gain, stake))
        rows.append([_named(step.fields).replace("'", ""), *left])
    blocks: list[Block] = [heading, Text(said)]
    if len(rows) > 1:
        blocks.append(Table(["verified", "gain left", "of the stake"], rows))
    if plan and plan.fields and plan.regret <= threshold:
        names = (f'"{name}"' if "," in name else name for name in plan.fields)
        lock = Code("--lock " + shlex.quote(",".join(names)))
        blocks += [Text("These figures have no bounds. For a verdict, audit again with:"), lock]
    return blocks


def verification_document(anatomy: GainBreakdown) -> dict[str, Any] | None:
    """The plan as JSON. Its `fields` are empty if nothing need be verified."""
    if (verification := anatomy.verification) is None:
        return None
    plan = verification.plan or Verified((), max(anatomy.gain, 0.0))
    steps = [{"fields": step.fields, "regret": step.regret} for step in verification.steps]
    return vars(plan) | {"exhaustive": verification.exhaustive, "steps": steps}

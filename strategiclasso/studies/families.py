"""A finding as one wide row, with a pair of columns for each family of lies."""

from strategiclasso.equilibrium.group_verdict import GroupVerdict
from strategiclasso.studies.check import verdict_row


def row_with_families(found: GroupVerdict) -> dict[str, object]:
    """`verdict_row`, then `NAME_gain` and `NAME_gain_se` for each family."""
    row = verdict_row(found) | {"approximate": found.approximate}
    for name, gain in found.lies.items():
        row |= {f"{name}_gain": gain.mean, f"{name}_gain_se": gain.se}
    return row

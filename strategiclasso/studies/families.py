"""A finding as one wide row, with a pair of columns for each family of lies."""

from strategiclasso.incentives.finding import Finding
from strategiclasso.studies.check import finding_row


def row_with_families(found: Finding) -> dict[str, object]:
    """`finding_row`, then `NAME_gain` and `NAME_gain_se` for each family."""
    row = finding_row(found) | {"approximate": found.approximate}
    for name, gain in found.lies.items():
        row |= {f"{name}_gain": gain.mean, f"{name}_gain_se": gain.se}
    return row

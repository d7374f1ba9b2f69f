"""Who loses what at a rest point."""

import math

from strategiclasso.studies.solve.study import Solution


def losses_by_party(result: Solution) -> list[tuple[str, float, float]]:
    """Each party's loss at rest, and if all were honest. The statistician is last."""
    rows = []
    for group in result.groups:
        whose = f"{group.name}: " * (len(result.groups) > 1)
        rows.append((f"{whose}liars", group.liar_loss, group.liar_loss_if_all_honest))
        rows.append((f"{whose}honest users", group.honest_loss, group.honest_loss_if_all_honest))
    if result.errors:
        rows.append(("the statistician", result.errors[0].mean, result.errors[1].mean))
    return [row for row in rows if not math.isnan(row[1])]

"""Endings, read from series whose shape is known."""

import numpy as np
import pandas as pd
import pytest

from strategiclasso.simulation.ending import ending

T = np.arange(60)
ONES = np.ones(60)


def table(rate, size, group="users", users=1000):
    columns = {"round": T[: len(rate)], "deviation_rate": rate, "lie_size": size}
    return pd.DataFrame(columns).assign(group=group, users=users)


@pytest.mark.parametrize(
    ("rate", "size", "outcome"),
    [
        (0 * ONES, 0 * ONES, "settled_at_truth"),
        (0.8**T, ONES, "settled_at_truth"),
        (0.6 * (1 - 0.8**T), 3 - 2 * 0.8**T, "settled_with_lying"),
        (0.5 + 0.03 * (-1) ** T, 1 + 0.05 * (-1) ** T, "settled_with_lying"),
        (0.5 + 0.5 * (-1) ** T, ONES, "cycling"),
        (0.5 + 0.2 * np.sin(T / 2), ONES, "cycling"),
        (ONES, 3 + 2 * (-1) ** T, "cycling"),
        (ONES, 1.05**T, "escalating"),
        (ONES, 1.0 + T, "escalating"),
        (T / 60, ONES, "unsettled"),
        (1 - T / 90, ONES, "unsettled"),
        (ONES, 0.95**T, "unsettled"),
        (ONES[:3], ONES[:3], "unsettled"),
    ],
)
def test_a_series_has_its_ending(rate, size, outcome):
    assert ending(table(rate, size)).outcome == outcome


def test_a_large_honest_group_does_not_hide_a_small_lying_one():
    rounds = pd.concat([table(0 * ONES, 0 * ONES, "many", 10**6), table(ONES, ONES, "few", 100)])
    found = ending(rounds)
    assert (found.outcome, found.group) == ("settled_with_lying", "few")


def test_rounds_before_the_last_event_do_not_count():
    rounds = table(np.where(T < 45, 0.5 + 0.5 * (-1) ** T, 0.0), ONES)
    assert ending(rounds).outcome == "cycling"
    assert ending(rounds, since=45).outcome == "settled_at_truth"

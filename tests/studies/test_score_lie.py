import numpy as np
import pytest

import strategiclasso as sl
from tests import known

V, SIGNAL, P = known.VARIANCE, 1.25, 5


@pytest.mark.parametrize(
    ("lie", "exact"),
    [
        # With M = ββ' + vI and G = vI, a move δ gains −2v δ'x − (δ'β)² − v‖δ‖².
        (lambda x: 1.5 * x, -V * P - 0.25 * (SIGNAL + V * P)),
        (lambda x: x + 2, -4 * (1.5**2 + V * P)),
        (lambda x: x * [1, 1, 0, 0, 0], 3 * V),
        (lambda x: np.append(x[:4], max(x[4], 0)), V / 2),
    ],
)
def test_gains_match_the_closed_form(lie, exact):
    score = sl.score_lie(known.free()[0], lie)
    assert abs(score.gain - exact) <= 3 * score.se
    assert score.interval.lower < score.gain < score.interval.upper


def test_gains_are_net_of_the_groups_cost():
    free, costly = (
        sl.score_lie("least_squares", lambda x: x + 1, group=name)
        for name in ("informed", "costly")
    )
    assert free.gain - costly.gain == pytest.approx(0.1 * P)


def test_a_lie_is_held_within_the_limits_on_reports():
    """Only x3 and x4 can move, and zeroing each saves the variance of its coefficient."""
    scenario = known.free()[0].replace({"reports.locked": ["x1", "x2", "x5"]})
    score = sl.score_lie(scenario, lambda x: 0 * x)
    assert abs(score.gain - 2 * V) <= 3 * score.se
    assert score.limited == 1 and "nearest accepted report" in repr(score)
    assert sl.score_lie("two_point", lambda x: 0.6 * x, fits=32).gain == 0


def test_a_lie_may_change_its_argument():
    def in_place(x):
        x[2:] = 0
        return x

    scores = [
        sl.score_lie("least_squares", lie) for lie in (in_place, lambda x: x * [1, 1, 0, 0, 0])
    ]
    assert scores[0].gain == pytest.approx(scores[1].gain)


@pytest.mark.parametrize(
    ("lie", "message"),
    [
        (lambda x: x[:2], r"numbers in the shape \(5,\)"),
        (lambda x: x * np.nan, "finite"),
        (lambda x: x[:, 0], "vector"),
        (lambda x: x if x > 0 else -x, "vector"),
        (lambda x, beta: x, "one user's 5 attributes"),
        (lambda x: None, "missing return"),
        ("scale", "then a function"),
    ],
)
def test_a_bad_lie_is_refused(lie, message):
    with pytest.raises(sl.InputError, match=message):
        sl.score_lie("least_squares", lie)

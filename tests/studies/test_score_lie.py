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
        (lambda x: x[:2], "5 numbers"),
        (lambda x: x * np.nan, "finite"),
        (lambda x: x[:, 0], "vector"),
    ],
)
def test_a_bad_lie_is_refused(lie, message):
    with pytest.raises(sl.InputError, match=message):
        sl.score_lie("least_squares", lie)

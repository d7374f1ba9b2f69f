"""A cost function counts in every family of lies, net of what it charges for the truth."""

import numpy as np
import pytest

import strategiclasso as sl
from strategiclasso.game.lies import Hide
from tests import known
from tests.response.test_lies import make


def squares(report, truth):
    return 0.1 * np.sum((report - truth) ** 2)


def finding(cost, lies, fits=2000):
    changes = {"users.*.cost": cost, "users.*.lies": lies}
    return sl.check(known.free()[0].replace(changes), fits=fits).groups[0]


def test_hiding_under_a_function_gains_as_under_the_same_built_in_cost():
    built_in = make({"users.*.cost": {"quadratic": 0.1}}).best_response(Hide())
    own = make({"users.*.cost": squares}).best_response(Hide())
    costless = make({}).best_response(Hide())
    assert (built_in.moves != costless.moves).any()  # so ignoring the function would show
    np.testing.assert_allclose(own.gain, built_in.gain, atol=1e-12)


def test_a_charge_on_every_report_changes_no_gain():
    plain = finding(squares, ["hide", "scale"])
    charged = finding(lambda report, truth: 10 + squares(report, truth), ["hide", "scale"])
    assert charged.verdict == plain.verdict == "not_equilibrium"
    assert charged.lies["hide"].mean == pytest.approx(plain.lies["hide"].mean)


@pytest.mark.parametrize("lies", [["hide"], ["free"]])
def test_a_user_who_pays_for_each_disclosure_saves_that_by_withholding(lies):
    """Withholding all five saves 5 × 10, and raises her mean loss from 5/24 to the stake, 1.25."""
    found = finding(lambda report, truth: 10.0 * np.count_nonzero(report), lies)
    regret = 50 - 1.25 + 5 * known.VARIANCE
    assert found.verdict == "not_equilibrium"
    assert found.regret.lower <= regret + found.gain.margin(1e-4)
    assert found.gain.mean >= regret - found.gain.margin(1e-4)
    assert found.regret.upper >= regret


def test_a_function_that_forbids_the_truth_is_refused():
    with pytest.raises(sl.InputError, match="finite where the report is the truth"):
        finding(lambda report, truth: np.inf, ["hide"], fits=32)

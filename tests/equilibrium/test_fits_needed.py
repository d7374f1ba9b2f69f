"""More fits are called useless only when they are."""

import numpy as np
import pandas as pd

import strategiclasso as sl
from tests import known


def test_a_few_fits_on_a_table_never_rule_out_more():
    undecided = []
    for rng in map(np.random.default_rng, range(4)):
        table = pd.DataFrame(rng.normal(size=(120, 10))).add_prefix("v")
        table["y"] = table.sum(axis=1) + rng.normal(0, 4, 120)
        table["kind"] = rng.choice(list("abc"), 120)
        result = sl.audit(table, "y", fits=32)
        undecided += [r.judgement for r in result.references if r.judgement.verdict == "undecided"]
        assert "will not help" not in " ".join(str(result).split())
    assert undecided and all(each.fits_needed for each in undecided)


def test_a_regret_at_the_tolerance_is_not_known_to_be_out_of_reach():
    scenario = known.free()[0]
    (found,) = sl.check(scenario, fits=2000).groups
    result = sl.check(scenario.replace({"tolerance": found.gain.mean / found.stake}), fits=2000)
    assert result.verdict == "undecided"
    assert result.fits_needed


def test_a_gap_that_no_fits_close_is_named():
    """Under her own cost the upper bound is the loss, 17% of the stake, and regret is 4%."""
    own = {"users.*.cost": lambda r, x: 0.1 * np.sum((r - x) ** 2), "tolerance": 0.1}
    result = sl.check(known.quadratic_cost()[0].replace(own), fits=2000)
    assert (result.verdict, result.fits_needed) == ("undecided", None)
    assert "More fits will not help" in " ".join(str(result).split())

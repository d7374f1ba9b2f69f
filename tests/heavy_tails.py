"""Heavy-tailed games with a known regret, for the tests and for `benchmarks/heavy_tails.py`.

Least squares is unbiased, and its coefficients have the covariance vI under any noise: v is
σ² / (n − p − 1) for normal attributes, and σ² / n for one attribute of ±1. So M = ββ' + vI,
G = vI, and free lies gain v (p − 1) + v² / (‖β‖² + v). Nothing here calls the package's
mathematics. Each function returns a scenario and its regret, which is `share` of the stake.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize

import strategiclasso as sl

BETA = [2.5, 2.5, 0.0, 0.0, 0.0]
P = len(BETA)


def student(df):
    return lambda sd: {"kind": "t", "df": df, "scale": sd * np.sqrt((df - 2) / df)}


def skewed(sd):
    return {"kind": "skewed", "skewness": 20, "sd": sd}


def normal(sd):
    return {"kind": "normal", "sd": sd}


def _least_squares(world, noise, rows, share, intercept=False):
    """`rows` is σ² / v."""
    stake, p = np.sum(np.square(world["beta"])), len(world["beta"])
    v = optimize.brentq(lambda v: v * (p - 1) + v**2 / (stake + v) - share * stake, 0, stake)
    scenario = sl.Scenario(
        world=world | {"noise": noise(np.sqrt(v * rows))},
        statistician={"estimator": "ols", "intercept": intercept},
        users=[{"lies": ["free"]}],
    )
    return scenario, share * stake


def normal_rows(noise, n=50, share=0.02, intercept=False):
    """Where n is too small for a finite regret, the noise is that of the least n which has one."""
    rows = n - P - 1 - intercept
    scenario, regret = _least_squares({"n": n, "beta": BETA}, noise, max(rows, 1), share, intercept)
    return scenario, regret if rows > 0 else np.inf


def four_rows(noise, share=0.02):
    """So few rows do little to average the noise."""
    world = {"n": 4, "beta": [1.0], "attributes": "points(balanced=true)"}
    return _least_squares(world, noise, 4, share)


class StudentPrior(sl.Prior):
    """A heavy tail that the package cannot know of."""

    df: float

    def draw(self, beta, rng, count):
        return rng.standard_t(self.df, (count, 1)) * np.sqrt((self.df - 2) / self.df)

    def moments(self, world):
        return np.zeros(2), np.diag([1.0, 0.0])


def own_prior(df, share=0.02):
    """Without noise, ridge on x = ±1 gives β / (1 + λ), and users undo all of its error."""
    scenario, _ = four_rows(normal)
    changes = {
        "world.noise.sd": 0.0,
        "statistician.estimator": f"ridge:fixed(value={1 / (share**-0.5 - 1)})",
        "users.0.prior": StudentPrior(df=df),
    }
    return scenario.replace(changes), share


@dataclass
class Tally:
    """Counts of seeds."""

    certified: int
    refuted: int
    exact: int
    """Those whose bounds are not labelled approximate."""
    covered: int
    """Of those."""


def tally(scenario, regret, seeds, fits=None):
    found = [
        sl.check(scenario.replace({"seed": seed}), fits=fits, jobs=1).groups[0]
        for seed in range(seeds)
    ]
    verdicts = [each.verdict for each in found]
    exact = [each.regret for each in found if not each.approximate]
    covered = sum(bounds.lower <= regret <= bounds.upper for bounds in exact)
    counts = verdicts.count("equilibrium"), verdicts.count("not_equilibrium")
    return Tally(*counts, len(exact), covered)

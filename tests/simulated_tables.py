"""Tables whose truth is known, for the tests and for `benchmarks/real_tables.py`.

In each, the ideal has a variance of 1, so a regret is also a share of the stake.
"""

import numpy as np
import pandas as pd

from strategiclasso.studies.audit.evidence import gather
from strategiclasso.studies.audit.scenario import audit_scenario

P = 8
NAMES = [f"x{j}" for j in range(1, P + 1)]
BETA = np.array([5, 4, 3, 2, 1, 0, 0, 0]) / np.sqrt(55)
KINDS = ("plain", "categories", "skewed noise", "copied rows", "repeated persons")
PATTERNS = {
    "interaction": lambda x: x[:, 0] * x[:, 1],
    "square": lambda x: (x[:, 0] ** 2 - 1) / np.sqrt(2),
    "step": lambda x: (np.sign(x[:, 0]) - np.sqrt(2 / np.pi) * x[:, 0]) / np.sqrt(1 - 2 / np.pi),
}
"""Each has a variance of 1 and no correlation with any attribute: no linear model can hold it."""


def linear_table(kind, seed, n=2000, sd=0.7):
    """A table with a linear truth, and each row's ideal."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    x, noise, extra = rng.normal(size=(n, P)), rng.normal(size=n), {}
    if kind == "skewed noise":
        noise = rng.exponential(size=n) - 1
    if (
        kind == "repeated persons"
    ):  # four rows each, sharing four attributes and a fifth of the noise
        extra["person_id"] = person = np.arange(n) // 4
        x[:, ::2] = x[4 * person, ::2]
        noise = np.sqrt(0.8) * noise + np.sqrt(0.2) * rng.normal(size=n)[person]
    ideal = x @ BETA
    if kind == "categories":
        level, owner = rng.integers(4, size=n), rng.integers(2, size=n)
        ideal = np.sqrt(0.75) * ideal + (level - 1.5) * np.sqrt(0.15 / 1.25) + owner * np.sqrt(0.4)
        extra = {"x7": np.array([*"abcd"])[level], "x8": np.array(["no", "yes"])[owner]}
    table = pd.DataFrame(x, columns=NAMES).assign(**extra, y=ideal + sd * noise)
    rows = np.arange(n) % (4 * n // 5) if kind == "copied rows" else np.arange(n)
    return table.iloc[rows].reset_index(drop=True), ideal[rows]


def hiding_table(pattern, share, seed, n=2000, sd=0.7):
    """A table with this share of the stake in a pattern."""
    rng = np.random.default_rng([seed, len(KINDS) + list(PATTERNS).index(pattern)])
    x = rng.normal(size=(n, P))
    ideal = np.sqrt(1 - share) * x @ BETA + np.sqrt(share) * PATTERNS[pattern](x)
    return pd.DataFrame(x, columns=NAMES).assign(y=ideal + sd * rng.normal(size=n))


def evidence(table, fits=None):
    """What the default audit of the table rests its verdict on, without its side studies."""
    return gather(*audit_scenario(table, {"target": "y"}, "lasso", (), {}, []), fits, 32)[0]

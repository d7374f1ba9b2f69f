"""How often an audit errs on tables whose truth is known. Exits with 1 if a target is missed.

python -m benchmarks.real_tables
"""

from collections import Counter

import numpy as np
import pandas as pd
from sklearn.linear_model import LassoCV

from tests.simulated_tables import KINDS, PATTERNS, evidence, hiding_table, linear_table

TABLES = 40  # of each kind
TOLERANCE = 0.01


def true_loss(kind, n, sd):
    """scikit-learn's mean squared distance from the ideal, on new rows. Regret is below it."""

    def attributes(table):
        return pd.get_dummies(table.filter(like="x"), dtype=float)

    new, ideal = linear_table(kind, 10_000, 20_000, sd)
    tables = (linear_table(kind, seed, n, sd)[0] for seed in range(TABLES))
    models = (LassoCV().fit(attributes(table), table.y) for table in tables)
    return np.mean([np.mean((model.predict(attributes(new)) - ideal) ** 2) for model in models])


def verdicts(label, tables):
    found = [evidence(table) for table in tables]
    counts = Counter(each.joint_verdict for each in found)
    gain = np.mean([each.observed.gain for each in found])
    print(f"{label:48} observed {gain:7.2%}  {dict(counts)}", flush=True)
    return counts


def main():
    met = {}
    for n, sd in ((2000, 0.7), (400, 0.3)):
        counts = Counter()
        for kind in KINDS:
            loss = true_loss(kind, n, sd)
            assert loss < TOLERANCE / 2, (kind, loss)
            tables = (linear_table(kind, seed, n, sd)[0] for seed in range(TABLES))
            counts += verdicts(f"n = {n}, {kind}, regret below {loss:.2%}", tables)
        met[f"n = {n}: at most 2.5% accused"] = counts["not_equilibrium"] <= 0.025 * counts.total()
        if n == 2000:
            met["n = 2000: at least 90% certified"] = counts["equilibrium"] >= 0.9 * counts.total()
    for pattern in PATTERNS:
        faint, strong = (
            verdicts(
                f"{share:.0%} in {pattern}",
                (hiding_table(pattern, share, seed) for seed in range(TABLES)),
            )
            for share in (0.05, 0.1)
        )
        met[f"5% in {pattern}: at most 5% pass"] = faint["equilibrium"] <= 0.05 * TABLES
        met[f"10% in {pattern}: at least 90% accused"] = strong["not_equilibrium"] >= 0.9 * TABLES
    for target, reached in met.items():
        print("met   " if reached else "MISSED", target)
    raise SystemExit(not all(met.values()))


if __name__ == "__main__":
    main()

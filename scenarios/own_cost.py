"""A cost of one's own, under which `scipy.optimize` finds each user's best report.

Run it with `python own_cost.py`. Look for: overstating is dear and understating is nearly free,
so users who correct the shrinkage lie further downwards than upwards.
"""

import numpy as np

import strategiclasso as sl


def overstating(report, truth):
    """Claiming more invites a check; claiming less hardly does."""
    move = report - truth
    return float(np.sum(np.where(move > 0, 2.0, 0.02) * move**2))


def main():
    scenario = sl.Scenario(
        rounds=5,
        world={"n": 80, "beta": [1.0, 1.0, 0.0]},
        statistician={"policy": "fixed(value=0.4)"},
        users={"count": 100, "lies": ["free"], "cost": overstating, "revise": 0.5},
    )
    model = sl.Model(scenario)
    model.run_model()
    moves = np.array([user.report - user.attributes for user in model.users if user.lying])
    down, up = -moves[moves < 0].mean(), moves[moves > 0].mean()
    print(f"{model.deviation_rate:.0%} of users lie.")
    print(f"The mean understatement is {down:.2f}, and the mean overstatement {up:.2f}.")
    return down, up


if __name__ == "__main__":
    main()

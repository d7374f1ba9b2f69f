"""A behaviour of one's own: users who sulk after a bad prediction.

Run it with `python own_behaviour.py`. Look for: sulking answers bad luck, not a flaw in the
model, so the group's realised gain is negative.
"""

import numpy as np

import strategiclasso as sl


class Sulk(sl.Behaviour):
    """An honest user who lost more than `bearable` opts out. One who opted out comes back."""

    bearable: float = 0.2

    def revise(self, turn):
        honest = (turn.reports == turn.x).all(axis=1)
        sulking = honest & (turn.loss > self.bearable)
        return np.where(sulking[:, None], turn.limits.default, turn.x)


def main():
    scenario = sl.Scenario(
        world={"n": 100, "p": 10, "beta": {"kind": "paper", "nonzero": 3}},
        statistician={"policy": "rate"},
        users=[
            {"name": "sulking", "behaviour": Sulk(), "revise": 0.5},
            {"name": "calculating", "behaviour": "best_response"},
        ],
    )
    result = sl.run(scenario)
    print(result)
    return result


if __name__ == "__main__":
    main()

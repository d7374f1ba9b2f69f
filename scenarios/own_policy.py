"""A policy of one's own: is a penalty that shrinks with the sample kinder to honesty?

Run it with `python own_policy.py`. Look for: under the fixed λ the deviation rate stays high as
the sample grows, and under the new policy it falls.
"""

import numpy as np

import strategiclasso as sl


class ShareOfSpread(sl.Policy):
    """λ is a multiple of the outcome's standard deviation, over the root of n."""

    multiple: float = 1.0

    def choose(self, samples):
        return self.multiple * samples.y.std(axis=1) / np.sqrt(samples.n)


def main():
    scenario = sl.Scenario(
        rounds=15,
        world={"n": 50, "p": 8, "beta": {"kind": "paper", "nonzero": 3}},
        statistician={"growth": 50},
        users={"revise": 0.5},
    )
    policies = {"fixed": "fixed(value=0.25)", "own": ShareOfSpread()}
    results = {
        name: sl.run(scenario.replace({"statistician.policy": policy}))
        for name, policy in policies.items()
    }
    for name, result in results.items():
        rate = result.rounds["deviation_rate"].iloc[-1]
        print(f"{name}: {rate:.0%} lie in the last round; verdict {result.verdict}")
    return results


if __name__ == "__main__":
    main()

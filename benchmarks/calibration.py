"""How often the interval covers a regret that is known exactly, over 200 seeds.

Run from the project's root: `python -m benchmarks.calibration`.
"""

import sys
from collections import Counter

import numpy as np

import strategiclasso as sl
from strategiclasso.runtime import parallel
from strategiclasso.studies.run import play
from tests import known

SEEDS = int(sys.argv[1]) if len(sys.argv) > 1 else 200


def over_seeds(work, scenario):
    scenarios = (scenario.replace({"seed": seed}) for seed in range(SEEDS))
    return list(parallel.distribute(work, scenarios, processes=True))


def row(name, scenario, regret, fits=None):
    results = over_seeds(lambda each: sl.check(each, fits=fits), scenario)
    bounds = [result.groups[0].regret for result in results]
    covered = np.mean([bound.lower <= regret <= bound.upper for bound in bounds])
    verdicts = ", ".join(f"{n} {v}" for v, n in Counter(r.verdict for r in results).most_common())
    share = regret / results[0].groups[0].stake
    print(
        f"| {name} | {fits or 'adaptive'} | {share:.2%} | {covered:.1%} | {verdicts} |", flush=True
    )


def deviation(name, scenario):
    rates = over_seeds(lambda each: play(each).deviation_rate.mean(), scenario)
    print(f"| {name} | {np.mean(rates):.2%} | {np.max(rates):.2%} |", flush=True)


if __name__ == "__main__":
    print("| Case | Fits | Regret / stake | Covered | Verdicts |\n|---|---|---|---|---|")
    for case in [*known.CASES, *known.MOTIVES, known.large_sample]:
        for fits in (None, 2000):
            row(case.__name__.replace("_", " "), *case(), fits)
    row("rare large noise", *known.rare_large_noise(), 200)
    row("truthful, p = 100", *known.truthful(p=100, n=50), 64)

    print("\n| Best-responders facing a truthful statistician | Mean deviation rate | Worst seed |")
    print("|---|---|---|")
    for p, fits in ((10, 400), (100, 64)):
        changes = {"rounds": 2, "round_fits": fits, "users.*.revise": 1.0}
        deviation(f"p = {p}, {fits} fits", known.truthful(p=p, n=50)[0].replace(changes))

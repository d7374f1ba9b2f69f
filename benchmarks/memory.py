"""Peak memory as a sweep, the fits and the sample grow. Each row is a fresh process on one core.

Run from the project's root: `python -m benchmarks.memory`. It needs Linux or macOS.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time

SMALL = {"n": 20, "p": 3, "beta": [1.0, 0.5, 0.0]}
CHEAP = {"lies": ["scale"], "count": 50}
ROUNDS = {"rounds": 2, "round_fits": 32, "world": {"n": 20, "p": 50}, "users": CHEAP}

CASES = {
    "sweep, 10 cells": {"cells": 10, "world": SMALL, "users": CHEAP},
    "sweep, 1,000 cells": {"cells": 1000, "world": SMALL, "users": CHEAP},
    "sweep with rounds, 10 cells": {"cells": 10} | ROUNDS,
    "sweep with rounds, 200 cells": {"cells": 200} | ROUNDS,
    "check, p = 100, 2,000 fits": {"fits": 2000, "world": {"n": 50, "p": 100}},
    "check, p = 100, 20,000 fits": {"fits": 20_000, "world": {"n": 50, "p": 100}},
    "check, p = 100, 80,000 fits": {"fits": 80_000, "world": {"n": 50, "p": 100}},
    "check, n = 200, p = 200": {"world": {"n": 200, "p": 200}},
    "check, n = 200, p = 2,000": {"world": {"n": 200, "p": 2000}},
    "check, n = 10,000, p = 100": {"world": {"n": 10_000, "p": 100}},
    "check, n = 100,000, p = 100": {"world": {"n": 100_000, "p": 100}},
}


def peak_megabytes():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def measure(cells=None, fits=32, **tables):
    import strategiclasso as sl

    scenario = sl.Scenario(**tables)
    sl.check(sl.Scenario(world=SMALL), fits=32, jobs=1)  # loads the compiled code
    started = time.process_time()
    if cells:
        with tempfile.TemporaryDirectory() as store:
            options = {"rounds": "rounds" in tables, "fits": fits, "store": store, "jobs": 1}
            sl.sweep(scenario, {"seed": range(cells)}, **options)
    else:
        sl.check(scenario, fits=fits, jobs=1)
    return peak_megabytes(), time.process_time() - started


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(measure(**CASES[sys.argv[1]])))
    else:
        print("| Work (32 fits unless stated) | Peak memory (MB) | CPU time (s) |\n|---|---|---|")
        for name in CASES:
            printed = subprocess.check_output([sys.executable, "-m", "benchmarks.memory", name])
            megabytes, seconds = json.loads(printed)
            print(f"| {name} | {megabytes:,.0f} | {seconds:.2f} |", flush=True)

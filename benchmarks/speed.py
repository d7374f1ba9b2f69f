"""The main table: paths against other solvers, and whole commands against a user's own script.

Commands are timed as whole processes, start-up included, taking turns with their rivals.
"""

import compileall
import contextlib
import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import paths
from lasso_peers import print_row

import strategiclasso

BY_HAND = [sys.executable, str(Path(__file__).with_name("check_by_hand.py").resolve())]
COMMAND = [str(Path(sys.executable).with_name("strategiclasso"))]
ONE_THREAD = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def seconds(words):
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        subprocess.run(words, cwd=folder, env=ONE_THREAD, check=True, capture_output=True)
        return time.perf_counter() - started


def check(policy, fits, jobs=1):
    options = ["--set", f"statistician.policy={policy}", "--fits", str(fits), "--jobs", str(jobs)]
    return [*COMMAND, "check", "design1", *options]


def race(work, against, target, ours, theirs, turns=3):
    """A row from the least wall time of each side."""
    times = [(seconds(ours), seconds(theirs)) for _ in range(turns)]
    ours, theirs = map(min, zip(*times, strict=True))
    print_row(work, against, f"{ours:.3g} s", f"{theirs:.3g} s", f"{theirs / ours:.2f}×", target)


def main():
    compileall.compile_dir(Path(strategiclasso.__file__).parent, quiet=1)
    print_row("Work", "Against", "Ours", "Theirs", "Speed-up", "Target", header=True)
    seconds(check("cv", 64))  # fills numba's cache
    for policy, fits, peer, target, turns in [
        ("cv", 2000, "LassoCV", "6×", 1),
        ("paper", 2000, "lasso_path", "3×", 5),
        ("paper", 16_000, "lasso_path", "3×", 3),
    ]:
        work, script = f"`check`, `{policy}`, {fits:,} fits", [*BY_HAND, policy, str(fits)]
        race(work, f"NumPy and `{peer}`", target, check(policy, fits), script, turns)
    for policy, fits in [("cv", 16_000), ("paper", 128_000)]:
        work = f"Two workers, `{policy}`, {fits:,} fits"
        race(work, "one worker", "1.7×", check(policy, fits, 2), check(policy, fits, 1))
    bare = [sys.executable, "-c", "import click"]
    race("`--help`", "`import click`", "0.5×", [*COMMAND, "--help"], bare, 20)

    # Last, because a peer pins this process, and any that it starts, to one core.
    with contextlib.redirect_stdout(io.StringIO()) as by_shape:
        standard, others = paths.tables()
    for name, ratios in (("standard", standard), ("other", others)):
        alone = [ratio for ratio, _ in ratios]
        speed_up = f"{statistics.geometric_mean(alone):.1f}×, at least {min(alone):.1f}×"
        print_row(
            f"One path, {name} shapes", "the fastest peer", "", "", speed_up, "5×, at least 2×"
        )
    print(f"\n{by_shape.getvalue()}")


if __name__ == "__main__":
    main()

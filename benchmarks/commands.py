"""Whole processes, start-up included, against what a user could assemble herself."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import strategiclasso

BY_HAND = [sys.executable, str(Path(__file__).with_name("check_by_hand.py").resolve())]
COMMAND = [str(Path(sys.executable).with_name("strategiclasso"))]
ONE_THREAD = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def seconds(words, repeats):
    """The least wall time of some runs."""
    times = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as folder:
            started = time.perf_counter()
            subprocess.run(words, cwd=folder, env=ONE_THREAD, check=True, capture_output=True)
            times.append(time.perf_counter() - started)
    return min(times)


def check(policy, fits, jobs=1):
    options = ["--set", f"statistician.policy={policy}", "--fits", str(fits), "--jobs", str(jobs)]
    return [*COMMAND, "check", "design1", *options]


def row(work, against, ours, theirs, target):
    print(f"| {work} | {against} | {ours:.3g} | {theirs:.3g} | {theirs / ours:.2f}× | {target} |")


if __name__ == "__main__":
    compileall.compile_dir(Path(strategiclasso.__file__).parent, quiet=1)
    for policy in ("paper", "cv"):
        seconds(check(policy, 64), 1)  # fills numba's cache
    print("| Work | Against | Ours, s | Theirs, s | Ratio | Target |\n|---|---|---|---|---|---|")
    for policy, fits, peer, target in [
        ("cv", 2000, "LassoCV", "6×"),
        ("paper", 2000, "lasso_path", "3×"),
        ("paper", 16_000, "lasso_path", "3×"),
    ]:
        ours = seconds(check(policy, fits), 3)
        theirs = seconds(
            [*BY_HAND, policy, str(fits)], 3 if (policy, fits) == ("paper", 2000) else 1
        )
        row(f"`check`, `{policy}`, {fits:,} fits", f"NumPy and `{peer}`", ours, theirs, target)
    for policy, fits in [("cv", 8000), ("paper", 64_000)]:
        two, one = (seconds(check(policy, fits, jobs), 1) for jobs in (2, 1))
        row(f"Two workers, `{policy}`, {fits:,} fits", "one worker", two, one, "1.7×")
    ours = seconds([*COMMAND, "--help"], 20)
    row(
        "`--help`",
        "`import click`",
        ours,
        seconds([sys.executable, "-c", "import click"], 20),
        "0.5×",
    )

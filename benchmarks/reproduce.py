"""The full `reproduce`, report and verdicts included, against a script for the tables alone.

Whole processes are timed, start-up included. The baseline takes over a minute.
"""

import compileall
import io
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import strategiclasso
from strategiclasso.studies.reproduce.printed import Agreement, beside_printed

OURS = [sys.executable, "-m", "strategiclasso", "reproduce", "--jobs", "2", "--out", "out"]
BASELINE = [sys.executable, str(Path(__file__).with_name("reproduce_baseline.py").resolve())]


def timed(words):
    """The wall time of one run, and the tables that it wrote or printed."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        done = subprocess.run(words, cwd=folder, check=True, capture_output=True, text=True)
        seconds = time.perf_counter() - started
        written = Path(folder, "out", "tables.csv")
        if written.exists():
            return seconds, pd.read_csv(written)
        return seconds, beside_printed(pd.read_csv(io.StringIO(done.stdout)))


def row(name, seconds, tables, baseline_seconds):
    found = Agreement.of(tables)
    print(
        f"| {name} | {seconds:.1f} | {baseline_seconds / seconds:.1f}× "
        f"| {found.close} of {found.numbers} | {found.median_error:.1%} "
        f"| {found.report_above_truth} of {found.cells} |"
    )


if __name__ == "__main__":
    compileall.compile_dir(Path(strategiclasso.__file__).parent, quiet=1)
    timed([*OURS, "--n", "100", "--p", "100", "--repetitions", "32"])  # fills numba's cache
    ours, baseline = timed(OURS), timed(BASELINE)
    print("| Program | Seconds | Speed-up | Within 15% | Median error | Report above Truth |")
    print("|---|---|---|---|---|---|")
    row("`strategiclasso reproduce`, two workers", *ours, baseline[0])
    row("NumPy and `lasso_path`, tables only", *baseline, baseline[0])
    print("| Target for `reproduce` | | 5× | 148 | 6% | 81 |")

"""Time and peak memory of `strategiclasso audit` on 20,000 and 200,000 rows of 50 columns.

Each size is a whole command in its own process, from a CSV file to the report. With default
settings the larger takes minutes; `--fits 32` is quicker.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROWS = (20_000, 200_000)


def write_table(path, rows):
    """42 numbers, 7 text columns and a target."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv

    rng = np.random.default_rng(0)
    columns = {f"x{j}": rng.normal(50, 10, rows).round(4) for j in range(42)}
    columns |= {f"c{j}": rng.choice(list("abcd")[: 2 + j % 3], rows) for j in range(7)}
    signal = columns["x0"] + columns["x1"] / 2 + 3 * (columns["c1"] == "a")
    pyarrow.csv.write_csv(pa.table(columns | {"y": signal + rng.normal(0, 10, rows)}), path)


def measure(folder, rows, fits):
    """Wall seconds, CPU seconds and peak megabytes."""
    table = folder / f"{rows}.csv"
    # A child's peak memory starts from its parent's, so this process stays small.
    subprocess.run([sys.executable, __file__, "--write", table, str(rows)], check=True)
    command = [Path(sys.executable).with_name("strategiclasso"), "audit", table, "--target", "y"]
    command += ["--out", folder / f"out{rows}", *(["--fits", str(fits)] if fits else [])]
    started = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"the audit of {rows:,} rows failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fits", type=int)
    parser.add_argument("--write", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.write:
        return write_table(arguments.write[0], int(arguments.write[1]))
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), 200, 32)  # fills numba's cache
        small, large = (measure(Path(folder), rows, arguments.fits) for rows in ROWS)
    print("| Rows | Wall s | CPU s | Peak MB |\n|---|---|---|---|")
    for rows, (wall, cpu, peak) in zip(ROWS, (small, large), strict=True):
        print(f"| {rows:,} | {wall:.1f} | {cpu:.1f} | {peak:,.0f} |")
    ratios = (f"{b / a:.1f}×" for a, b in zip(small, large, strict=True))
    print(f"| ratio | {' | '.join(ratios)} |")


if __name__ == "__main__":
    main()

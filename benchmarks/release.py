"""Large and awkward jobs, beside an earlier release, as whole processes with default settings.

    python benchmarks/release.py FOLDER [--housing ames.csv] [--only audit]

FOLDER holds the release's package and any of its dependencies that this version lacks, as
`pip install --no-deps --target FOLDER` leaves them. The housing table is De Cock's Ames data, as
R's modeldata has it. Without FOLDER only this version is timed.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

PIPELINE = """
import pandas as pd, strategiclasso as sl
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LassoCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
encode = make_column_transformer((OneHotEncoder(), ["c"]), remainder=StandardScaler())
model = make_pipeline(encode, LassoCV())
sl.audit(pd.read_csv("small.csv"), "y", estimator=model)
"""
CV, NORMAL = "--set statistician.policy=cv", "--set world.noise=normal"
UNCERTAIN = "--set world.n=400 --set users.0.prior=gaussian(sd=0.1)"
FIRST_RUN = "The first run, which compiles"
JOBS = {
    "`audit`, 100,000 rows × 30 numbers": "audit tall.csv --target y",
    "`audit`, Ames housing, 2,930 × 75": "audit housing.csv --target Sale_Price",
    "`audit`, 2,000 rows with a category of 200 levels": "audit levels.csv --target y",
    "`audit` of a Pipeline that ends in `LassoCV`": PIPELINE,
    "`check design3`, `cv`, normal noise, n = 20,000": (
        f"check design3 {CV} {NORMAL} --set world.n=20000"
    ),
    "`check design1`, `cv`, n = 400, an uncertain prior": f"check design1 {CV} {UNCERTAIN}",
    "`reproduce`": "reproduce",
    "The default `run`": "run",
    "`check design1`, ridge under `cv`": f"check design1 {CV} --set statistician.estimator=ridge",
    "`compare design1`": "compare design1",
    FIRST_RUN: f"check design1 {CV} --fits 32",
}


def table(rows, numbers, levels=0):
    """A linear truth with five effects, and one category if it has levels."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, numbers))).add_prefix("x")
    y = frame.iloc[:, :5] @ [2.0, -1.5, 1.0, 0.5, 0.25] + rng.normal(size=rows)
    if levels:
        codes = rng.integers(levels, size=rows)
        frame["c"], y = [f"c{code}" for code in codes], y + rng.normal(size=levels)[codes]
    return frame.assign(y=y).round(4)


def timed(job, folder, **environment):
    """Wall seconds."""
    words = ["-c", job] if job is PIPELINE else ["-m", "strategiclasso", *job.split()]
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, *words],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        check=True,
    )
    return time.perf_counter() - started


def main(arguments, folder):
    table(100_000, 30).to_csv(folder / "tall.csv", index=False)
    table(2000, 5, 200).to_csv(folder / "levels.csv", index=False)
    table(500, 8, 4).to_csv(folder / "small.csv", index=False)
    if arguments.housing:
        arguments.housing.copy(folder / "housing.csv")
    versions = [str(arguments.release.resolve()), ""] if arguments.release else [""]
    for version in versions:  # fills numba's cache
        timed("audit small.csv --target y --fits 32", folder, PYTHONPATH=version)
        timed("check design3 --fits 32", folder, PYTHONPATH=version)
    print("| Work | Release, s | Now, s | Speed-up |\n|---|---|---|---|")
    for name, job in JOBS.items():
        if not re.search(arguments.only, name) or ("housing" in job and not arguments.housing):
            continue
        cold = {"NUMBA_CACHE_DIR": str(folder / "cache")} if name == FIRST_RUN else {}
        times = [timed(job, folder, PYTHONPATH=version, **cold) for version in versions]
        cells = f"{times[0]:.1f} | {times[-1]:.1f} | {times[0] / times[-1]:.1f}×"
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, nargs="?")
    parser.add_argument("--housing", type=Path)
    parser.add_argument("--only", default="", help="a pattern in the names of the jobs to run")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))

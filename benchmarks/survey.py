"""Every command and its Python function, on small and large inputs, with default settings.

Wall seconds on all cores. A command is a whole process that writes its report; a function runs in
this process, after its imports.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from audit_scaling import write_table

import strategiclasso as sl

CV = {"statistician.policy": "cv"}
SCENARIOS = [
    ("check", "two points", "two_point", {}),
    ("check", "Design 1, `cv`", "design1", CV),
    ("check", "correlation 0.9", "design1", CV | {"world.attributes": "normal(toeplitz=0.9)"}),
    ("check", "100 × 1,000", "design1", CV | {"world.n": 100, "world.p": 1000}),
    ("check", "10,000 × 50", "design1", CV | {"world.n": 10_000, "world.p": 50}),
    ("check", "dense β", "design1", CV | {"world.beta": "paper(nonzero=100)"}),
    ("check", "λ = 1e-5", "design1", {"statistician.policy": "fixed(value=1e-5)", "world.n": 110}),
    ("check", "ridge", "design1", CV | {"statistician.estimator": "ridge"}),
    ("check", "100,000 × 20, normal", "default", {"world.n": 100_000, "world.p": 20}),
    ("check", "a proxy", "proxy", {}),
    ("solve", "an invasion", "invasion", {}),
    ("run", "the default", "default", {}),
    ("run", "100,000 users", "arms_race", {"users.strategic.count": 100_000}),
    ("compare", "p = 5", "least_squares", {}),
    ("compare", "Design 1", "design1", {}),
    ("theory", "Design 1", "design1", {}),
]
SIZES = list(range(50, 450, 20))


def seconds(work):
    started = time.perf_counter()
    work()
    return f"{time.perf_counter() - started:.2g}"


def row(command, about, words, call):
    with tempfile.TemporaryDirectory() as folder:
        words = [sys.executable, "-m", "strategiclasso", command, *words]
        whole = seconds(lambda: subprocess.run(words, cwd=folder, check=True, capture_output=True))
    print(f"| `{command}` | {about} | {whole} | {seconds(call)} |", flush=True)


def main(folder):
    sl.run("dosing")  # imports and compiles
    print("| Job | Input | Command, s | Function, s |\n|---|---|---|---|")
    for command, about, name, changes in SCENARIOS:
        scenario, function = sl.Scenario.load(name).replace(changes), getattr(sl, command)
        (file := folder / "scenario.toml").write_text(scenario.to_toml(), encoding="utf-8")
        row(command, about, [file], lambda f=function, s=scenario: f(s))
    vary = f"world.n={','.join(map(str, SIZES))}"
    row(
        "sweep",
        "20 cells",
        ["design1", "--vary", vary],
        lambda: sl.sweep("design1", {"world.n": SIZES}),
    )
    for rows in (500, 20_000):
        write_table(table := folder / "table.csv", rows)
        about = f"{rows:,} × 50, with categories"
        row("audit", about, [table, "--target", "y"], lambda t=table: sl.audit(t, "y"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

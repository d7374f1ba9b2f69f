"""What paths.py and cv.py share: problems, other Lasso solvers, and timing at an equal gap."""

import contextlib
import importlib.util
import shutil
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from strategiclasso.runtime.arrays import Floats, Ints

BATCH = 2**19
"""Numbers in one of our batches, as in a simulation."""


@dataclass(frozen=True)
class Shape:
    """A kind of problem: unless stated, independent t(5) columns and 20 effects of 1."""

    n: int
    p: int
    values: int = 100
    note: str = ""
    effects: int = 20
    depth: float = 0.01
    correlation: float = 0.0
    levels: int = 0

    def __str__(self) -> str:
        return f"{self.n} × {self.p}, {self.values}" + (f", {self.note}" if self.note else "")

    def draw(self) -> tuple[Floats, Floats]:
        """A batch of standardised samples. The peers get the first."""
        rng = np.random.default_rng(0)
        count, n, p = max(1, BATCH // (self.n * self.p)), self.n, self.p
        if self.levels:
            level = rng.integers(self.levels, size=(count, n, p // self.levels))
            x = np.eye(self.levels)[level].reshape(count, n, p)
        else:
            x = np.sqrt(1 - self.correlation) * rng.standard_t(5, (count, n, p))
            x += np.sqrt(self.correlation) * rng.standard_t(5, (count, n, 1))
        beta = np.zeros(p)
        beta[rng.choice(p, self.effects, replace=False)] = 1
        y = x @ beta + rng.standard_t(5, (count, n))
        x -= x.mean(axis=1, keepdims=True)
        return x / x.std(axis=1, keepdims=True), y - y.mean(axis=1, keepdims=True)


@dataclass(frozen=True)
class Problem:
    """One sample, in the column order that the peers prefer."""

    x: Floats
    y: Floats
    grid: Floats
    folds: Ints | None = None

    def gap(self, coef: Floats) -> float:
        """The largest duality gap along a path (L, p), over the objective at β = 0."""
        if coef.shape != (len(self.grid), self.x.shape[1]):
            return np.inf
        n, residuals = len(self.y), self.y - coef @ self.x.T
        dual = residuals / np.maximum(1, np.abs(residuals @ self.x).max(1) / n / self.grid)[:, None]
        primal = (residuals**2).sum(1) / 2 + n * self.grid * np.abs(coef).sum(1)
        return float((primal - dual @ self.y + (dual**2).sum(1) / 2).max() / (self.y @ self.y / 2))


Peer = Callable[[Problem, float, int], tuple[float, Floats]]
"""(problem, tolerance, repeats) → the least seconds, and the path."""


def fastest(call: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    """The least processor time of several calls, and the last result."""
    seconds = np.inf
    for _ in range(repeats):
        start = time.process_time()
        result = call()
        seconds = min(seconds, time.process_time() - start)
    return seconds, result


def repeats_for(seconds: float) -> int:
    """Enough calls to fill a tenth of a second."""
    return int(np.clip(0.1 / seconds, 2, 50))


def in_process(solve: Callable[[Problem, float], Floats]) -> Peer:
    """Time a Python peer."""
    return lambda problem, tolerance, repeats: fastest(lambda: solve(problem, tolerance), repeats)


@dataclass(frozen=True)
class Timing:
    """A peer's time at the loosest tolerance that meets the gap, or where the search gave up."""

    seconds: float
    gap: float
    met: bool

    def __str__(self) -> str:
        return f"{'' if self.met else '> '}{self.seconds * 1e3:.3g} ({max(self.gap, 0):.0e})"


def race(peers: dict[str, Peer], problem: Problem, target: float) -> dict[str, Timing]:
    """Tighten each peer's tolerance until its measured gap meets the target, then time it.

    A peer is dropped when, still short of the target, it is slower than one that has met it and
    takes over 50 ms. Its time then counts as if it had met the target.
    """
    timings: dict[str, Timing] = {}
    for name, peer in peers.items():
        leader = min((t.seconds for t in timings.values() if t.met), default=2.0)
        # glmnet and adelie bound a squared step, not the gap.
        squared = "glmnet" in name or name == "adelie"
        tolerances = (
            0.1 ** np.arange(5, 25) if squared else 100 * target * 0.1 ** np.arange(0, 9, 0.5)
        )
        with warnings.catch_warnings(action="ignore"):
            for tolerance in tolerances:
                seconds, coef = peer(problem, float(tolerance), 1)
                gap = problem.gap(coef)
                if gap <= target or seconds > max(2 * leader, 0.05):
                    break
            if seconds < max(2 * leader, 0.05):
                seconds = min(seconds, peer(problem, float(tolerance), repeats_for(seconds))[0])
        timings[name] = Timing(seconds, gap, gap <= target)
    return timings


def _scikit_learn(problem: Problem, tolerance: float) -> Floats:
    from sklearn.linear_model import lasso_path

    x, y = problem.x, problem.y
    # Without its input checks scikit-learn leaves the Gram matrix to the caller.
    gram = {"precompute": x.T @ x, "Xy": x.T @ y} if len(y) > x.shape[1] else {"precompute": False}
    options = {"tol": tolerance, "max_iter": 10**6, "check_input": False, "copy_X": False}
    return lasso_path(x, y, alphas=problem.grid, **gram, **options)[1].T


def _python_glmnet(problem: Problem, tolerance: float) -> Floats:
    from glmnet import ElasticNet

    options = {"standardize": False, "fit_intercept": False, "n_splits": 0, "max_iter": 10**7}
    model = ElasticNet(lambda_path=problem.grid, tol=tolerance, **options)
    return model.fit(problem.x, problem.y).coef_path_.T


def _adelie(problem: Problem, tolerance: float) -> Floats:
    import adelie

    options = {"intercept": False, "early_exit": False, "progress_bar": False, "max_iters": 10**7}
    glm = adelie.glm.gaussian(problem.y)
    state = adelie.grpnet(problem.x, glm, lmda_path=problem.grid, tol=tolerance, **options)
    return state.betas.toarray()


def _celer(problem: Problem, tolerance: float) -> Floats:
    from celer import celer_path

    options = {"alphas": problem.grid, "tol": tolerance, "max_iter": 100, "prune": True}
    return celer_path(problem.x, problem.y, "lasso", **options)[1].T


def _skglm(problem: Problem, tolerance: float) -> Floats:
    from skglm import Lasso

    model = Lasso(tol=tolerance, fit_intercept=False)
    return model.path(problem.x, problem.y, problem.grid)[1].T


def _ask_r(r: Any, folder: Path, problem: Problem, tolerance: float, repeats: int) -> Any:
    for name, values in vars(problem).items():
        if values is not None:
            values.astype(np.float64).ravel("F").tofile(folder / name)
    validate = int(problem.folds is not None)
    request = folder, *problem.x.shape, len(problem.grid), validate, tolerance, repeats
    print(*request, sep="\t", file=r.stdin, flush=True)
    seconds = float(r.stdout.readline())
    return seconds, np.fromfile(folder / "coef").reshape(-1, problem.x.shape[1])


@contextlib.contextmanager
def r_glmnet() -> Iterator[dict[str, Peer]]:
    """R's glmnet, timed inside one R process; empty, with a note, if it is missing."""
    with contextlib.ExitStack() as stack:
        if shutil.which("Rscript"):
            command = ["Rscript", str(Path(__file__).with_name("glmnet_peer.R"))]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            r = stack.enter_context(subprocess.Popen(command, text=True, **pipes))
            if r.stdout.readline() == "ready\n":
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                yield {"R glmnet": partial(_ask_r, r, folder)}
                return
        print("Skipped R glmnet: not installed.\n")
        yield {}


def python_peers() -> dict[str, Peer]:
    """The path solvers that are installed, each already run once."""
    rng = np.random.default_rng(0)
    warm_up = Problem(rng.normal(size=(5, 30)).T, rng.normal(size=30), np.array([0.2, 0.1, 0.05]))
    peers = {}
    for name, module, solve in [
        ("adelie", "adelie", _adelie),
        ("python-glmnet", "glmnet", _python_glmnet),
        ("scikit-learn", "sklearn", _scikit_learn),
        ("celer", "celer", _celer),
        ("skglm", "skglm", _skglm),
    ]:
        if importlib.util.find_spec(module) is None:
            print(f"Skipped {name}: not installed.\n")
            continue
        with warnings.catch_warnings(action="ignore"):
            solve(warm_up, 1e-4)
        peers[name] = in_process(solve)
    return peers


def print_row(*cells: object, header: bool = False) -> None:
    """One row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    if header:
        print("|" + "---|" * len(cells))


def print_summary(label: str, ratios: list[float]) -> None:
    """The geometric mean and the least of some speed-ups."""
    mean = np.exp(np.log(ratios).mean())
    print(f"\n{label}: {mean:.1f}× in the geometric mean, {min(ratios):.1f}× at the least.")

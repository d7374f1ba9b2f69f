"""The parallel map. Results come back in order, and BLAS has one thread in every task.

Tasks carry their own seeds, so the numbers do not depend on where they run. By default they run on
threads, which start at once: the heavy loops release the interpreter lock.
"""

import functools
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar

import joblib
import scipy.linalg  # noqa: F401  (loads SciPy's BLAS before the controller looks for it)
from threadpoolctl import ThreadpoolController

from strategiclasso.runtime.errors import InputError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

MOST_JOBS = 1024


class Cluster(Protocol):
    """Other machines that can run tasks."""

    def map(self, function: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Iterator[Outcome]:
        """The outcomes, in the order of the tasks."""


_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)
_cluster: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


class _OneBlasThread:
    """Holds BLAS at one thread for as long as any thread is inside the block."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0
        self._restore = ExitStack()

    @functools.cached_property
    def _controller(self) -> ThreadpoolController:
        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if self._inside == 0:
                self._restore.enter_context(self._controller.limit(limits=1, user_api="blas"))
            self._inside += 1

    def __exit__(self, *raised: object) -> None:
        with self._lock:
            self._inside -= 1
            if self._inside == 0:
                self._restore.close()


_one_blas_thread = _OneBlasThread()


@contextmanager
def _setting(variable: ContextVar[Any], value: Any) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def workers(jobs: int | None = None) -> Iterator[None]:
    """Compute on `jobs` local workers within the block. None keeps the setting: all cores."""
    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise InputError(f"jobs should be between 1 and {MOST_JOBS} (got {jobs})")
    with _setting(_jobs, jobs or _jobs.get()), _one_blas_thread:
        yield


@contextmanager
def on_cluster(cluster: Cluster | None) -> Iterator[None]:
    """Send the tasks of `distribute` to a cluster within the block."""
    with _setting(_cluster, cluster):
        yield


def _alone(function: Callable[[Task], Outcome], task: Task) -> Outcome:
    with workers(1), on_cluster(None):
        return function(task)


def locally(
    function: Callable[[Task], Outcome], tasks: Iterable[Task], *, processes: bool = False
) -> Iterator[Outcome]:
    """Map on this machine. Ask for `processes` where the tasks hold the interpreter lock."""
    pool = joblib.Parallel(
        n_jobs=_jobs.get() or -1,
        backend="loky" if processes else "threading",
        return_as="generator",
        batch_size=1,
    )
    return pool(joblib.delayed(_alone)(function, task) for task in tasks)


def distribute(
    function: Callable[[Task], Outcome], tasks: Iterable[Task], *, processes: bool = False
) -> Iterator[Outcome]:
    """Map on the cluster if there is one, else on this machine.

    Put what the tasks share into `function`, and keep each task and each outcome small.
    """
    if cluster := _cluster.get():
        return cluster.map(functools.partial(_alone, function), tasks)
    return locally(function, tasks, processes=processes)

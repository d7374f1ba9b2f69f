"""The parallel map. Results come back in order, and BLAS has one thread in every task.

Tasks carry their own seeds, so the numbers do not depend on where they run. By default they run on
threads, which start at once: the heavy loops release the interpreter lock.
"""

import functools
import itertools
import queue
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np
import scipy.linalg  # noqa: F401  (loads SciPy's BLAS before the controller looks for it)
from threadpoolctl import ThreadpoolController

from strategiclasso.runtime.engines import Engine, Processes, Threads, WorkerLost, checkpoint
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.shared import Shared

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

MOST_JOBS = 1024
_TASKS_A_WORKER = 4  # started or finished, but not yet taken by the caller

# glibc hands freed memory back to the system, and faults it in again for the next batch, until it
# has seen one block this large freed (mallopt(3), M_MMAP_THRESHOLD). The block is never touched.
np.empty(31 << 20, np.uint8)

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)
_cluster: ContextVar[Engine | None] = ContextVar("cluster", default=None)


_thread_pools = functools.cache(ThreadpoolController)
_one_blas_thread = Shared(lambda: _thread_pools().limit(limits=1, user_api="blas"))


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
def on_cluster(cluster: Engine | None) -> Iterator[None]:
    """Send the tasks of `distribute` to a cluster within the block."""
    with _setting(_cluster, cluster):
        yield


@functools.cache
def _cores() -> int:
    import joblib

    return joblib.cpu_count()  # heeds a container's quota, which `os.cpu_count` does not


def _local(processes: bool) -> Engine | None:
    """None stands for the calling thread."""
    jobs = _jobs.get() or _cores()
    if jobs == 1:
        return None
    return Processes(jobs) if processes else Threads(jobs)


def width() -> int:
    """How many tasks `distribute` runs at once."""
    engine = _cluster.get() or _local(processes=False)
    return engine.width if engine else 1


def is_remote() -> bool:
    """Whether `distribute` sends its tasks to a cluster."""
    return _cluster.get() is not None


def _alone[Task, Outcome](function: Callable[[Task], Outcome], task: Task) -> Outcome:
    checkpoint()
    with workers(1), on_cluster(None):
        return function(task)


def _mapped[Task, Outcome](
    engine: Engine | None,
    function: Callable[[Task], Outcome],
    tasks: Iterable[Task],
    *,
    in_order: bool,
) -> Iterator[tuple[Task, Any]]:
    """Each task with its outcome. Only a few for each worker are under way at any time.

    A task's error is raised as soon as it happens, even while earlier tasks still run.
    """
    if engine is None:
        yield from ((task, _alone(function, task)) for task in tasks)
        return
    waiting = iter(tasks)
    started: dict[Any, Task] = {}
    outcomes: dict[Any, Any] = {}
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    with engine.running(functools.partial(_alone, function)) as submit:
        try:
            while True:
                room = max(_TASKS_A_WORKER * engine.width - len(started), 0)
                fresh = list(itertools.islice(waiting, room))
                for future, task in zip(submit(fresh), fresh, strict=True):
                    started[future] = task
                    future.add_done_callback(finished.put)
                if not started:
                    return
                while (due := next(iter(started if in_order else outcomes), None)) not in outcomes:
                    future = finished.get()
                    try:
                        outcomes[future] = engine.outcome(future)
                    except WorkerLost as lost:
                        if in_order:
                            raise
                        outcomes[future] = lost
                yield started.pop(due), outcomes.pop(due)
        finally:
            # A traceback keeps this frame, and a cluster keeps the task of every live future.
            started.clear()
            outcomes.clear()


def locally[Task, Outcome](
    function: Callable[[Task], Outcome], tasks: Iterable[Task], *, processes: bool = False
) -> Iterator[Outcome]:
    """Map on this machine. Ask for `processes` where the tasks hold the interpreter lock."""
    return (outcome for _, outcome in _mapped(_local(processes), function, tasks, in_order=True))


def distribute[Task, Outcome](
    function: Callable[[Task], Outcome], tasks: Iterable[Task], *, processes: bool = False
) -> Iterator[Outcome]:
    """Map on the cluster if there is one, else on this machine.

    Put what the tasks share into `function`, and keep each task and each outcome small.
    """
    engine = _cluster.get() or _local(processes)
    return (outcome for _, outcome in _mapped(engine, function, tasks, in_order=True))


def as_finished[Task, Outcome](
    function: Callable[[Task], Outcome], tasks: Iterable[Task]
) -> Iterator[tuple[Task, Outcome | WorkerLost]]:
    """Distribute to processes, and give each task with its outcome as soon as it has one.

    A dying worker does not end the map: the tasks that it took along have `WorkerLost`.
    """
    return _mapped(_cluster.get() or _local(processes=True), function, tasks, in_order=False)

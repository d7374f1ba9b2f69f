"""The parallel map, over threads, joblib's processes or a Dask cluster.

Tasks carry their own seeds, so the numbers do not depend on where they run. By default they run on
threads, which start at once: the heavy loops release the interpreter lock. BLAS has one thread in
every task.
"""

import functools
import itertools
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, closing, contextmanager
from contextvars import ContextVar
from typing import Any, Protocol

import scipy.linalg  # noqa: F401  (loads SciPy's BLAS before the controller looks for it)
from threadpoolctl import ThreadpoolController
lazy import joblib

from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.processes import Processes, Submit, is_killed_worker
from strategiclasso.runtime.shared import Shared

MOST_JOBS = 1024
THREAD_NAME = "strategiclasso"
_SECONDS_BETWEEN_CHECKPOINTS = 0.2
_TASKS_A_WORKER = 4  # started or finished, but not yet taken by the caller


class Workers(Protocol):
    """Something that runs tasks."""

    @property
    def width(self) -> int:
        """How many it runs at once."""

    def running(self, function: Callable[[Any], Any]) -> AbstractContextManager[Submit]:
        """Apply `function` to the tasks submitted within the block. Leaving early stops them."""


class _Abandoned(BaseException):
    """Unwinds a task whose outcome nobody waits for."""


_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)
_cluster: ContextVar[Workers | None] = ContextVar("cluster", default=None)
_abandoned: ContextVar[tuple[threading.Event, ...]] = ContextVar("abandoned", default=())

_thread_pools = functools.cache(ThreadpoolController)
_one_blas_thread = Shared(lambda: _thread_pools().limit(limits=1, user_api="blas"))
_cores = functools.cache(lambda: joblib.cpu_count())  # it heeds a container's quota


def checkpoint() -> None:
    """End this task if its map was interrupted or has failed. Nothing else can stop a thread."""
    if any(event.is_set() for event in _abandoned.get()):
        raise _Abandoned


@contextmanager
def cancelled_by(event: threading.Event) -> Iterator[None]:
    """Leave the block, and stop its tasks, at the first checkpoint after the event is set."""
    with _abandoned.set((*_abandoned.get(), event)):
        try:
            yield
        except _Abandoned:
            if not event.is_set():
                raise


class _Threads:
    def __init__(self, width: int) -> None:
        self.width = width

    @contextmanager
    def running(self, function: Callable[[Any], Any]) -> Iterator[Submit]:
        abandoned = threading.Event()
        reasons = (*_abandoned.get(), abandoned)
        pool = ThreadPoolExecutor(self.width, THREAD_NAME, _abandoned.set, (reasons,))
        try:
            yield lambda task: pool.submit(function, task)
        finally:
            abandoned.set()
            pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def workers(jobs: int | None = None) -> Iterator[None]:
    """Compute on `jobs` local workers within the block. None keeps the setting: all cores."""
    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise InputError(f"jobs should be between 1 and {MOST_JOBS} (got {jobs})")
    with _jobs.set(jobs or _jobs.get()), _one_blas_thread:
        yield


def on_cluster(cluster: Workers | None) -> AbstractContextManager[object]:
    """Send the tasks of `distribute` to a cluster within the block."""
    return _cluster.set(cluster)


def _local(processes: bool) -> Workers | None:
    """None stands for the calling thread."""
    jobs = _jobs.get() or _cores()
    return None if jobs == 1 else Processes(jobs) if processes else _Threads(jobs)


def width() -> int:
    """How many tasks `distribute` runs at once."""
    team = _cluster.get() or _local(processes=False)
    return team.width if team else 1


def is_remote() -> bool:
    """Whether `distribute` sends its tasks to a cluster."""
    return _cluster.get() is not None


def _alone[Task, Outcome](function: Callable[[Task], Outcome], task: Task) -> Outcome:
    checkpoint()
    with workers(1), on_cluster(None):
        return function(task)


def _next_due[Outcome](started: list[Future[Outcome]], ordered: bool) -> Future[Outcome]:
    """The first that is done or, in order, the first of all. A failure jumps the queue."""
    while True:
        running = [each for each in started if not each.done()]
        for each in started:
            if each not in running and (not ordered or each is started[0] or each.exception()):
                return each
        wait(running, _SECONDS_BETWEEN_CHECKPOINTS, FIRST_COMPLETED)
        checkpoint()


def _mapped[Task, Outcome](
    team: Workers | None, function: Callable[[Task], Outcome], tasks: Iterable[Task], ordered: bool
) -> Generator[tuple[Task, Callable[[], Outcome]]]:
    """Each task, and the call that gives its outcome. Few are under way at any time."""
    alone = functools.partial(_alone, function)
    if team is None:
        yield from ((task, functools.partial(alone, task)) for task in tasks)
        return
    waiting = iter(tasks)
    started: dict[Future[Outcome], Task] = {}
    with team.running(alone) as submit:
        while True:
            for task in itertools.islice(
                waiting, max(_TASKS_A_WORKER * team.width - len(started), 0)
            ):
                started[submit(task)] = task
            if not started:
                return
            due = _next_due(list(started), ordered)
            yield started.pop(due), due.result


def _outcomes[Task, Outcome](
    team: Workers | None, function: Callable[[Task], Outcome], tasks: Iterable[Task]
) -> Iterator[Outcome]:
    with closing(_mapped(team, function, tasks, ordered=True)) as mapped:
        yield from (outcome() for _, outcome in mapped)


def locally[Task, Outcome](
    function: Callable[[Task], Outcome], tasks: Iterable[Task]
) -> Iterator[Outcome]:
    """Map on this machine's threads, in order."""
    return _outcomes(_local(processes=False), function, tasks)


def distribute[Task, Outcome](
    function: Callable[[Task], Outcome], tasks: Iterable[Task], *, processes: bool = False
) -> Iterator[Outcome]:
    """Map in order, on the cluster if there is one.

    Ask for `processes` where the tasks hold the interpreter lock. Put what the tasks share into
    `function`, and keep each task and each outcome small.
    """
    return _outcomes(_cluster.get() or _local(processes), function, tasks)


def as_finished[Task, Outcome](
    function: Callable[[Task], Outcome], tasks: Iterable[Task]
) -> Iterator[tuple[Task, Outcome | None]]:
    """Each task with its outcome as soon as it has one, or with None if its worker was killed."""
    team = _cluster.get() or _local(processes=True)
    with closing(_mapped(team, function, tasks, ordered=False)) as mapped:
        for task, outcome in mapped:
            try:
                yield task, outcome()
            except Exception as error:
                if not is_killed_worker(error):
                    raise
                yield task, None

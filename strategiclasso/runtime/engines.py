"""Where tasks run on this machine: on threads, or on processes if they hold the interpreter lock.

`cluster.py` has the third engine. `parallel.py` feeds all three.
"""

import functools
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from strategiclasso.runtime.errors import InputError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Submit = Callable[[Sequence[Any]], list[Any]]
"""Starts tasks, and returns a future for each."""

THREAD_NAME = "strategiclasso"

_IDLE_SECONDS = 120
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class WorkerLost(ChildProcessError):
    """A worker died while it had a task."""

    def __str__(self) -> str:
        return "a worker was killed, perhaps for want of memory; fewer workers need less"


class Engine(Protocol):
    """Something that runs tasks."""

    @property
    def width(self) -> int:
        """How many it runs at once."""

    def running(self, function: Callable[[Any], Any]) -> AbstractContextManager[Submit]:
        """Apply `function` to the tasks submitted within the block. Leaving early stops them."""

    def outcome(self, future: Any) -> Any:
        """Wait for a task, and return or raise what it did."""


class _Abandoned(BaseException):
    """Unwinds a task whose outcome nobody waits for."""


_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


def checkpoint() -> None:
    """End this task if its map was interrupted or has failed. Nothing else can stop a thread."""
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise _Abandoned


@dataclass(frozen=True)
class Threads:
    """They start at once and share memory."""

    width: int

    @contextmanager
    def running(self, function: Callable[[Any], Any]) -> Iterator[Submit]:
        abandoned = threading.Event()
        pool = ThreadPoolExecutor(self.width, THREAD_NAME, _abandoned.set, (abandoned,))
        try:
            yield lambda tasks: [pool.submit(function, task) for task in tasks]
        finally:
            abandoned.set()
            pool.shutdown(wait=False, cancel_futures=True)

    def outcome(self, future: Future[Any]) -> Any:
        return future.result()


def packed(value: Any) -> bytes:
    """A value for another process, with the classes and functions of a script or notebook."""
    import cloudpickle

    try:
        return cloudpickle.dumps(value)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"an object of your own cannot be sent to other processes ({error}); "
            "compute on this machine with jobs=1"
        ) from None


_unpacked = functools.lru_cache(maxsize=1)(pickle.loads)


def call_packed(function: bytes, task: bytes) -> Any:
    """Run a task in another process, which unpacks a function only once for all its tasks."""
    return _unpacked(function)(pickle.loads(task))


def _serve(lifeline: Connection) -> None:
    """Leave Ctrl-C to the parent, and end when it closes the lifeline or dies."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _children_deaf() -> Iterator[None]:
    """Processes started in the block inherit a mask that hides Ctrl-C while they load."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # starting it would lift the mask
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


_pools: dict[int, tuple[Any, Connection]] = {}
"""For each width, the workers and our end of their lifeline."""


def _pool(width: int) -> Any:
    from multiprocessing import Pipe

    from joblib.externals.loky import ProcessPoolExecutor

    if width not in _pools:
        theirs, ours = Pipe(duplex=False)
        start = {"initializer": _serve, "initargs": (theirs,), "env": _ONE_THREAD}
        _pools[width] = ProcessPoolExecutor(width, timeout=_IDLE_SECONDS, **start), ours
    return _pools[width][0]


def _close(width: int) -> None:
    """End the workers. loky's own `kill_workers` raises in its thread if tasks are queued."""
    if width in _pools:
        _pools.pop(width)[1].close()


@dataclass(frozen=True)
class Processes:
    """joblib's processes. They take a second or two to start, so they wait for later maps."""

    width: int

    def _submit(self, function: bytes, task: bytes) -> Future[Any]:
        try:
            pool = _pool(self.width)
            with _children_deaf():
                return pool.submit(call_packed, function, task)
        except BrokenExecutor:
            _close(self.width)
            return self._submit(function, task)

    @contextmanager
    def running(self, function: Callable[[Any], Any]) -> Iterator[Submit]:
        shared = packed(function)
        unfinished: set[Future[Any]] = set()

        def submit(task: Any) -> Future[Any]:
            unfinished.add(future := self._submit(shared, packed(task)))
            future.add_done_callback(unfinished.discard)
            return future

        try:
            yield lambda tasks: [submit(task) for task in tasks]
        finally:
            if not all(future.done() for future in unfinished.copy()):
                _close(self.width)

    def outcome(self, future: Future[Any]) -> Any:
        from joblib.externals.loky.process_executor import TerminatedWorkerError

        try:
            return future.result()
        except TerminatedWorkerError:
            raise WorkerLost from None

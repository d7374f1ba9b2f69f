"""joblib's worker processes, for tasks that hold the interpreter lock."""

import functools
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

lazy import cloudpickle
lazy from joblib.externals import loky

from strategiclasso.runtime.errors import InputError

type Submit = Callable[[Any], Future[Any]]

KILLED = "a worker was killed, perhaps for want of memory; fewer workers need less"

_IDLE_SECONDS = 120
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def is_killed_worker(error: BaseException) -> bool:
    """Whether this is loky's or Dask's word for it. Neither need be imported to tell."""
    return type(error).__name__ in ("TerminatedWorkerError", "KilledWorker")


def packed(value: Any) -> bytes:
    """A value for another process, with the classes and functions of a script or notebook."""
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


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@dataclass(frozen=True)
class Processes:
    """They take a second or two to start, so loky keeps them for later maps."""

    width: int

    def _pool(self) -> Any:
        start = {"initializer": _start_worker, "initargs": (os.getpid(),), "env": _ONE_THREAD}
        return loky.get_reusable_executor(self.width, timeout=_IDLE_SECONDS, **start)

    @contextmanager
    def running(self, function: Callable[[Any], Any]) -> Iterator[Submit]:
        shared = packed(function)
        try:
            yield lambda task: self._pool().submit(call_packed, shared, packed(task))
        except BaseException:
            self._pool().shutdown(kill_workers=True)
            raise

"""The engine that runs tasks on a Dask cluster. Nothing passes through a shared disk."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from strategiclasso.runtime import parallel, progress
from strategiclasso.runtime.engines import Submit, WorkerLost, call_packed, packed
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.fingerprint import fingerprint

_CONNECTING_SECONDS = 10
_COUNTING_SECONDS = 1.0  # how long a count of the workers is trusted


def _call(task: bytes, function: bytes, code: str) -> Any:
    if code != fingerprint():
        raise InputError(
            "a worker of the cluster has other strategiclasso code than this machine; install "
            "the same release on all of them, and restart the workers"
        )
    return call_packed(function, task)


class _Dask:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._threads, self._counted = 0, -float("inf")

    @contextmanager
    def _connected(self) -> Iterator[None]:
        """Dask reports a lost scheduler in many ways, depending on what it was doing."""
        try:
            yield
        except Exception as error:
            cut = isinstance(error, CancelledError) or type(error).__name__ == "CommClosedError"
            if cut or self._client.status != "running":
                raise ConnectionError(f"lost the Dask scheduler at {self._address}") from None
            raise

    @property
    def threads(self) -> int:
        """Those of all the workers, which may come and go."""
        if time.monotonic() - self._counted > _COUNTING_SECONDS:
            with self._connected():
                self._threads = sum(self._client.nthreads().values())
            self._counted = time.monotonic()
        return self._threads

    @property
    def width(self) -> int:
        return max(self.threads, 1)

    @contextmanager
    def running(self, function: Callable[[Any], Any]) -> Iterator[Submit]:
        import dask

        # As a task and not scattered, the function stays with the scheduler when workers die.
        large = {"distributed.admin.large-graph-warning-threshold": "1TB"}
        with self._connected(), dask.config.set(large):
            shared = self._client.submit(bytes, packed(function), pure=False)

        def submit(tasks: Sequence[Any]) -> list[Any]:
            if not tasks:
                return []
            with self._connected():
                return self._client.map(
                    _call,
                    [packed(task) for task in tasks],
                    function=shared,
                    code=fingerprint(),
                    key="strategiclasso",
                    pure=False,
                )

        try:
            yield submit
        finally:
            shared.release()

    def outcome(self, future: Any) -> Any:
        from distributed import KilledWorker

        try:
            with self._connected():
                return future.result()
        except KilledWorker:
            raise WorkerLost from None
        except ModuleNotFoundError as error:
            raise InputError(
                f"the cluster cannot import '{error.name}'; install it for the scheduler and for "
                "every worker"
            ) from None


@contextmanager
def _answering(address: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(
            f"'{address}' is not an address such as tcp://127.0.0.1:8786: {error}"
        ) from None
    except OSError:
        raise InputError(
            f"no Dask scheduler answers at {address}; use the address that `dask scheduler` prints"
        ) from None


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Compute on the Dask cluster whose scheduler is at `address` within the block.

    The scheduler and the workers need this package, and no access to your files.
    """
    try:
        from distributed import Client
        from distributed.utils import silence_logging_cmgr
    except ModuleNotFoundError:
        raise InputError(
            "a cluster needs Dask; install it with: pip install 'strategiclasso[cluster]'"
        ) from None
    if not (isinstance(address, str) and address.strip()):  # Dask would start a cluster itself
        raise InputError(f"expected an address, as in tcp://127.0.0.1:8786 (got {address!r:.60})")
    # A client that failed to connect must be closed too: left to the garbage collector, it can
    # deadlock the next one.
    client = Client.__new__(Client)
    try:
        with _answering(address):
            Client.__init__(client, address, timeout=_CONNECTING_SECONDS, set_as_default=False)
        engine = _Dask(client, address)
        if not engine.threads:
            progress.note(f"The scheduler at {address} has no workers yet. Waiting for one.")
        with parallel.on_cluster(engine):
            yield
    finally:
        with silence_logging_cmgr("CRITICAL"):  # Dask logs its own attempt to reconnect as an error
            client.close()

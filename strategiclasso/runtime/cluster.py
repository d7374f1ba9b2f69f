"""Tasks on a Dask cluster. Nothing passes through a shared disk."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

lazy import dask
lazy from distributed import Client
lazy from distributed.utils import silence_logging_cmgr

from strategiclasso.runtime import parallel, progress
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.fingerprint import fingerprint
from strategiclasso.runtime.processes import Submit, call_packed, packed

_CONNECTING_SECONDS = 10


def _call(function: bytes, code: str, task: bytes) -> Any:
    if code != fingerprint():
        raise InputError(
            "a worker of the cluster has other strategiclasso code than this machine; install "
            "the same release on all of them, and restart the workers"
        )
    return call_packed(function, task)


class _Dask:
    def __init__(self, client: Client) -> None:
        self._client = client

    @property
    def width(self) -> int:
        """The threads of all the workers, which may come and go."""
        return max(sum(self._client.nthreads().values()), 1)

    @contextmanager
    def running(self, function: Callable[[Any], Any]) -> Iterator[Submit]:
        # As a task and not scattered, the function stays with the scheduler when workers die.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            shared = self._client.submit(bytes, packed(function), pure=False)
        executor = self._client.get_executor(pure=False)
        submit = functools.partial(executor.submit, _call, shared, fingerprint())
        try:
            yield lambda task: submit(packed(task))
        finally:
            executor.shutdown(wait=False)


def _connect(client: Client, address: str) -> None:
    try:
        Client.__init__(client, address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(
            f"'{address}' is not an address such as tcp://127.0.0.1:8786: {error}"
        ) from None
    except OSError:
        raise InputError(
            f"no Dask scheduler answers at {address}; use the address that `dask scheduler` prints"
        ) from None


@contextmanager
def _explained(client: Client, address: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"the cluster cannot import '{error.name}'; install it for the scheduler and for "
            "every worker"
        ) from error
    except Exception as error:
        # Dask reports a lost scheduler in many ways, depending on what it was doing.
        cut = type(error).__name__.endswith(("CancelledError", "CommClosedError"))
        if cut or client.status != "running":
            raise ConnectionError(f"lost the Dask scheduler at {address}") from None
        raise


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Compute on a Dask cluster within the block.

    The scheduler and the workers need this package, and no access to your files. The numbers are
    the same as on one machine.

    Parameters
    ----------
    address : str
        The scheduler's address, as `dask scheduler` prints it.

    Examples
    --------
    >>> with sl.cluster("tcp://127.0.0.1:8786"):  # doctest: +SKIP
    ...     result = sl.sweep("design1", {"world.n": [100, 200, 400]})
    """
    if find_spec("distributed") is None:
        raise InputError(
            "a cluster needs Dask; install it with: pip install 'strategiclasso[cluster]'"
        )
    if not (isinstance(address, str) and address.strip()):  # Dask would start a cluster itself
        raise InputError(f"expected an address, as in tcp://127.0.0.1:8786 (got {address!r:.60})")
    # A client that failed to connect must be closed too: left to the garbage collector, it can
    # deadlock the next one.
    client = Client.__new__(Client)
    try:
        _connect(client, address)
        with _explained(client, address), parallel.on_cluster(_Dask(client)):
            if not client.nthreads():
                progress.note(f"The scheduler at {address} has no workers yet. Waiting for one.")
            yield
    finally:
        with silence_logging_cmgr("CRITICAL"):  # Dask logs its own attempt to reconnect as an error
            client.close()

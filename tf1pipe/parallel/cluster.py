"""Units of work on an existing Dask cluster. Dask does the scheduling, and reruns the units of a lost worker."""

from __future__ import annotations

import concurrent.futures
import logging
import time
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Iterator, Sequence

from tf1pipe import __version__
from tf1pipe.errors import Error, Place, UsageError
from tf1pipe.files import storage
from tf1pipe.parallel.executors import ExecutorWorkers, T

if TYPE_CHECKING:
    from distributed import Client

_CONNECT_SECONDS = 5
_WITHOUT_WORKERS_SECONDS = 30
_PROBED_PATHS = 16


class _ClusterWorkers(ExecutorWorkers):
    def __init__(self, client: Client, address: str) -> None:
        super().__init__(client.get_executor(pure=False), sum(client.nthreads().values()))
        self.client, self.address = client, address

    def result(self, future: concurrent.futures.Future[T]) -> T:
        from distributed import KilledWorker

        last_seen = time.monotonic()
        while not concurrent.futures.wait([future], timeout=1).done:
            if self.client.status != "running" or future.cancelled():
                break
            with suppress(OSError):
                last_seen = time.monotonic() if self.client.nthreads() else last_seen
            if time.monotonic() - last_seen > _WITHOUT_WORKERS_SECONDS:
                break
        try:
            return future.result(timeout=0)
        except (KilledWorker, concurrent.futures.CancelledError, concurrent.futures.TimeoutError):
            self.unfinished.clear()
            remedy = "Check the cluster's logs and run the command again; a dump goes on with --resume."
            raise Error(f"the Dask cluster at {self.address} lost its scheduler or its workers. {remedy}") from None


@contextmanager
def open_cluster(address: str, paths: Sequence[str]) -> Iterator[ExecutorWorkers]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--scheduler needs Dask: pip install '.[cluster]' in the tf1pipe checkout.") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        remedy = "Check the address (tcp://HOST:8786) and that 'dask scheduler' is running."
        raise Error(f"cannot reach a Dask scheduler at {address} ({error}). {remedy}") from None
    with client:
        _check_workers(client, address, paths)
        workers = _ClusterWorkers(client, address)
        try:
            yield workers
        except Error:
            # A running task cannot be stopped, and must not write after the caller has tidied up.
            for future in list(workers.unfinished):
                with suppress(Exception):
                    workers.result(future)
                if not workers.unfinished:
                    break
            raise


def _check_workers(client: Client, address: str, paths: Sequence[str]) -> None:
    probed = [*paths[:: len(paths) // _PROBED_PATHS + 1], *paths[-1:]]
    try:
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except Exception:
        raise Error(
            f"the Dask scheduler at {address} has no workers. Start some with 'dask worker {address}'."
        ) from None
    try:
        answers = client.run(_look, probed)
    except Exception as error:
        remedy = f"Install tf1pipe {__version__} on every worker, with the same access to the storage."
        raise Error(f"the Dask workers cannot run this job ({type(error).__name__}: {error}). {remedy}") from None
    expected = _look(probed)
    for worker, (version, sizes) in answers.items():
        if version != __version__:
            raise Error(f"the Dask worker {worker} has tf1pipe {version}. Install {__version__} there, as here.")
        for path, theirs, ours in zip(probed, sizes, expected[1]):
            if theirs != ours:
                remedy = "Input and output must be on storage that every worker has under the same path."
                raise Error(f"the Dask worker {worker} cannot see {Place(path)}. {remedy}")


def _look(paths: Sequence[str]) -> tuple[str, list[int | None]]:
    return __version__, [_size(path) for path in paths]


def _size(path: str) -> int | None:
    found = storage.status(path)
    if found is None:
        return None
    return 0 if found.is_folder else found.size

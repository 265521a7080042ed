"""The workers of a Dask cluster."""

import asyncio
import logging
import pickle
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import islice
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

import numpy as np

import engine
from engine.problems import InputError, Problem
from studies.evaluation.executors import TICK_SECONDS, Executor, Lost, WorkersLost

_CONNECT_SECONDS = 3
_FIRST_WORKER_SECONDS = 10
_ROUND_SECONDS = 0.02  # less work than this is done before the network has carried it
_RECOUNT_SECONDS = 2
_HINT = "Install the same versions of naga and NumPy on the scheduler and on every worker."


class Cluster(Executor):
    """Dask itself runs a dead worker's tasks again, and uses workers that join later."""

    def __init__(self, address: str) -> None:
        self._where = f"--scheduler {address}"
        try:
            import distributed
        except ImportError:
            hint = "Install naga with its extra: naga[cluster]."
            raise InputError(self._problem("Dask is not installed.", hint)) from None
        self._dask: Any = distributed
        with ExitStack() as cleanup:
            # Dask logs a traceback for each lost connection, which we report as a problem.
            log = logging.getLogger("distributed.client")
            cleanup.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)
            self._client = self._connect(address)
            cleanup.callback(self._client.close, timeout=0.5)
            self._check_workers()
            self._cleanup = cleanup.pop_all()

    def _connect(self, address: str) -> Any:
        async def greet() -> None:
            secure = self._dask.Security().get_connection_args("client")
            comm = await asyncio.wait_for(
                self._dask.comm.connect(address, **secure), _CONNECT_SECONDS
            )
            await comm.close()

        try:
            # Dask's client hangs on a malformed address, and on a port of another service.
            with ThreadPoolExecutor(1) as thread:  # a notebook's own thread has a loop running
                thread.submit(asyncio.run, greet()).result()
            return self._dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # what a stranger answers can make Dask raise anything
            cause = f" ({error})" if isinstance(error, ValueError | TypeError) else ""
            hint = "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
            raise InputError(self._problem(f"No Dask scheduler answers{cause}.", hint)) from None

    def _check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except TimeoutError:
            hint = "Start some with `dask worker ADDRESS`."
            raise InputError(self._problem("The cluster has no workers.", hint)) from None
        for worker, theirs in self._client.run(_versions, on_error="return").items():
            if not isinstance(theirs, OSError) and theirs != _versions():  # OSError: it has died
                raise InputError(self._mismatch(f"Worker {worker}", theirs))
        self._count_workers()

    def _count_workers(self) -> None:
        self.workers = max(1, len(self._client.nthreads()))
        self._counted = monotonic()

    def pays(self, seconds: float | None) -> bool:
        return seconds is None or seconds > _ROUND_SECONDS

    def run[Label, Item, Answer](
        self,
        function: Callable[[Item], Answer],
        tasks: Iterable[tuple[Label, Item]],
        tick: Callable[[], None],
    ) -> Iterator[tuple[Label, Answer | Lost]]:
        waiting = iter(tasks)
        busy: dict[Any, Label] = {}
        done: SimpleQueue[Any] = SimpleQueue()
        try:
            while True:
                # Two for each worker, so that its next task is there when it finishes one.
                for label, item in islice(waiting, max(0, 2 * self.workers - len(busy))):
                    call = pickle.dumps((function, item))
                    future = self._client.submit(_work, _versions(), call, pure=False)
                    future.add_done_callback(done.put)
                    busy[future] = label
                if not busy:
                    return
                tick()
                with suppress(Empty):
                    future = done.get(timeout=TICK_SECONDS)
                    yield busy.pop(future), self._answer(future)
                if monotonic() > self._counted + _RECOUNT_SECONDS:
                    self._count_workers()
        except OSError, CancelledError, self._dask.client.ClosedClientError:
            raise WorkersLost(self._problem("The scheduler was lost.")) from None

    def _answer(self, future: Any) -> Any:
        try:
            theirs, answer = future.result()
        except self._dask.KilledWorker:
            return Lost()
        except ImportError as error:
            theirs = error
        if theirs != _versions():
            raise WorkersLost(self._mismatch("A part of the cluster", theirs))
        return answer

    def close(self) -> None:
        with suppress(OSError):
            self._cleanup.close()

    def _problem(self, message: str, hint: str = "") -> Problem:
        return Problem("E_CLUSTER", self._where, message, hint)

    def _mismatch(self, who: str, theirs: object) -> Problem:
        has = theirs if isinstance(theirs, str) else "another version of naga, or none"
        return self._problem(f"{who} has {has}, but this is {_versions()}.", _HINT)


def _versions() -> str:
    """NumPy counts, as its random numbers may change between versions."""
    return f"naga {engine.__version__} with NumPy {np.__version__}"


def _work(versions: str, call: bytes) -> tuple[str, Any]:
    """Checks the versions with every task, as a worker may join at any time."""
    if versions != _versions():
        return _versions(), None
    function, item = pickle.loads(call)
    return versions, function(item)

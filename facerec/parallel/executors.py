"""Threads, processes and Dask, each behind the standard `Executor` interface."""

import multiprocessing
import os
import signal
import sys
import threading
import types
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

from facerec.errors import FacerecError
from facerec.extras import require
from facerec.notices import log
from facerec.parallel.blas import one_thread


class Pool:
    """An executor with `size` workers. If `helping`, this process does a batch itself whenever they all have enough."""

    def __init__(self, executor: Executor, size: int, helping: bool, failures: tuple[type[BaseException], ...]) -> None:
        self._executor, self._size, self._helping, self._failures = executor, size, helping, failures
        self._running: list[Future[Any]] = []
        self.backlog = 2 * size + (64 if helping else 2)  # results that may wait for an earlier one

    def submit[T](self, job: Callable[[list[Any]], T], batch: list[Any], following: int) -> Future[T]:
        """With few batches `following`, the workers get a shorter queue, so that all finish together."""
        self._running = [future for future in self._running if not future.done()]
        if self._helping and len(self._running) >= self._size * min(3, following / (self._size + 1)):
            done: Future[T] = Future()
            done.set_result(job(batch))
            return done
        with self._explained(), _ctrl_c_held_back():
            self._running.append(self._executor.submit(job, batch))
        return self._running[-1]

    def result[T](self, future: Future[T]) -> T:
        with self._explained():
            return future.result()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except self._failures as error:
            remedy = "If memory ran out, try fewer --jobs." if self._helping else "See the cluster's logs."
            raise FacerecError(
                f"a worker stopped before its work was done ({type(error).__name__}). {remedy}"
            ) from error


def start(jobs: int, scheduler: str | None, threads: bool) -> AbstractContextManager[Pool]:
    if scheduler:
        return _cluster(scheduler)
    return _threads(jobs) if threads else _processes(jobs - 1)


@contextmanager
def _threads(count: int) -> Iterator[Pool]:
    executor = ThreadPoolExecutor(count)
    with one_thread():  # only the thread that set OpenBLAS's limit can lift it, so this one is first in and last out
        try:
            yield Pool(executor, count, helping=False, failures=())
        finally:
            executor.shutdown(cancel_futures=True)


@contextmanager
def _processes(count: int) -> Iterator[Pool]:
    # Forking spares each worker its imports, but is safe only in a program that knows all of its own threads.
    forking = os.environ.get("FACEREC_START_METHOD") == "fork" and threading.active_count() == 1
    context: Any = multiprocessing.context.ForkContext() if forking else multiprocessing.context.SpawnContext()
    kind, workers = context.Process if forking else _Spawned, []

    def tracked(**options: Any) -> Any:
        workers.append(kind(**options))
        return workers[-1]

    context.Process = tracked
    executor = ProcessPoolExecutor(min(count, 61) if sys.platform == "win32" else count, context, _become_worker)
    try:
        yield Pool(executor, count, helping=True, failures=(BrokenExecutor,))
    finally:
        for worker in workers:
            if worker.pid:
                worker.kill()  # they hold nothing worth waiting for
        executor.shutdown(cancel_futures=True)


class _Spawned(multiprocessing.context.SpawnProcess):
    def start(self) -> None:
        # Spawning runs the caller's script again in the child, unless there seems to be none. It also sends the child
        # our arguments, and would wait for ever on a child that died before it had read a long list of them.
        main, sys.modules["__main__"] = sys.modules["__main__"], types.ModuleType("__main__")
        arguments, sys.argv = sys.argv, sys.argv[:1]
        try:
            super().start()
        finally:
            sys.modules["__main__"], sys.argv = main, arguments


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Ctrl-C must neither reach a starting child, which inherits the mask, nor leave the executor half started."""
    pressed: list[int] = []
    with ExitStack() as undo:
        if threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGINT) is not None:
            undo.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, lambda *_: pressed.append(1)))
        if sys.platform != "win32":
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield
    if pressed:
        signal.raise_signal(signal.SIGINT)


def _become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A spawned worker then never starts these threads. Apple's Accelerate can be limited in no other way.
    os.environ.update(dict.fromkeys(("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"))
    warnings.filterwarnings("ignore", module="PIL")

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Pool]:
    distributed = require("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FacerecError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            log.warning("Waiting for a worker to join %s.", address)
        failures = (distributed.KilledWorker, CancelledError, ImportError, OSError, RuntimeError)
        yield Pool(client.get_executor(pure=False), 2 * max(threads, 1), helping=False, failures=failures)

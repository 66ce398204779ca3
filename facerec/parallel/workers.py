"""Running per-picture work in order: here, in local workers, or on a Dask cluster."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, Protocol

from facerec.parallel.blas import one_thread
from facerec.parallel.cores import usable_cores

if TYPE_CHECKING:
    from concurrent.futures import Future

    from facerec.parallel.executors import Pool


class Item(Protocol):
    def weight(self) -> float:
        """How much of a batch it fills: 1 or more."""


class Pause:
    """Among items, it asks for all results so far, since the next item may be long in coming."""


WORTH_WORKERS = 0.2  # seconds of work left; less does not repay starting them
BATCH = 16  # small pictures
LOOK_AHEAD = 48  # batches


class Workers(NamedTuple):
    jobs: int | None = None  # None: the cores that this process may use
    scheduler: str | None = None
    progress: Callable[[int, int | None], None] | None = None  # called with (pictures done, pictures in all)

    def map[Given: Item, T](
        self,
        work: Callable[[list[Given]], list[T]],
        items: Iterable[Given | Pause],
        batch: int = BATCH,
        threads: bool = False,
    ) -> Iterator[list[T]]:
        """The results for `items`, a batch at a time, in order. `work` must be picklable.

        `threads` suits work that releases the interpreter's lock. The batches do not depend on the number of workers,
        so neither does any rounding.
        """
        done, total = 0, len(items) if isinstance(items, list) else None
        for results in self._run(partial(_alone, work), batched(items, batch), threads):
            done += len(results)
            if self.progress:
                self.progress(done, total)
            yield results

    def _run[Given: Item, T](
        self, job: Callable[[list[Given]], T], batches: Iterator[list[Given]], threads: bool
    ) -> Iterator[T]:
        jobs = self.jobs or usable_cores()
        ahead: deque[list[Given]] = deque()
        pending: deque[Future[T]] = deque()
        pool: Pool | None = None
        seconds: list[float] = []  # for each picture, in the latest batches done here
        with ExitStack() as stack:
            while True:
                if not ahead or (ahead[-1] and seconds):
                    _extend(ahead, batches, LOOK_AHEAD if seconds or pool else 4)
                if not ahead:
                    break
                left = sum(map(len, ahead))
                if pool is None and (self.scheduler or (jobs > 1 and _worth_workers(seconds, left, threads))):
                    from facerec.parallel import executors

                    pool = stack.enter_context(executors.start(jobs, self.scheduler, threads))
                batch = ahead.popleft()
                if not batch:
                    while pool and pending:
                        yield pool.result(pending.popleft())
                elif pool is None:
                    start = time.perf_counter()
                    result = job(batch)
                    seconds = [*seconds[-2:], (time.perf_counter() - start) / len(batch)]
                    yield result
                else:
                    pending.append(pool.submit(job, batch, following=len(ahead)))
                    # One out for one in, so that the workers have more to do while the caller is busy with a result.
                    if pending[0].done() or len(pending) > pool.backlog:
                        yield pool.result(pending.popleft())
            while pool and pending:
                yield pool.result(pending.popleft())


def _worth_workers(seconds: list[float], left: int, threads: bool) -> bool:
    if left < 3:
        return False
    # The first batch also pays for imports, so it decides alone only when it was very slow.
    return threads or (
        bool(seconds) and (len(seconds) > 1 or seconds[0] > 0.15) and min(seconds) * left > WORTH_WORKERS
    )


def _alone[Given: Item, T](work: Callable[[list[Given]], T], batch: list[Given]) -> T:
    with one_thread():
        return work(batch)


def _extend[Given: Item](ahead: deque[list[Given]], batches: Iterator[list[Given]], length: int) -> None:
    for batch in islice(batches, max(length - len(ahead), 0)):
        ahead.append(batch)
        if not batch:
            return


def batched[Given: Item](items: Iterable[Given | Pause], most: int) -> Iterator[list[Given]]:
    """Batches that start small, so that the first results come at once. An empty one stands for each pause."""
    batch: list[Given] = []
    weight, limit = 0.0, 1
    for item in items:
        if not isinstance(item, Pause):
            batch.append(item)
            weight += item.weight()
        if batch and (isinstance(item, Pause) or weight >= limit):
            yield batch
            batch, weight, limit = [], 0, min(limit * 4, most)
        if isinstance(item, Pause):
            yield []
    if batch:
        yield batch

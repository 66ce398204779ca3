"""Work on the rows of a large array, on all cores."""

from collections.abc import Callable

from facerec.arrays import blocks
from facerec.parallel.blas import one_thread
from facerec.parallel.cores import usable_cores


def by_blocks[T](work: Callable[[slice], T], rows: int, size: int) -> list[T]:
    """The results for each block of rows, in order. `work` must spend its time in numpy, which lets threads run."""
    with one_thread():
        if rows <= 2 * size:
            return list(map(work, blocks(rows, size)))
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(usable_cores())
        try:
            return list(pool.map(work, blocks(rows, size)))
        finally:
            pool.shutdown(cancel_futures=True)

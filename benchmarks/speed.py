"""Every command and its Python call, beside the peers that do the same job, taking turns."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image

from benchmarks.data import markdown
from benchmarks.jobs import Job, inputs, jobs
from benchmarks.peers import files
from benchmarks.processes import START_UP, Cost, cost
from facerec.parallel.cores import usable_cores

ROUNDS, PATIENCE = 5, 5  # a contender stops repeating once it has used this many seconds


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def decoding_seconds(folder: str) -> float:
    """In grey, and JPEG at half size, on all cores."""

    def decode() -> None:
        for path in files(folder):
            with Image.open(path) as image:
                image.draft("L", (image.width // 2, image.height // 2))
                image.load()

    return seconds(decode) / min(usable_cores(), len(files(folder))) if folder else 0


def measure(job: Job, start_up: float, products_a_second: float) -> list[str]:
    if not job.command:
        assert job.call
        return [job.name, "", "", f"{median(seconds(job.call) for _ in range(25)):.3f}", *[""] * 5]
    contenders = {"facerec": job.command, **job.peers}
    costs: dict[str, list[Cost]] = {name: [] for name in contenders}
    calls: list[float] = []
    for _ in range(ROUNDS):
        for name, command in contenders.items():
            if sum(each.seconds for each in costs[name]) < PATIENCE:
                job.before()
                costs[name].append(cost(command))
        if job.call and len(calls) < 3 and sum(calls) < PATIENCE / 2:
            job.before()
            calls.append(seconds(job.call))
    medians = {name: Cost(*map(median, zip(*runs, strict=True))) for name, runs in costs.items()}
    ours, floor = medians.pop("facerec"), start_up + decoding_seconds(job.reads) + job.products / products_a_second
    row = [
        job.name,
        f"{ours.seconds:.2f}",
        f"{floor:.2f}",
        f"{median(calls):.3f}" if calls else "",
        f"{ours.megabytes:.0f}",
    ]
    if not medians:
        return [*row, "", "", "", ""]
    name, best = min(medians.items(), key=lambda item: item[1].seconds)
    return [*row, name, f"{best.seconds:.2f}", f"{best.megabytes:.0f}", f"{best.seconds / ours.seconds:.1f}"]


def tables(data: Path | None, scratch: Path) -> Iterator[str]:
    start_up, square = median(cost(START_UP).seconds for _ in range(9)), np.ones((2000, 2000), np.float32)
    other = square + 1
    rate = 2000**3 / min(seconds(lambda: square @ other) for _ in range(3))
    yield f"Start-up takes {start_up:.3f} s. Products run at {rate / 1e9:.0f} billion multiply-adds a second.\n\n"
    yield markdown(["Job, pictures", "Seconds", "Floor", "API", "MB", "Peer", "Seconds", "MB", "Ratio"], [])
    for job in jobs(inputs(data, scratch), scratch):
        yield f"| {' | '.join(measure(job, start_up, rate))} |\n"

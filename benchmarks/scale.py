"""How time and memory grow, on generated data."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import generated
from benchmarks.data import markdown
from benchmarks.processes import Command, cost, facerec
from benchmarks.speed import seconds
from facerec.arrays import blocks, unit_rows
from facerec.recognition.neighbors import nearest

GROUPING = """
import numpy as np
from facerec.arrays import unit_rows
from facerec.recognition.clustering import agglomerative
from facerec.recognition.linkage import as_points
random = np.random.default_rng(0)
people = random.normal(size=(2000, 128))[random.zipf(1.3, 20_000) % 2000]
points = as_points(unit_rows(people + random.normal(0, 0.8, people.shape)), np.zeros(20_000))
agglomerative(points, np.arange(20_000), 0.62, None)
"""


def first_row_seconds(command: Command) -> float:
    start = time.perf_counter()
    with subprocess.Popen([*command, "--format=jsonl"], stdout=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.readline()
        waited = time.perf_counter() - start
        process.stdout.close()
    return waited


def row(name: str, command: Command, streams: bool = False) -> str:
    took, first = cost(command), f"{first_row_seconds(command):.2f}" if streams else ""
    return f"| {name} | {took.seconds:.1f} | {took.megabytes:.0f} | {first} |\n"


def tables(data: Path | None, scratch: Path) -> Iterator[str]:
    few = generated.people(scratch / "few", 2_000, 5_000)
    (scratch / "all").mkdir()
    half = generated.people(scratch / "all/first", 20_000, 50_000)
    rest = generated.people(scratch / "all/second", 20_000, 50_000, first=50_000)
    os.sync()  # or the first jobs would wait for the pictures to reach the disk
    model, other = scratch / "few.npz", scratch / "other.npz"
    yield markdown(["Job", "Seconds", "MB", "First row, seconds"], [])
    yield row("`train`, 5,000 crops of 2,000 people", facerec("train", few, "-o", model))
    yield row("`evaluate`, the same", facerec("evaluate", few))
    yield row("`add` of one person to that model", facerec("add", model, generated.SAMPLES / "strangers/s34"))
    yield row("`train`, 50,000 crops of 20,000 people", facerec("train", half, "-o", other))
    yield row("`train`, 100,000 crops of 20,000 people", facerec("train", half, rest, "-o", other))
    for verb in (["classify", str(model)], ["project", str(model)], ["detect", "--min-size=60"]):
        for count, folder in (("5,000", few), ("100,000", scratch / "all")):
            yield row(f"`{verb[0]}`, {count} crops", facerec(*verb, folder), streams=True)
    yield row("Grouping 20,000 embeddings", [sys.executable, "-c", GROUPING])

    random = np.random.default_rng(0)
    gallery, queries = (unit_rows(random.standard_normal((count, 128), np.float32)) for count in (10**6, 1024))
    search = seconds(lambda: nearest(queries, gallery, "cosine", 1))
    product = seconds(lambda: [(queries @ gallery[block].T).shape for block in blocks(len(gallery), 4096)])
    yield f"\nSearching a million vectors for 1,024 faces: {search:.2f} s. The matrix product: {product:.2f} s.\n"

"""A photo library's first and later runs, with a cache."""

import os
from collections.abc import Iterator
from pathlib import Path

from benchmarks import generated
from benchmarks.data import markdown
from benchmarks.processes import cost, facerec, output

SIZES, PEOPLE = (5_000, 50_000), 20


def tables(data: Path | None, scratch: Path) -> Iterator[str]:
    model = scratch / "family.npz"
    output(facerec("train", generated.people(scratch / "family", PEOPLE, 3 * PEOPLE, True, first=10**6), "-o", model))
    yield markdown(["Photos", "Job", "Seconds", "MB", "Cache, MB"], [])
    for size in SIZES:
        photos, cache = generated.people(scratch / str(size), PEOPLE, size, photos=True), scratch / f"{size}.db"
        os.sync()
        for job, words in (
            ("`classify`, cold", ("classify", model, photos)),
            ("`classify`, warm", ("classify", model, photos)),
            ("`search --list`, warm", ("search", photos, "--model", model, "--person", "person1", "--list")),
        ):
            took = cost(facerec(*words, "--cache", cache))
            kept = cache.stat().st_size / 1e6
            yield f"| {size:,} | {job} | {took.seconds:.1f} | {took.megabytes:.0f} | {kept:.0f} |\n"

"""The keyword arguments of every function that reads pictures. All but `progress` are the options of the same name."""

from collections.abc import Callable

from facerec.detection.detectors import FindOptions
from facerec.errors import FacerecError
from facerec.parallel.workers import Workers

MAX_JOBS = 1024


class ReadOptions(FindOptions, total=False):
    faces: str | None
    jobs: int | None
    scheduler: str | None
    progress: Callable[[int, int | None], None] | None


def workers_for(options: ReadOptions) -> Workers:
    if (jobs := options.get("jobs")) is not None and not 1 <= jobs <= MAX_JOBS:
        raise FacerecError(f"--jobs must be from 1 to {MAX_JOBS}, not {jobs}")
    return Workers(jobs, options.get("scheduler"), options.get("progress"))

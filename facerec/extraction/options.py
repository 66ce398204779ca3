"""The keyword arguments of every function that reads pictures. All but `progress` are the options of the same name."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from facerec.detection.detectors import FindOptions
from facerec.errors import FacerecError
from facerec.files import Path
from facerec.parallel.workers import Workers

if TYPE_CHECKING:
    from facerec.inputs.labelled import Labelled

MAX_JOBS = 1024


class ReadOptions(FindOptions, total=False):
    faces: str | None
    cache: Path | None
    jobs: int | None
    scheduler: str | None
    progress: Callable[[int, int | None], None] | None


def cache_path(options: ReadOptions) -> str | None:
    path = options.get("cache") or os.environ.get("FACEREC_CACHE")
    return os.path.abspath(path) if path else None


def workers_for(options: ReadOptions) -> Workers:
    if (jobs := options.get("jobs")) is not None and not 1 <= jobs <= MAX_JOBS:
        raise FacerecError(f"--jobs must be from 1 to {MAX_JOBS}, not {jobs}")
    if jobs and options.get("scheduler"):
        raise FacerecError("--jobs cannot go with --scheduler, whose cluster has its own workers")
    return Workers(jobs, options.get("scheduler"), options.get("progress"))


def for_boxes(options: ReadOptions, *parts: Labelled) -> ReadOptions:
    """A box picks one of a picture's faces, so they must be found."""
    if not any(part.boxes for part in parts):
        return options
    if options.get("faces") == "whole":
        raise FacerecError("--faces whole cannot go with boxes, which pick a face")
    return options | {"faces": "detect"}

"""Emptying a cache of what is no longer needed."""

import os
from typing import NamedTuple

from facerec.api.keywords import checked
from facerec.errors import FacerecError
from facerec.extraction.cache_file import opened_cache
from facerec.files import Path


class Pruned(NamedTuple):
    kept: int
    dropped: int


@checked
def prune(cache: Path) -> Pruned:
    """Leave nothing in a cache of the pictures that are gone or changed. The counts are of files."""
    if not os.path.isfile(cache):
        raise FacerecError(f"there is no cache {cache}")
    with opened_cache(os.path.abspath(cache)) as file:
        return Pruned(*file.prune())

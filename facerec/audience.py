"""Who may read a file. What is made from files is readable only by those who could read them all."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple


class Audience(NamedTuple):
    """Besides the owner."""

    everyone: bool = True
    group: int | None = None  # if not everyone

    @staticmethod
    def of(paths: Iterable[str | os.PathLike[str]]) -> Audience:
        audience = Audience()
        for path in paths:
            with suppress(OSError, ValueError):
                status = os.stat(path)
                if not status.st_mode & stat.S_IROTH:
                    audience &= Audience(False, status.st_gid if status.st_mode & stat.S_IRGRP else None)
        return audience

    def __and__(self, other: Audience) -> Audience:
        if self.everyone or other.everyone:
            return other if self.everyone else self
        return self if self == other else Audience(False)


EVERYONE = Audience()

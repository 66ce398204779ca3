"""Writing files so that a failure never harms what was there."""

import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, TypeAlias

from facerec.errors import FacerecError

Path: TypeAlias = str | os.PathLike[str]


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A hidden temporary file that takes the place of `path`, and its permissions, once it is complete."""
    target = os.path.realpath(path)
    if os.path.exists(target) and not os.path.isfile(target):
        raise FacerecError(f"cannot write {path}: it is not an ordinary file")
    temporary = f"{_temporary_prefix(target)}{os.urandom(4).hex()}.tmp"
    try:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with open(temporary, "xb") as file:
            with suppress(FileNotFoundError):
                os.chmod(temporary, stat.S_IMODE(os.stat(target).st_mode))
            yield file
        os.replace(temporary, target)
    except OSError as error:
        raise FacerecError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            os.remove(temporary)


def _temporary_prefix(target: str) -> str:
    folder, name = os.path.split(target)
    return os.path.join(folder, f".{name[:50]}.{zlib.crc32(os.fsencode(name)):08x}-")  # a long name is cut to fit


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps other facerec processes from changing `path`, if it exists. Windows has no such lock."""
    if sys.platform == "win32" or not os.path.isfile(path):
        yield
        return
    import fcntl

    while True:
        with open(path, "r+b" if os.access(path, os.W_OK) else "rb") as file:  # NFS locks only what is open to write
            fcntl.flock(file, fcntl.LOCK_EX)
            # Whoever held the lock may have put a new file in this one's place.
            if os.path.samestat(os.fstat(file.fileno()), os.stat(path)):
                _remove_leftovers(os.path.realpath(path))
                yield
                return


def _remove_leftovers(target: str) -> None:
    """A writer that was killed leaves its temporary file, with the faces in it."""
    import glob

    for leftover in glob.glob(f"{glob.escape(_temporary_prefix(target))}{'[0-9a-f]' * 8}.tmp"):
        with suppress(OSError):
            os.remove(leftover)

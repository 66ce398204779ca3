"""Writing files so that a failure never harms what was there."""

import errno
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO

from facerec.audience import EVERYONE, Audience
from facerec.errors import FacerecError

type Path = str | os.PathLike[str]


@contextmanager
def replacing(path: Path, audience: Audience = EVERYONE, durable: bool = False) -> Iterator[BinaryIO]:
    """A hidden temporary file that takes the place of `path`, and its permissions, once it is complete.

    It is never readable beyond the `audience`. A `durable` file also outlives a loss of power.
    """
    target = os.path.realpath(path)
    if os.path.exists(target) and not os.path.isfile(target):
        raise FacerecError(f"cannot write {path}: it is not an ordinary file")
    temporary = f"{_hidden_prefix(target)}{os.urandom(4).hex()}.tmp"
    try:
        make_folder(os.path.dirname(target), audience)
        former = os.stat(target) if os.path.exists(target) else None
        mode = 0o666 if audience.everyone and not former else 0o600
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            with suppress(OSError):  # some file systems have no permissions
                _permit(temporary, former, audience)
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, target)
        if durable:
            _sync_folder(os.path.dirname(target))
    except OSError as error:
        raise FacerecError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            os.remove(temporary)


def make_folder(folder: str, audience: Audience) -> None:
    """Even a folder's name can say who is in a private model."""
    os.makedirs(folder, 0o777 if audience.everyone else 0o700 if audience.group is None else 0o750, exist_ok=True)


def _permit(path: str, former: os.stat_result | None, audience: Audience) -> None:
    if audience.everyone and not former:
        return
    mode = stat.S_IMODE(former.st_mode) if former else 0o640
    group = former.st_gid if former and audience.everyone else audience.group
    if group is not None and sys.platform != "win32":
        with suppress(OSError):
            os.chown(path, -1, group)
    if not audience.everyone or not mode & stat.S_IROTH:
        mode &= 0o770 if os.stat(path).st_gid == group else 0o700
    os.chmod(path, mode)


def _sync_folder(folder: str) -> None:
    """A rename is only on the disk once its folder is. Windows and some file systems cannot do this."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _hidden_prefix(target: str) -> str:
    folder, name = os.path.split(target)
    return os.path.join(folder, f".{name[:50]}.{zlib.crc32(os.fsencode(name)):08x}-")  # a long name is cut to fit


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps other facerec processes from changing `path`, where locks work.

    The lock is on a file beside it, because on SMB and Windows a locked file cannot be read.
    """
    target = os.path.realpath(path)
    lock = f"{_hidden_prefix(target)}lock"
    with ExitStack() as stack:
        with suppress(OSError):
            stale = os.path.exists(lock)  # as a killed writer leaves it; looking further lists the whole folder
            stack.enter_context(_held(lock))
            if stale:
                _remove_leftovers(target)
        yield


@contextmanager
def _held(lock: str) -> Iterator[None]:
    while True:
        with open(lock, "ab") as file:
            try:
                _wait_for(file)
                # Whoever held the lock has removed its file, and another process may have made a new one.
                if not os.path.exists(lock) or not os.path.samestat(os.fstat(file.fileno()), os.stat(lock)):
                    continue
            except OSError:
                os.remove(lock)
                raise
            try:
                yield
            finally:
                if sys.platform == "win32":
                    file.close()  # Windows removes no open file, which also keeps it for whoever is waiting
                with suppress(OSError):
                    os.remove(lock)
            return


def _wait_for(file: BinaryIO) -> None:
    if sys.platform == "win32":
        import msvcrt

        while True:
            try:
                msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
                return
            except OSError as error:
                if error.errno != errno.EDEADLOCK:  # it gives up after ten seconds
                    raise
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX)


def _remove_leftovers(target: str) -> None:
    """A writer that was killed leaves its temporary file, with the faces in it."""
    import glob

    for leftover in glob.glob(f"{glob.escape(_hidden_prefix(target))}{'[0-9a-f]' * 8}.tmp"):
        with suppress(OSError):
            os.remove(leftover)

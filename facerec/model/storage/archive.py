"""Reading an `.npz` lazily, trusting nothing that it claims about itself."""

import io
import math
import os
import sys
import threading
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facerec.arrays import Array
from facerec.errors import FacerecError

MAX_BYTES = 64 * 2**30
MAX_ARRAYS, MAX_EXPANSION = 100, 30  # a model that someone has compressed shrinks about twofold


class Header(NamedTuple):
    shape: tuple[int, ...]
    dtype: np.dtype[np.generic]


class Archive(Mapping[str, Array]):
    """An array is read when it is first used, so that naming one face never reads a model's pictures."""

    def __init__(self, path: str) -> None:
        self._path, self._read, self._lock = path, dict[str, Array](), threading.Lock()
        # Windows cannot replace a file that is open.
        self._zip = zipfile.ZipFile(io.BytesIO(Path(path).read_bytes()) if sys.platform == "win32" else path)
        members = self._zip.infolist()
        limit = min(MAX_EXPANSION * os.path.getsize(path) + 2**24, MAX_BYTES)
        if len(members) > MAX_ARRAYS or sum(member.file_size for member in members) > limit:
            raise ValueError("it claims larger arrays than it can hold")
        self.headers = {member.filename.removesuffix(".npy"): self._header(member) for member in members}

    def _header(self, member: zipfile.ZipInfo) -> Header:
        with self._zip.open(member) as file:
            if np.lib.format.read_magic(file) != (1, 0):
                raise ValueError(f"{member.filename} is not a plain array")
            shape, _, dtype = np.lib.format.read_array_header_1_0(file)
            if math.prod(shape) * dtype.itemsize != member.file_size - file.tell() or not dtype.itemsize:
                raise ValueError(f"{member.filename} is not the size that it claims")
        return Header(shape, dtype)

    def __getitem__(self, name: str) -> Array:
        if name not in self.headers:
            raise KeyError(name)
        with self._lock:
            if name not in self._read:
                try:
                    with self._zip.open(f"{name}.npy") as file:
                        array = np.lib.format.read_array(file, allow_pickle=False)
                    if array.dtype.kind == "f" and not np.isfinite(array).all():
                        raise ValueError(f"{name} holds values that are not numbers")
                except MemoryError:
                    raise
                except Exception as error:  # zipfile, zlib and numpy each have their own
                    raise FacerecError(f"{self._path} is damaged: {error}. Restore it, or train it again.") from error
                self._read[name] = array
        return self._read[name]

    def supply(self, name: str, array: Array) -> None:
        """Stands in for an array that the file's format lacks."""
        self.headers[name], self._read[name] = Header(array.shape, array.dtype), array

    def __contains__(self, name: object) -> bool:
        return name in self.headers

    def __iter__(self) -> Iterator[str]:
        return iter(self.headers)

    def __len__(self) -> int:
        return len(self.headers)


def starts_with_array(path: str, name: str) -> bool:
    """Whether a file is an `.npz` whose first array is so named, even if the rest is damaged."""
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                start = file.read(100)
            return start.startswith(b"PK") and start[30:].startswith(f"{name}.npy".encode())
    return False


def is_model(path: str) -> bool:
    """Whether a file looks like a model, of any format."""
    with suppress(OSError, ValueError, zipfile.BadZipFile):
        if os.path.isfile(path) and not starts_with_array(path, "format_version"):
            with zipfile.ZipFile(path) as archive:
                return "format_version.npy" in archive.namelist()
    return starts_with_array(path, "format_version")

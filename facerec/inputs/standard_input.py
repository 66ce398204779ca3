"""Paths, or a label list, on standard input."""

import codecs
import os
import re
import sys
from collections.abc import Iterator

from facerec.errors import FacerecError
from facerec.parallel.workers import Pause

NAME = "standard input"
_NOT_TEXT = re.compile(rb"^(\xff\xd8|\x89PNG|\xff\xfe|\xfe\xff|GIF8[79]a|P[1-6]\s+[\d#])|[\x01-\x08\x0e-\x1a]|\0\0\0")


def _chunks() -> Iterator[bytes]:
    first = sys.stdin.buffer.read1(65536) if sys.stdin else b""  # type: ignore[union-attr]
    if _NOT_TEXT.search(first[:64]):
        raise FacerecError(
            f"{NAME} must list pictures' paths, in UTF-8. If it is a picture, save it and name the file."
        )
    if first:
        yield first.removeprefix(codecs.BOM_UTF8)
        yield from iter(lambda: sys.stdin.buffer.read1(65536), b"")  # type: ignore[union-attr]


def everything(most: int) -> bytes:
    data = bytearray()
    for chunk in _chunks():
        data += chunk
        if len(data) > most:
            raise FacerecError(f"{NAME} has more than the {most // 10**6} MB that a list may be")
    return bytes(data)


def paths(chunks: Iterator[bytes] | None = None) -> Iterator[str | Pause]:
    """One to a line, or ended by NUL as `find -print0` writes them."""
    rest, separator, found = b"", b"\n", False
    for data in chunks or _chunks():
        separator = b"\0" if b"\0" in data else separator
        *lines, rest = (rest + data).split(separator)
        for line in filter(bytes.strip, lines):
            found = True
            yield os.fsdecode(line.rstrip(b"\r"))
        yield Pause()
    if rest.strip():
        yield os.fsdecode(rest.rstrip(b"\r"))
    elif not found:
        raise FacerecError(f"{NAME} lists no pictures")

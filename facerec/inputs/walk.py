"""The picture files below a folder."""

import os
import re
from collections.abc import Iterable, Iterator

from facerec.inputs.decoding import is_picture

CONTACT_SHEET = "contact-sheet.jpg"  # written by `cluster` into folders that are then trained on
_CLUTTER = {"__macosx", "thumbs.db", "@eadir", CONTACT_SHEET}
_DIGITS = re.compile(r"([0-9]+)")


def natural(name: str) -> tuple[list[str | int], str]:
    """A sort key under which `2` comes before `10`."""
    parts: list[str | int] = [*_DIGITS.split(name.casefold())]
    parts[1::2] = map(int, parts[1::2])
    return parts, name


def entries(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as found:
        visible = [entry for entry in found if not entry.name.startswith(".") and entry.name.lower() not in _CLUTTER]
    return sorted(visible, key=lambda entry: natural(entry.name))


def is_folder(entry: os.DirEntry[str]) -> bool:
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()  # DirEntry raises on a link to itself


def walk(folder: str, passed_over: Iterable[str] = ()) -> Iterator[str]:
    """Every picture below `folder`, in natural order. Links are followed, and no folder is entered twice."""
    seen = {_identity(path) for path in passed_over if os.path.isdir(path) and not os.path.samefile(path, folder)}

    def below(folder: str) -> Iterator[str]:
        try:
            if (identity := _identity(folder)) in seen:
                return
            seen.add(identity)
            found = entries(folder)
        except OSError:
            yield folder  # reading it as a picture reports why it cannot be read
            return
        for entry in found:
            if is_folder(entry):
                yield from below(entry.path)
            elif is_picture(entry.path):
                yield entry.path

    return below(folder)


def _identity(folder: str) -> tuple[int, int]:
    status = os.stat(folder)
    return status.st_dev, status.st_ino

"""The picture files below a folder."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from facerec.inputs.formats import PLAIN, VIDEO, Unread, suffix_of, why_unread
from facerec.inputs.opening import is_picture
from facerec.inputs.own_output import EVERYTHING, MARKER, written_in
from facerec.notices import count, log

CONTACT_SHEET = "contact-sheet.jpg"  # written by `cluster` into folders that are then trained on
# What systems and network drives keep for themselves: thumbnails, recycle bins and snapshots.
_CLUTTER = {CONTACT_SHEET, "__macosx", "thumbs.db", "@eadir", "@__thumb", "lost+found", "system volume information"}
_CLUTTER |= {"#recycle", "@recycle", "$recycle.bin", "recycler", "#snapshot", "@recently-snapshot"}
_OWN = Unread("earlier output of facerec", "name it to read it")
_DIGITS = re.compile(r"([0-9]+)")


def natural(name: str) -> tuple[list[str | int], str]:
    """A sort key under which `2` comes before `10`."""
    parts: list[str | int] = [*_DIGITS.split(name.casefold())]
    parts[1::2] = map(int, parts[1::2])
    return parts, name


class Entry(NamedTuple):
    path: str
    name: str
    real: str | None  # where a folder truly is; None for a picture


class Walker:
    """Walks the folders of one input, and counts what it passes over."""

    def __init__(self, barred: Iterable[str] = (), videos: bool = False) -> None:
        self._suffixes = PLAIN | VIDEO if videos else PLAIN
        self._barred, self._passed_over = set(map(os.path.realpath, barred)), Counter[Unread]()

    def entries(self, folder: Entry, top: Entry) -> list[Entry] | None:
        """A folder's subfolders and pictures, in natural order. None if it is only facerec's output, below the `top`.

        A link is not followed to a folder that holds the top or is inside it, since those are reached as themselves.
        """
        with os.scandir(folder.path) as scanned:
            found = sorted(scanned, key=lambda entry: natural(entry.name))
        own = written_in(folder.path) if any(entry.name == MARKER for entry in found) else set()
        if EVERYTHING in own and folder != top:
            self._passed_over[_OWN] += 1
            return None
        entries = []
        for entry in (each for each in found if not each.name.startswith(".") and each.name.lower() not in _CLUTTER):
            if entry.name in own:
                self._passed_over[_OWN] += 1
            elif os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():  # DirEntry raises on a link to itself
                plain = os.path.join(str(folder.real), entry.name)
                real = os.path.realpath(entry.path) if entry.is_symlink() or sys.platform == "win32" else plain
                if real not in self._barred and (real == plain or not _nested(real, str(top.real))):
                    entries.append(Entry(entry.path, entry.name, real))
            elif suffix_of(entry.name) in self._suffixes:
                entries.append(Entry(entry.path, entry.name, None))
            elif unread := why_unread(entry.name):
                self._passed_over[unread] += 1
            elif suffix_of(entry.name) != ".xmp" and is_picture(entry.path):
                entries.append(Entry(entry.path, entry.name, None))
        return entries

    def walk(self, folder: Entry, top: Entry | None = None) -> Iterator[str]:
        """Every picture below `folder`, in natural order. No folder is entered twice."""
        # Folders are known by their real paths, because some network drives give every file the inode 0.
        seen: set[str | None] = set()

        def below(inner: Entry) -> Iterator[str]:
            seen.add(inner.real)
            try:
                found = self.entries(inner, top or folder) or []
            except OSError:
                yield inner.path  # reading it as a picture reports why it cannot be read
                return
            for entry in found:
                if entry.real is None:
                    yield entry.path
                elif entry.real not in seen:
                    yield from below(entry)

        return below(folder)

    def say_passed_over(self) -> None:
        for (what, why), number in sorted(self._passed_over.items()):
            say = log.info if Unread(what, why) == _OWN else log.warning
            say("Passed over %s of this kind: %s; %s.", count(number, "item"), what, why)
        self._passed_over.clear()


def as_folder(path: str) -> Entry:
    return Entry(path, os.path.basename(os.path.abspath(path)), os.path.realpath(path))


def _nested(first: str, second: str) -> bool:
    first, second = os.path.join(first, ""), os.path.join(second, "")
    return first.startswith(second) or second.startswith(first)

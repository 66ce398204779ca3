"""Copying or linking pictures into a folder for each person. No picture is ever moved or overwritten."""

import filecmp
import hashlib
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from facerec.audience import Audience
from facerec.cli.destinations import OutputFolder, numbered
from facerec.files import locked, make_folder, replacing

# What cannot be in a folder's name on some system, and the names that Windows keeps for devices.
_UNSAFE = re.compile(
    r'^[._]|[%/\\:*?"<>|\x00-\x1f]|[. ]$|^(?=(con|prn|aux|nul|(com|lpt)[0-9]) *(\.|$)).', re.IGNORECASE
)
LONGEST_NAME = 200  # bytes


class Sorter:
    def __init__(self, folder: OutputFolder, arguments: Iterable[str], link: bool, audience: Audience) -> None:
        """`audience` is the model's, whose names the folders show."""
        self._folder, self._link, self._audience = folder, link, audience
        tops = [os.path.abspath(each) for each in arguments if os.path.isdir(each)]
        # Of several folders, such as months, each one's own name says where a picture is from.
        self._tops = sorted({os.path.dirname(top) if len(tops) > 1 else top for top in tops}, key=len)
        self._albums: dict[str, defaultdict[int, list[str]]] = {}  # each album's files, by size

    def put(self, picture: str, person: str | None) -> str:
        """The picture's place in the person's album. It is not put there again, but a copy replaces a link."""
        album = os.path.join(self._folder.path, _folder_name(person) if person else "_unknown")
        alike = self._files_of(album)[os.path.getsize(picture)]
        there = next((each for each in alike if filecmp.cmp(each, picture, shallow=False)), None)
        if there and (self._link or not os.path.islink(there)):
            return there
        for target in chain([there] if there else [], (os.path.join(album, name) for name in self._names_for(picture))):
            if target == there or _is_free(target):
                self._folder.expect(target)
                make_folder(album, self._audience)
                if os.path.lexists(target):
                    os.remove(target)
                with locked(target):
                    if not os.path.lexists(target):  # another process may have taken the name
                        self._create(picture, target)
                        alike.append(target)
                        return target
        raise AssertionError("the names never run out")

    def _files_of(self, album: str) -> defaultdict[int, list[str]]:
        if album not in self._albums:
            self._albums[album] = defaultdict(list)
            for entry in os.scandir(album) if os.path.isdir(album) else ():
                if os.path.isfile(entry) and not entry.name.startswith("."):
                    self._albums[album][os.path.getsize(entry)].append(entry.path)
        return self._albums[album]

    def _names_for(self, picture: str) -> Iterable[str]:
        """Its path below the folder that was given, as one name. If that is taken, with more of its path."""
        path = os.path.abspath(picture)
        top = next((top for top in self._tops if path.startswith(os.path.join(top, ""))), os.path.dirname(path))
        parts, depth = path.split(os.sep)[1:], os.path.relpath(path, top).count(os.sep) + 1
        joined = ["_".join(parts[-count:]).lstrip(".") for count in range(depth, min(depth + 2, len(parts)) + 1)]
        names = [name for name in joined if len(os.fsencode(name)) <= LONGEST_NAME] or [parts[-1]]
        return chain(names, numbered(*os.path.splitext(names[0])))

    def _create(self, picture: str, target: str) -> None:
        if self._link:
            os.symlink(os.path.abspath(picture), target)
            return
        with open(picture, "rb") as original, replacing(target, Audience.of([picture])) as copy:
            shutil.copyfileobj(original, copy)
        times = os.stat(picture)
        os.utime(target, ns=(times.st_atime_ns, times.st_mtime_ns))


def _is_free(path: str) -> bool:
    """An empty file is what an earlier release left when it was interrupted."""
    return not os.path.lexists(path) or (
        not os.path.islink(path) and os.path.isfile(path) and not os.path.getsize(path)
    )


def _folder_name(person: str) -> str:
    """One harmless path component, different for different people."""
    name = _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", person)
    encoded = name.encode(errors="surrogatepass")
    if len(encoded) <= LONGEST_NAME:
        return name
    return f"{encoded[:180].decode(errors='ignore')}~{hashlib.sha256(encoded).hexdigest()[:12]}"

"""Copying or linking pictures into a folder for each person. No picture is ever moved or overwritten."""

import filecmp
import hashlib
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain

from facerec.audience import Audience
from facerec.cli.destinations import OutputFolder, numbered
from facerec.cli.ledger import Ledger
from facerec.files import locked, make_folder, replacing
from facerec.inputs.own_output import UNKNOWN
from facerec.notices import count, log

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
        # Files are read only once another picture has their size.
        self._digests = defaultdict[tuple[str, int], dict[bytes, str]](dict)
        self._ledger, self._read = Ledger(folder.path), defaultdict[int, set[str]](set)
        self._belonging, self._done = defaultdict[str | None, set[str]](set), set[tuple[str, str | None]]()

    def put(self, picture: str, people: Iterable[str | None]) -> None:
        """Into the album of each of these people, where None is someone unknown."""
        self._read[os.path.getsize(picture)].add(os.path.abspath(picture))
        for person in people:
            if (picture, person) not in self._done:  # a video comes once for each frame
                self._done.add((picture, person))
                self._belonging[person].add(self.put_in(picture, _folder_name(person) if person else UNKNOWN))

    def finish(self, sync: bool) -> None:
        """`sync` takes out what facerec put in for these pictures and no longer belongs, if nothing would be lost."""
        belonging, removed = {os.path.normpath(path) for paths in self._belonging.values() for path in paths}, 0
        for target, original in self._ledger.entries() if sync else ():
            if target not in belonging and self._is_spare(target, original):
                os.remove(target)
                self._ledger.note(target, None)
                removed += 1
                with suppress(OSError):
                    os.rmdir(os.path.dirname(target))
        counts = (
            f"{person or 'unknown'} {len(paths):,}" for person, paths in sorted(self._belonging.items(), key=_by_name)
        )
        taken = f" Took out {count(removed, 'picture')}." if sync else ""
        log.info("Sorted into %s: %s.%s", self._folder.path, ", ".join(counts) or "no faces", taken)

    def _is_spare(self, target: str, original: str) -> bool:
        """Whether a picture of this run, outside the albums, has the same content. Its original may have moved."""
        if not os.path.isfile(target):
            return False
        sources = self._read[os.path.getsize(target)]
        sources = sources & {original} if os.path.exists(original) else sources
        albums = os.path.join(os.path.realpath(self._folder.path), "")
        outside = (each for each in sources if not os.path.realpath(each).startswith(albums))
        return any(filecmp.cmp(target, each, shallow=False) for each in outside)

    def put_in(self, picture: str, album_name: str) -> str:
        """The picture's place in the album. It is not put there again, but a copy replaces a link."""
        album = os.path.join(self._folder.path, album_name)
        size, source = os.path.getsize(picture), os.path.realpath(picture)  # the picture may be the link to replace
        unread, read = self._files_of(album)[size], self._digests[album, size]
        while unread:
            read[_digest(unread[-1])] = unread[-1]
            unread.pop()
        there = read.get(_digest(picture)) if read else None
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
                        self._create(source, target)
                        self._ledger.note(
                            target, picture if os.path.abspath(picture) != os.path.abspath(target) else source
                        )
                        unread.append(target)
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
        joined = ["_".join(parts[-kept:]).lstrip(".") for kept in range(depth, min(depth + 2, len(parts)) + 1)]
        names = [name for name in joined if len(os.fsencode(name)) <= LONGEST_NAME] or [parts[-1]]
        return chain(names, numbered(*os.path.splitext(names[0])))

    def _create(self, picture: str, target: str) -> None:
        # A link to another album's copy would break when that is taken out.
        if self._link and not picture.startswith(os.path.join(os.path.realpath(self._folder.path), "")):
            os.symlink(picture, target)
            return
        with open(picture, "rb") as original, replacing(target, Audience.of([picture])) as copy:
            shutil.copyfileobj(original, copy)
        times = os.stat(picture)
        os.utime(target, ns=(times.st_atime_ns, times.st_mtime_ns))


def _digest(path: str) -> bytes:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _by_name(album: tuple[str | None, object]) -> tuple[bool, str]:
    return album[0] is None, album[0] or ""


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

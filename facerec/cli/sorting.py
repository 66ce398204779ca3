"""Copying or linking pictures into a folder for each person. Nothing is ever moved or overwritten."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator

from facerec.cli.destinations import numbered
from facerec.notices import log

_UNSAFE = re.compile(r'^[._]|[%/\\:*?"<>|\x00-\x1f]')


class Sorter:
    def __init__(self, folder: str, link: bool) -> None:
        self._folder, self._link = folder, link
        # For each file name in each person's folder: the contents met so far, and the numbered names not yet tried.
        self._met: dict[str, tuple[set[bytes], Iterator[str]]] = {}
        if os.path.isdir(folder) and os.listdir(folder):
            log.warning(
                "%s is not empty. What an earlier run put there stays, even under a name since corrected.", folder
            )

    def put(self, picture: str, person: str | None) -> None:
        """Does nothing if the picture is there already."""
        own = os.path.join(self._folder, _folder_name(person) if person else "_unknown")
        os.makedirs(own, exist_ok=True)
        plain, digest = os.path.join(own, os.path.basename(picture)), _digest(picture)
        there, names = self._met.setdefault(plain, (set(), numbered(*os.path.splitext(plain))))
        while digest not in there:
            target = next(names)
            try:
                self._create(picture, target)
                there.add(digest)
            except FileExistsError:
                there.add(_digest(target) if os.path.isfile(target) else b"")

    def _create(self, picture: str, target: str) -> None:
        if self._link:
            os.symlink(os.path.abspath(picture), target)
            return
        open(target, "xb").close()  # claims the name, even against another process
        try:
            shutil.copy2(picture, target)
        except BaseException:
            os.remove(target)
            raise


def _digest(path: str) -> bytes:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _folder_name(person: str) -> str:
    """One harmless path component, different for different people."""
    name = _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", person)
    encoded = name.encode(errors="surrogatepass")
    if len(encoded) <= 200:
        return name
    return f"{encoded[:180].decode(errors='ignore')}~{hashlib.sha256(encoded).hexdigest()[:12]}"

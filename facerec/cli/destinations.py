"""Where the pictures that commands write go. None replaces an input, or a picture that was made from another."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, product, takewhile

from PIL import Image

from facerec.audience import EVERYONE, Audience
from facerec.cli.saving import is_plot, origin_of, save_picture
from facerec.errors import FacerecError
from facerec.files import make_folder, replacing
from facerec.inputs.formats import SUFFIXES
from facerec.inputs.listing import list_files
from facerec.inputs.own_output import EVERYTHING, note_written, written_in

JPEG_SIDE = 65_500


class OutputFolder:
    """Notes what is written into a DIR, so that no later run takes it for input."""

    def __init__(self, path: str, audience: Audience = EVERYONE) -> None:
        self.path, self._audience = path, audience
        self._own: bool | None = None
        self._noted: dict[str, set[str]] = {}

    def expect(self, target: str) -> None:
        """To be called before a file is written at `target`."""
        if self._own is None:
            make_folder(self.path, self._audience)
            if not os.listdir(self.path):
                note_written(self.path, EVERYTHING)
            self._own = EVERYTHING in written_in(self.path)
        if not self._own:
            folder, name = os.path.split(target)
            if folder not in self._noted:
                make_folder(folder, self._audience)
                self._noted[folder] = written_in(folder)
            if name not in self._noted[folder]:
                note_written(folder, name)


class Destinations:
    """The pictures that a command reads, and names for what it writes about them."""

    def __init__(
        self,
        arguments: Sequence[str],
        folders: Iterable[str | None],
        audience: Audience = EVERYONE,
        videos: bool = False,
    ) -> None:
        """`audience` is that of the model, if what is written shows any of it."""
        self.folders, self._audience = {path: OutputFolder(path, audience) for path in folders if path}, audience
        self.pictures: Iterable[str] = arguments
        self._taken: set[str] = set()
        for folder, source in product(self.folders, filter(os.path.isdir, arguments)):
            if os.path.realpath(source) in map(os.path.realpath, (folder, _mirrored(folder, source))):
                raise FacerecError(
                    f"writing into {folder} would mix results with the pictures in {source}; name a new folder"
                )
        if self.folders and arguments:
            # All inputs must be known before anything is written, and an earlier run's output is not an input.
            self.pictures = list_files(arguments, self.folders, videos)
            self._taken = {_key(path) for path in self.pictures}

    def save(self, image: Image.Image, folder: str, picture: str, ending: str) -> str:
        """Saves below `folder` at the picture's own path, with `ending` for its suffix."""
        ending = ending.replace(".jpg", ".png") if max(image.size) > JPEG_SIDE else ending
        audience = self._audience & Audience.of([picture])
        return self._save(image, folder, _stem(folder, picture), ending, _origin(folder, picture), audience)

    def save_plot(self, content: bytes, folder: str, name: str) -> str:
        stem, ending = os.path.splitext(os.path.join(folder, name))
        names = numbered(stem, ending)
        target = next(each for each in names if not os.path.lexists(each) or (os.path.isfile(each) and is_plot(each)))
        self.folders[folder].expect(target)
        with replacing(target, self._audience) as file:
            file.write(content)
        return target

    def save_as(self, image: Image.Image, folder: str, name: str) -> str:
        """For a picture that is made from the model."""
        stem, ending = os.path.splitext(os.path.join(folder, name))
        return self._save(image, folder, stem, ending, "", self._audience)

    def remove_stale(self, folder: str, picture: str, endings: Iterable[str]) -> None:
        """Removes what an earlier run made from this picture, for each ending until one has nothing."""
        for ending in endings:
            there = list(takewhile(os.path.lexists, numbered(_stem(folder, picture), ending)))
            if not there:
                return
            for path in there:
                if _key(path) not in self._taken and origin_of(path) == _origin(folder, picture):
                    os.remove(path)

    def _save(self, image: Image.Image, folder: str, stem: str, ending: str, origin: str, audience: Audience) -> str:
        # A mark with no origin is an earlier release's.
        target, claimed = next(
            (name, key)
            for name in numbered(stem, ending)
            if (key := _key(name)) not in self._taken and (not os.path.lexists(name) or origin_of(name) in (origin, ""))
        )
        self._taken.add(claimed)
        self.folders[folder].expect(target)
        save_picture(image, target, audience, origin)
        return target


def _mirrored(folder: str, path: str) -> str:
    inside = os.path.join(os.path.abspath(path), "").removeprefix(os.path.join(os.getcwd(), ""))
    return os.path.join(folder, os.path.splitdrive(inside)[1].strip(os.sep))


def _stem(folder: str, picture: str) -> str:
    stem, suffix = os.path.splitext(_mirrored(folder, picture))
    return stem if suffix.lower() in SUFFIXES else stem + suffix  # subject01.happy is not subject01.sad


def _origin(folder: str, picture: str) -> str:
    """It stays the same if the pictures and the folder are moved together, and gives away no path."""
    import hashlib

    source, output = (os.path.splitdrive(os.path.abspath(each))[1] for each in (picture, folder))
    return hashlib.sha256(os.fsencode(os.path.relpath(source, output))).hexdigest()[:16]


def _key(path: str) -> str:
    return os.path.realpath(path).casefold()  # some file systems ignore case


def numbered(stem: str, ending: str) -> Iterator[str]:
    return (f"{stem}{f'~{number}' if number > 1 else ''}{ending}" for number in count(1))

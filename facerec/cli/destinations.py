"""Where the files that commands write go. None replaces an input, or a picture that facerec did not write."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, product

from PIL import Image

from facerec.errors import FacerecError
from facerec.files import replacing
from facerec.inputs.decoding import SUFFIXES, is_picture
from facerec.inputs.listing import list_pictures
from facerec.model.storage.archive import is_model

JPEG_SIDE = 65_500
_MARK = "Written by facerec"


class Destinations:
    """The pictures that a command reads, and names for what it writes about them."""

    def __init__(self, arguments: Sequence[str], folders: Iterable[str | None]) -> None:
        wanted = [folder for folder in folders if folder]
        self.pictures: Iterable[str] = arguments
        self._taken: set[str] = set()
        for folder, source in product(wanted, filter(os.path.isdir, arguments)):
            if os.path.realpath(source) in map(os.path.realpath, (folder, _mirrored(folder, source))):
                raise FacerecError(
                    f"writing into {folder} would mix results with the pictures in {source}; name a new folder"
                )
        if wanted:
            # All inputs must be known before anything is written, and an earlier run's output is not an input.
            self.pictures = [picture.name for picture in list_pictures(arguments, passed_over=wanted)]
            self._taken = {_key(path) for path in self.pictures}

    def save(self, image: Image.Image, folder: str, picture: str, ending: str) -> str:
        """Saves below `folder` at the picture's own path, with `ending` for its suffix."""
        stem, suffix = os.path.splitext(_mirrored(folder, picture))
        if suffix.lower() not in SUFFIXES:
            stem += suffix  # subject01.happy and subject01.sad are different pictures
        return self.save_as(image, stem, ending.replace(".jpg", ".png") if max(image.size) > JPEG_SIDE else ending)

    def save_as(self, image: Image.Image, stem: str, ending: str) -> str:
        target = next(name for name in numbered(stem, ending) if _key(name) not in self._taken and _is_free(name))
        self._taken.add(_key(target))
        save_picture(image, target)
        return target


def _mirrored(folder: str, path: str) -> str:
    inside = os.path.join(os.path.abspath(path), "").removeprefix(os.path.join(os.getcwd(), ""))
    return os.path.join(folder, os.path.splitdrive(inside)[1].strip(os.sep))


def _key(path: str) -> str:
    return os.path.realpath(path).casefold()  # some file systems ignore case


def _is_free(path: str) -> bool:
    """Whether nothing is there, or only what an earlier run wrote."""
    try:
        with Image.open(path, formats=("PNG", "JPEG")) as image:
            return image.info.get("comment") in (_MARK, _MARK.encode())
    except FileNotFoundError:
        return not os.path.islink(path)
    except (OSError, Image.DecompressionBombError):
        return not os.path.lexists(path)


def numbered(stem: str, ending: str) -> Iterator[str]:
    return (f"{stem}{f'~{number}' if number > 1 else ''}{ending}" for number in count(1))


def save_picture(image: Image.Image, path: str) -> None:
    kind = {".png": "PNG", ".jpg": "JPEG"}.get(suffix := os.path.splitext(path)[1].lower())
    kind = kind or (Image.registered_extensions().get(suffix) if suffix in SUFFIXES else None)
    if kind is None or kind == "HEIF":
        raise FacerecError(f"cannot tell a format to write from the name {path}; end it in .png or .jpg")
    from PIL.PngImagePlugin import PngInfo

    text = PngInfo()
    text.add_text("comment", _MARK)
    with replacing(path) as file:
        image.save(file, kind, quality=92, compress_level=1, comment=_MARK, pnginfo=text)


def check_output(path: str, inputs: Iterable[str], writes: str) -> None:
    """Refuses, before any work, an output that would destroy an input, or a picture or model that it is not."""
    if not os.path.isfile(path):
        return
    if any(os.path.exists(each) and os.path.samefile(each, path) for each in inputs):
        raise FacerecError(f"{path} is one of the inputs; give the output another name")
    there = "model" if is_model(path) else "picture" if is_picture(path) else writes
    if there != writes:
        raise FacerecError(f"{path} is a {there}, which this would destroy; give the output another name")

"""Where the files that commands write go. None replaces an input, or a picture that facerec did not write."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import count

from PIL import Image

from facerec.errors import FacerecError
from facerec.files import replacing
from facerec.pictures import SUFFIXES, is_picture
from facerec.sources.walk import find_pictures

_MARK = "Written by facerec"
_UNSAFE = re.compile(r'^[._]|[%/\\:*?"<>|\x00-\x1f]')


class Destinations:
    """The pictures that a command reads, and names for what it writes about them."""

    def __init__(self, arguments: Iterable[str], folders: Iterable[str | None]) -> None:
        wanted = [folder for folder in folders if folder]
        self.pictures: Iterable[str] = arguments
        self._taken: set[str] = set()
        if wanted:
            # All inputs must be known before anything is written, and an earlier run's output is not an input.
            self.pictures = [path for path in find_pictures(arguments, passed_over=wanted) if path is not None]
            self._taken = {_key(path) for path in self.pictures}

    def save(self, image: Image.Image, folder: str, picture: str, ending: str) -> str:
        """Saves below `folder` at the picture's own path, with `ending` for its suffix."""
        path = os.path.abspath(picture).removeprefix(os.path.join(os.getcwd(), ""))
        stem, suffix = os.path.splitext(os.path.join(folder, os.path.splitdrive(path)[1].lstrip(os.sep)))
        if suffix.lower() not in SUFFIXES:
            stem += suffix  # subject01.happy and subject01.sad are different pictures
        target = next(name for name in _numbered(stem, ending) if _key(name) not in self._taken and _is_free(name))
        self._taken.add(_key(target))
        save_picture(image, target)
        return target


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


def _numbered(stem: str, ending: str) -> Iterator[str]:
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


def check_output(path: str, inputs: Iterable[str], may_be_picture: bool = False) -> None:
    """Refuses, before any work, an output that would destroy an input."""
    if not os.path.exists(path):
        return
    if any(os.path.exists(each) and os.path.samefile(each, path) for each in inputs):
        raise FacerecError(f"{path} is one of the inputs; give the output another name")
    if not may_be_picture and not path.endswith(".npz") and is_picture(path):
        raise FacerecError(f"{path} is a picture, which this would destroy; give the output another name")


def sort_into(folder: str, person: str | None, picture: str, link: bool) -> None:
    """Copies or links a picture into the person's folder, unless it is there already."""
    import filecmp
    import shutil

    own = os.path.join(folder, _folder_name(person) if person else "_unknown")
    os.makedirs(own, exist_ok=True)
    for target in _numbered(*os.path.splitext(os.path.join(own, os.path.basename(picture)))):
        if os.path.isfile(target) and filecmp.cmp(picture, target, shallow=False):
            return
        try:
            if link:
                os.symlink(os.path.abspath(picture), target)
                return
            open(target, "xb").close()  # claims the name, even against another process
        except FileExistsError:
            continue
        try:
            shutil.copy2(picture, target)
        except BaseException:
            os.remove(target)
            raise
        return


def _folder_name(person: str) -> str:
    """One harmless path component, different for different people."""
    import hashlib

    name = _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", person)
    encoded = name.encode(errors="surrogatepass")
    if len(encoded) <= 200:
        return name
    return f"{encoded[:180].decode(errors='ignore')}~{hashlib.sha256(encoded).hexdigest()[:12]}"

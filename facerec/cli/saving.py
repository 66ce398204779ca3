"""Saving pictures with facerec's mark, and refusing to replace a file that is not of the kind being written."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from PIL import Image

from facerec.audience import Audience
from facerec.errors import FacerecError
from facerec.figures.mark import MARK, REPORT_TITLE
from facerec.files import replacing
from facerec.inputs.formats import PLAIN, suffix_of
from facerec.inputs.opening import is_picture
from facerec.model.storage.archive import is_model, starts_with_array


def save_picture(image: Image.Image, path: str, audience: Audience, origin: str = "") -> None:
    """`origin` goes into the mark, so that a later run can tell what the picture was made from."""
    kind = {".png": "PNG", ".jpg": "JPEG"}.get(suffix := suffix_of(path))
    kind = kind or (Image.registered_extensions().get(suffix) if suffix in PLAIN else None)
    if kind is None or kind == "HEIF":
        raise FacerecError(f"cannot tell a format to write from the name {path}; end it in .png or .jpg")
    from PIL.PngImagePlugin import PngInfo

    mark, text = f"{MARK} {origin}".strip(), PngInfo()
    text.add_text("comment", mark)
    xmp = f'<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="{mark}"/>'.encode()
    usual = {
        "comment": mark,
        "pnginfo": text,
        "xmp": xmp if kind != "JPEG" else b"",
        "quality": 92,
        "compress_level": 1,
    }
    options: dict[str, Any] = {"description": mark} if kind == "TIFF" else usual
    with replacing(path, audience) as file:
        image.save(file, kind, **options)


def origin_of(path: str) -> str | None:
    """What a picture's mark says that it was made from. None if facerec did not write it."""
    with suppress(OSError, ValueError, Image.DecompressionBombError):
        if os.path.isfile(path):
            with Image.open(path) as image:
                marks = image.info.get("comment"), image.info.get("xmp"), getattr(image, "tag_v2", {}).get(270)
            match = re.search(rf"{MARK} ?(\w*)", str(marks))
            return match[1] if match else None
    return None


def _is_report(path: str) -> bool:
    with open(path, "rb") as file:
        return REPORT_TITLE.encode() in file.read(1000)


def is_plot(path: str) -> bool:
    """Whether facerec drew it, and not from a picture. Each format holds the mark as plain text."""
    with open(path, "rb") as file:
        return MARK.encode() in file.read(50_000_000) and not origin_of(path)


_KINDS: dict[str, Callable[[str], bool]] = {
    "model": is_model,
    "projection": lambda path: starts_with_array(path, "paths"),
    "plot": is_plot,
    "report": _is_report,
    "picture that facerec wrote": lambda path: origin_of(path) is not None,
}


def check_output(path: str, inputs: Iterable[str], writes: str) -> None:
    """Refuses, before any work, an output that would destroy an input, or anything but an earlier file of its kind."""
    if not os.path.isfile(path) or not os.path.getsize(path):
        return
    if any(os.path.exists(each) and os.path.samefile(each, path) for each in inputs):
        raise FacerecError(f"{path} is one of the inputs; give the output another name")
    if not _KINDS[writes](path):
        there = "a model" if is_model(path) else "a picture" if is_picture(path) else f"not a {writes}"
        raise FacerecError(f"{path} is {there}, and this would destroy it; delete it, or give the output another name")

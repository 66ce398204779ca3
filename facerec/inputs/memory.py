"""What a Python caller may give as a picture, and its content."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

import numpy as np
from PIL import Image

from facerec.arrays import Array
from facerec.errors import FacerecError, PictureError, WrongTypeError
from facerec.files import Path
from facerec.geometry import to_pixels
from facerec.inputs.decoding import Content, upright_copy
from facerec.inputs.opening import as_picture_error

type InMemory = Image.Image | Array | bytes | bytearray | memoryview | IO[bytes]
type OnePicture = Path | InMemory
type Pictures = OnePicture | Iterable[OnePicture]
CHANNELS = 1, 3, 4
_KINDS = "a path, a Pillow image, an array, bytes or a binary file"


def each_given(pictures: Pictures) -> Iterator[str | InMemory]:
    """One picture, a stack or an iterable, as its items. Paths become strings."""
    if _is_one(pictures):
        return iter([_checked(pictures)])
    if isinstance(pictures, Mapping) or not isinstance(pictures, Iterable):
        raise WrongTypeError(f"pictures must be {_KINDS}, or several of them, not {type(pictures).__name__}")
    return map(_checked, pictures)


def _is_one(given: object) -> bool:
    if isinstance(given, np.ndarray):
        stack = given.ndim == 4 or (given.ndim == 3 and given.shape[2] not in CHANNELS)
        return not stack and not (given.ndim == 1 and given.dtype.kind in "OU")
    return isinstance(given, str | os.PathLike | Image.Image | bytes | bytearray | memoryview) or hasattr(given, "read")


def _checked(given: Any) -> str | InMemory:
    if isinstance(given, str | os.PathLike):
        return os.fsdecode(given)
    if isinstance(given, io.TextIOBase):
        raise WrongTypeError("a picture's file must be opened in binary mode, with 'rb'")
    if not isinstance(given, np.ndarray) and not _is_one(given):
        raise WrongTypeError(f"a picture must be {_KINDS}, not {type(given).__name__}")
    picture: InMemory = given
    return picture


def content_of(given: InMemory, name: str) -> Content | PictureError:
    """A copy, since the caller may reuse its buffer for the next picture."""
    if isinstance(given, np.ndarray):
        given = _image(given, name)
    try:
        with as_picture_error(name):
            if isinstance(given, Image.Image):
                return upright_copy(given)
            return bytes(given) if isinstance(given, bytes | bytearray | memoryview) else given.read()
    except PictureError as error:
        return error


def _image(array: Array, name: str) -> Image.Image:
    if array.dtype.kind not in "buif" or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in CHANNELS)):
        raise WrongTypeError(
            f"{name} must be numbers of shape (height, width) or (height, width, 3), not {array.dtype} {array.shape}"
        )
    if array.dtype != np.uint8 and array.size:
        white = 1 if array.dtype.kind in "bf" else 65535 if array.dtype == np.uint16 else 255
        least, most = float(array.min()), float(array.max())
        # Resizing leaves floats a little outside their range.
        if not -0.25 < least <= most < white + 0.25:
            raise FacerecError(
                f"{name} has values from {least:g} to {most:g}. Give bytes from 0 to 255, or floats from 0 to 1."
            )
        array = to_pixels(array * np.float32(255 / white))
    return Image.fromarray(np.asarray(array[..., 0] if array.shape[2:] == (1,) else array, np.uint8))

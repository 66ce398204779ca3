"""Decoding pictures: upright, eight bits a channel, and no larger than the job needs."""

import io
import math
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Self, TypeAlias

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from facerec.arrays import Size
from facerec.errors import PictureError
from facerec.geometry import to_pixels

Content: TypeAlias = str | bytes | Image.Image  # a path, the bytes of a file, or upright pixels

MAX_PIXELS = 300_000_000
# Pillow reads more, but some of the rest (EPS) would start another program.
FORMATS = {"AVIF", "BMP", "GIF", "HEIF", "JPEG", "JPEG2000", "MPO", "PNG", "PPM", "TIFF", "WEBP"}
SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"}
    | {".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
)
_T = Image.Transpose
_SIDEWAYS = _T.TRANSPOSE, _T.ROTATE_270, _T.TRANSVERSE, _T.ROTATE_90
_TURNS = dict(enumerate([_T.FLIP_LEFT_RIGHT, _T.ROTATE_180, _T.FLIP_TOP_BOTTOM, *_SIDEWAYS], 2))  # by EXIF orientation
_TOO_LARGE = f"has more than {MAX_PIXELS // 10**6} megapixels; scale it down"
_NOT_A_PICTURE = "is not a picture (JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP, GIF, PGM or PPM)"

# Pillow's own limit would refuse a 200-megapixel phone photo.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


class OpenPicture:
    """A picture that is decoded on demand. `size` is that of the upright, full-size picture."""

    def __init__(self, content: Content, name: str, colour: bool = False) -> None:
        self.name, self._content, self._mode = name, content, "RGB" if colour else "L"
        self._decoded: tuple[Image.Image, float] | None = None
        with as_picture_error(name):
            self._file = _open(content)
            self._turn = None if isinstance(content, Image.Image) else _turn(self._file)
        width, height = self._file.size
        self.size: Size = (height, width) if self._turn in _SIDEWAYS else (width, height)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.__exit__()

    def at_least(self, scale: float) -> tuple[Image.Image, float]:
        """The picture at `scale` or finer (full size at most), and the scale that it has. JPEG decodes faster small."""
        scale = min(scale, 1)
        if self._decoded is None or self._decoded[1] < scale:
            with as_picture_error(self.name):
                if self._decoded:
                    self._file = _open(self._content)
                image, (width, height) = self._file, self._file.size
                drafted = image.draft(self._mode, (math.ceil(width * scale), math.ceil(height * scale)))
                image.load()
                image = image if self._turn is None else image.transpose(self._turn)
                self._decoded = _eight_bit(image, self._mode), drafted[1][2] / width if drafted else 1.0
        return self._decoded

    def scaled(self, scale: float) -> Image.Image:
        image, _ = self.at_least(scale)
        size = max(round(self.size[0] * scale), 1), max(round(self.size[1] * scale), 1)
        return image if image.size == size else image.resize(size, Image.Resampling.BILINEAR, reducing_gap=2)

    def fitted(self, size: Size) -> Image.Image:
        """The largest central part that has the shape of `size`, at that size."""
        image, _ = self.at_least(max(size[0] / self.size[0], size[1] / self.size[1]))
        return image if image.size == size else ImageOps.fit(image, size, Image.Resampling.BILINEAR)


def is_picture(path: str) -> bool:
    """Whether a file is named as a picture or starts as one."""
    if os.path.splitext(path)[1].lower() in SUFFIXES:
        return True
    try:
        with as_picture_error(path), _open(path):
            return True
    except PictureError as error:
        return str(error).endswith(_TOO_LARGE)


@contextmanager
def as_picture_error(name: str) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError:
        raise PictureError(f"{name} {_NOT_A_PICTURE}") from None
    except Image.DecompressionBombError:
        raise PictureError(f"{name} {_TOO_LARGE}") from None
    except Exception as error:  # decoders raise many kinds of error on damaged files
        reason = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
        raise PictureError(f"{name} cannot be read: {reason}") from error


def _open(content: Content) -> Image.Image:
    if isinstance(content, Image.Image):
        return content
    if isinstance(content, str) and not stat.S_ISREG(os.stat(content).st_mode):  # opening a pipe would wait for ever
        raise UnidentifiedImageError
    source = content if isinstance(content, str) else io.BytesIO(content)
    try:
        image = Image.open(source)
    except UnidentifiedImageError:
        with open(content, "rb") if isinstance(content, str) else io.BytesIO(content) as file:
            if file.read(8)[4:] != b"ftyp":
                raise
        import pi_heif

        pi_heif.register_heif_opener()
        image = Image.open(source)
    if image.format not in FORMATS or image.width * image.height > MAX_PIXELS:
        image.close()
        raise Image.DecompressionBombError if image.format in FORMATS else UnidentifiedImageError
    image.filename = ""  # stops Pillow mapping the file, which garbles a sideways TIFF
    return image


def upright_copy(image: Image.Image) -> Image.Image:
    """A caller's image as its file would have been read. Theirs stays as it is."""
    if not 0 < image.width * image.height <= MAX_PIXELS:
        raise Image.DecompressionBombError if image.width * image.height else ValueError("it has no pixels")
    turn = _turn(image)
    return image.copy() if turn is None else image.transpose(turn)


def _turn(image: Image.Image) -> Image.Transpose | None:
    """What makes the picture upright. Pillow's own `exif_transpose` fails on metadata that it cannot write back."""
    if image.format == "TIFF":  # Pillow turns it on loading
        return None
    if image.format == "PNG":  # its metadata may follow its pixels, whose errors must not be passed over
        image.load()
    with suppress(Exception):  # damaged metadata does not spoil a picture
        return _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return None


def _eight_bit(image: Image.Image, mode: str) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
        # Wide integers and floats do not state their white, so take the first usual one that holds the values.
        whites = (65535,) if image.mode.startswith("I;") else (1, 255, 65535)
        peak = float(values.max())
        image = Image.fromarray(to_pixels(values * (255 / next((w for w in whites if peak <= w * 1.1), peak))))
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    elif image.mode == "LAB":
        image = image.convert("RGB")
    return image if image.mode == mode else image.convert(mode)

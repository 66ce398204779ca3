"""From a file's bytes to a Pillow image that is not yet decoded, and the turn that makes it upright."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from PIL import ExifTags, Image, UnidentifiedImageError

from facerec.errors import PictureError
from facerec.extras import require
from facerec.inputs.formats import JPEG_XL, PILLOW_FORMATS, RAW, SUFFIXES, suffix_of

MAX_PIXELS, MAX_METADATA = 300_000_000, 64 * 2**20
_T = Image.Transpose
SIDEWAYS = _T.TRANSPOSE, _T.ROTATE_270, _T.TRANSVERSE, _T.ROTATE_90
TURNS = dict(enumerate([_T.FLIP_LEFT_RIGHT, _T.ROTATE_180, _T.FLIP_TOP_BOTTOM, *SIDEWAYS], 2))  # by EXIF orientation
_RAW_TURNS = {3: _T.ROTATE_180, 5: _T.ROTATE_90, 6: _T.ROTATE_270}  # by LibRaw's `flip`
_JPEG_XL_STARTS = b"\xff\x0a", b"\0\0\0\x0cJXL "
_NEW_SUBFILE_TYPE, _SUB_IFDS, _DNG_VERSION = 254, 330, 50706
_TOO_LARGE = f"has more than {MAX_PIXELS // 10**6} megapixels; scale it down"
_NOT_A_PICTURE = "is not a picture (JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP, GIF, PGM or PPM)"

# Pillow's own limit would refuse a 200-megapixel phone photo.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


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


def binary_file(content: str | bytes) -> BinaryIO:
    if isinstance(content, bytes):
        return io.BytesIO(content)
    if not stat.S_ISREG(os.stat(content).st_mode):  # opening a pipe would wait for ever
        raise UnidentifiedImageError
    return open(content, "rb")


def open_image(file: BinaryIO, suffix: str = "") -> Image.Image:
    file.seek(0)
    start = file.read(12)
    if start.startswith(_JPEG_XL_STARTS):
        return _jpeg_xl(file)
    # Most raw files are TIFFs whose first picture is a thumbnail.
    if suffix in RAW.suffixes or start[8:] in (b"crx ", b"CR\2\0"):
        return _raw_preview(file)
    image = _with_pillow(file, start)
    if image.format == "TIFF":
        tags = _tags(image)
        if _DNG_VERSION in tags or (tags.get(_NEW_SUBFILE_TYPE, 0) & 1 and _SUB_IFDS in tags):
            return _raw_preview(file)
        image.seek(_pages(image)[0])
    check_size(image.size)
    return image


def _with_pillow(file: BinaryIO, start: bytes) -> Image.Image:
    if start.startswith(b"\x89PNG"):
        from PIL import PngImagePlugin

        PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, MAX_METADATA)
    try:
        image = Image.open(getattr(file, "name", file))  # a path lets Pillow import only the one decoder
        image.filename = ""  # stops it mapping the file, which garbles a sideways TIFF
    except UnidentifiedImageError:
        if start[4:8] != b"ftyp":
            raise
        import pillow_heif

        pillow_heif.register_heif_opener()
        image = Image.open(file)
    if image.format not in PILLOW_FORMATS:
        image.close()
        raise UnidentifiedImageError
    return image


def check_size(size: tuple[int, int]) -> None:
    if size[0] * size[1] > MAX_PIXELS:
        raise Image.DecompressionBombError
    if not size[0] * size[1]:
        raise ValueError("it has no pixels")


def _tags(tiff: Any) -> Any:
    return tiff.tag_v2


def _pages(tiff: Any) -> list[int]:
    """The frames that are not reduced copies of another."""
    shown, pages = tiff.tell(), []
    with suppress(Exception):  # a damaged later page does not spoil the first
        for frame in range(tiff.n_frames):
            tiff.seek(frame)
            pages += [] if _tags(tiff).get(_NEW_SUBFILE_TYPE, 0) & 1 else [frame]
    tiff.seek(shown)
    return pages or [0]


def further_pages(image: Image.Image) -> int:
    return len(_pages(image)) - 1 if image.format == "TIFF" else 0


def _jpeg_xl(file: BinaryIO) -> Image.Image:
    file.seek(0)
    pixels = require(JPEG_XL.module, JPEG_XL.extra).jpegxl_decode(file.read(), index=0)
    if pixels.dtype != "uint8":
        pixels = (pixels.clip(0, 1) * 255 if pixels.dtype.kind == "f" else pixels >> 8).astype("uint8")
    check_size(pixels.shape[:2])
    return Image.fromarray(pixels)


def _raw_preview(file: BinaryIO) -> Image.Image:
    """The camera's own large preview, or else the sensor's data developed. Either is upright."""
    rawpy = require(RAW.module, RAW.extra)
    file.seek(0)
    with rawpy.imread(file) as raw:
        sizes = raw.sizes
        check_size((sizes.width, sizes.height))
        with suppress(rawpy.LibRawError):
            preview = raw.extract_thumb()
            encoded = preview.format == rawpy.ThumbFormat.JPEG
            image = Image.open(io.BytesIO(preview.data)) if encoded else Image.fromarray(preview.data)
            if 4 * max(image.size) >= max(sizes.width, sizes.height) and max(image.size) > 640:
                upright = image.transpose(_RAW_TURNS[sizes.flip]) if sizes.flip in _RAW_TURNS else image.copy()
                upright.info.clear()
                return upright
        return Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True))


def turn_of(image: Image.Image) -> Image.Transpose | None:
    """What makes the picture upright, by EXIF alone: editors that turn the pixels often leave XMP as it was."""
    if image.format == "TIFF":  # Pillow turns it on loading, and by its XMP too, which must be undone
        heeded = 1 if ExifTags.Base.Orientation in _tags(image) else image.getexif().get(ExifTags.Base.Orientation, 1)
        return TURNS.get({6: 8, 8: 6}.get(heeded, heeded))
    return None if image.format == "HEIF" else TURNS.get(orientation_of(image))  # a HEIC arrives turned


def orientation_of(image: Image.Image) -> int:
    """The EXIF orientation of its stored pixels."""
    if image.format == "PNG":  # its metadata may follow its pixels, whose errors must not be passed over
        image.load()
    orientation = (
        _tags(image).get(ExifTags.Base.Orientation)
        if image.format == "TIFF"
        else image.info.get("original_orientation")
    )
    bare = Image.Image()
    bare.info = {key: image.info[key] for key in ("exif", "Raw profile type exif") if key in image.info}
    if bare.info and not orientation:
        with suppress(Exception):  # damaged metadata does not spoil a picture
            orientation = bare.getexif().get(ExifTags.Base.Orientation)
    return int(orientation) if orientation in TURNS else 1


def is_picture(path: str) -> bool:
    """Whether a file is named as a picture or starts as one."""
    if suffix_of(path) in SUFFIXES:
        return True
    try:
        with as_picture_error(path), binary_file(path) as file:
            _with_pillow(file, file.read(12)).close()
            return True
    except PictureError as error:
        return str(error).endswith(_TOO_LARGE)

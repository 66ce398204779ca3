"""Decoding an opened picture's samples, and bringing them to eight bits."""

import io
import sys
from collections.abc import Callable
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from facerec.arrays import Array
from facerec.geometry import to_pixels

_WHITES = 255, 1023, 4095, 16383, 65535  # of samples that may not fill their 16 bits
_PHOTOMETRIC, _END_OF_JPEG = 262, b"\xff\xd9"


def decoded(image: Image.Image, file: BinaryIO, reopen: Callable[[BinaryIO], Image.Image], mode: str) -> Image.Image:
    """`image` as "L" or "RGB". `reopen` opens a file as that image was opened."""
    wide = _wide_colour(image)
    zero_is_white = getattr(image, "tag_v2", {}).get(_PHOTOMETRIC) == 0
    try:
        image.load()
    except OSError as error:
        if image.format not in ("JPEG", "MPO") or not (whole := _with_end_marker(file, reopen)):
            raise error from None
        image = whole
    if wide and np.asarray(image)[..., :3].max() < 64:
        # Pillow keeps each sample's high byte, which is next to nothing if the samples have 14 bits or fewer.
        samples = np.asarray(image, np.float32) * 256 + np.asarray(_low_bytes(reopen(file)))
        image = Image.fromarray(_scaled(samples[..., :3], _WHITES))
    return eight_bit(image, mode, zero_is_white)


def eight_bit(image: Image.Image, mode: str, zero_is_white: bool = False) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
        pixels = _scaled(values, _WHITES if image.mode.startswith("I") else (1, *_WHITES))
        image = Image.fromarray(255 - pixels if zero_is_white else pixels)  # Pillow inverts only narrower samples
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    elif image.mode == "LAB":
        image = image.convert("RGB")
    return image if image.mode == mode else image.convert(mode)


def _scaled(values: Array, whites: tuple[int, ...]) -> Array:
    """Wide samples do not state their white, so take the first usual one that holds the values."""
    peak = float(values.max())
    return to_pixels(values * (255 / next((white for white in whites if peak <= white * 1.1), peak)))


def _raw_mode(tile: Any) -> str:
    return str(tile.args if isinstance(tile.args, str) else tile.args[0])


def _wide_colour(image: Any) -> bool:
    tiles = image.tile if image.format in ("TIFF", "PNG") and image.mode in ("RGB", "RGBA") else []
    return bool(tiles) and all(_raw_mode(tile)[-4:-1] == ";16" and len(_raw_mode(tile)) > 6 for tile in tiles)


def _low_bytes(image: Any) -> Image.Image:
    """Reading the samples in the other byte order makes the low bytes the high ones."""

    def swapped(tile: Any) -> Any:
        order = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}[_raw_mode(tile)[-1]]
        mode = _raw_mode(tile)[:-1] + order
        return tile._replace(args=mode if isinstance(tile.args, str) else (mode, *tile.args[1:]))

    image.tile = list(map(swapped, image.tile))
    low: Image.Image = image
    return low


def _with_end_marker(file: BinaryIO, reopen: Callable[[BinaryIO], Image.Image]) -> Image.Image | None:
    """The JPEG, if only its end marker is missing. Then nothing that is put before the marker changes a pixel."""
    file.seek(0)
    data = file.read().removesuffix(_END_OF_JPEG[:1])
    first, second = (reopen(io.BytesIO(data + filling + _END_OF_JPEG)) for filling in (b"", b"\x6a\x35\x9c" * 64))
    return first if first.tobytes() == second.tobytes() else None

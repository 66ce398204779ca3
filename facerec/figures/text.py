"""The font for captions and names. Pillow's own has no accents."""

import os
from functools import cache

from PIL import ImageFont


@cache
def font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(os.path.join(os.path.dirname(__file__), "font", "DejaVuSans.ttf"), size)


def drawable(text: str) -> str:
    """Text on one line, without the stand-ins for a file name's bytes that are not UTF-8."""
    return " ".join(text.encode(errors="replace").decode().split())

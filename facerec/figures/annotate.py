"""A picture with its faces boxed and named."""

import cmath
import math
from collections.abc import Sequence

from PIL import Image, ImageDraw

from facerec.api.rows import Classification, Detection
from facerec.figures.text import drawable, font
from facerec.inputs.decoding import OpenPicture

NAMED, UNKNOWN = (0, 125, 60), (200, 60, 0)
LEAST_SIDE = 320  # a smaller picture is enlarged, so that its names can be read


def annotated(picture: OpenPicture, faces: Sequence[Classification | Detection]) -> Image.Image:
    zoom = math.ceil(LEAST_SIDE / max(picture.size))
    image = picture.scaled(zoom).copy()
    draw = ImageDraw.Draw(image)
    for result in faces:
        face = result.geometry
        centre, half = complex(*image.size) / 2, complex(*image.size) / 2
        if face:
            centre, half = face.centre * zoom, complex(face.width, face.height) * zoom / 2
        turn = cmath.rect(1, math.radians(face.angle)) if face else 1
        corners = [centre + turn * corner for corner in (half, -half.conjugate(), -half, half.conjugate())]
        colour = UNKNOWN if result.status == "unknown" else NAMED
        line = max(round(max(image.size) / 400), 3)
        outline = [(corner.real, corner.imag) for corner in corners * 2]
        draw.line(outline, "white", line + 2 * max(line // 4, 1), joint="curve")
        draw.line(outline, colour, line, joint="curve")
        if isinstance(result, Classification):
            below = complex(centre.real, max(corner.imag for corner in corners))
            size = round(max(max(image.size) / 60, min(half.real / 3, max(image.size) / 25), 12))
            _caption(draw, image.size, drawable(result.label or "unknown"), below, size, colour)
        else:
            for x, y in (result.landmarks or {}).values():
                draw.circle((x * zoom, y * zoom), max(half.real / 25, 1), "yellow")
    return image


def _caption(
    draw: ImageDraw.ImageDraw, within: tuple[int, int], text: str, at: complex, size: int, colour: tuple[int, int, int]
) -> None:
    """Text on a plate that hangs from `at`, shrunk and moved as needed to stay in the picture."""
    size = max(min(size, int(size * within[0] / (font(size).getlength(text) + size))), 8)
    width, height = font(size).getlength(text) + size / 2, size * 1.35
    left, top = max(min(at.real - width / 2, within[0] - width), 0), max(min(at.imag, within[1] - height), 0)
    draw.rectangle((left, top, left + width, top + height), colour)
    draw.text((left + width / 2, top + height / 2), text, "white", font(size), anchor="mm")

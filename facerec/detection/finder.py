"""Running any detector over a picture: on a reduced copy, and at every orientation if asked."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass

from PIL import Image

from facerec.detection.base import Detector, Response, without_overlaps
from facerec.errors import FacerecError, PictureError
from facerec.geometry import Face
from facerec.inputs.decoding import OpenPicture

USUAL_PIXELS = 1_800_000  # of the copy that is searched when no smallest face is given
MAX_PIXELS = 64_000_000
LEAST_MIN_SIZE = 8


@dataclass(frozen=True)
class FaceFinder:
    detector: Detector
    min_size: float | None = None
    any_angle: bool = False
    threads: bool = False  # whether pictures are best searched side by side on threads

    def __post_init__(self) -> None:
        if self.min_size is not None and not self.min_size >= LEAST_MIN_SIZE:
            raise FacerecError(f"--min-size must be at least {LEAST_MIN_SIZE}, not {self.min_size}")

    def faces(self, picture: OpenPicture) -> list[Face]:
        """The faces from left to right, in the full-size picture's coordinates."""
        image, pixel = self._copy(picture)
        if self.any_angle:
            turns = range(0, 360, self.detector.turn)
            faces = without_overlaps([face for degrees in turns for face in self._turned(image, degrees)])
        else:
            faces = self.detector.find(image, False)
        faces = [face.moved(0, pixel) for face in faces if face.side * pixel >= 0.85 * (self.min_size or 0)]
        inside = [f for f in faces if 0 <= f.centre.real < picture.size[0] and 0 <= f.centre.imag < picture.size[1]]
        return sorted(inside, key=lambda face: face.centre.real)

    def responses(self, picture: OpenPicture) -> Iterator[Response]:
        """The upright search's responses, in the full-size picture's coordinates."""
        image, pixel = self._copy(picture)
        return (
            Response(values, origin * pixel, step * pixel) for values, origin, step in self.detector.responses(image)
        )

    def _copy(self, picture: OpenPicture) -> tuple[Image.Image, float]:
        width, height = picture.size
        scale = (
            self.detector.smallest / self.min_size
            if self.min_size
            else min(math.sqrt(USUAL_PIXELS / (width * height)), 1)
        )
        # A turned picture needs a canvas as wide as its diagonal.
        area = (width + height) ** 2 / 2 if self.any_angle else width * height
        if area * scale**2 > MAX_PIXELS:
            needed = math.ceil(self.detector.smallest * math.sqrt(area / MAX_PIXELS))
            raise PictureError(
                f"{picture.name} is too large to search for such small faces; use --min-size {needed} or more"
            )
        image = picture.scaled(scale)
        return image, max(width, height) / max(image.size)

    def _turned(self, image: Image.Image, degrees: int) -> list[Face]:
        """The faces that lean about so many degrees clockwise."""
        grey = (128,) * len(image.getbands())
        upright = image.rotate(degrees, Image.Resampling.BILINEAR, expand=True, fillcolor=grey)
        axis = cmath.rect(1, math.radians(degrees))
        shift = (complex(*image.size) - axis * complex(*upright.size)) / 2
        return [face.moved(shift, axis) for face in self.detector.find(upright, True)]

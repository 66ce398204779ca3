"""Running any detector over a picture: on a reduced copy, more finely where that may pay, and at other orientations."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from PIL import Image

from facerec.arrays import Size
from facerec.detection.base import Detector, Response, found_in_each, without_overlaps
from facerec.errors import FacerecError, PictureError
from facerec.geometry import Face
from facerec.inputs.decoding import OpenPicture

USUAL_PIXELS = 1_800_000  # of the copy that is searched whole
SMALL = 200_000  # pixels, up to which pictures are searched several at once
MAX_PIXELS = 64_000_000  # that are searched in all
LEAST_MIN_SIZE = 8
EXPECTED = 40  # the side of the faces that are looked for in a picture of any size, unless --min-size says otherwise
DECODED, FINE = 0.5, 0.625  # for those faces: JPEG decodes quickly at a half, and detectors are surer at 25 pixels
TILE, SCOUTED_TILE = 1024, 256  # in the pixels that are searched
SURE = 0.9  # a score


class _View(NamedTuple):
    """A picture, turned back by quarters so that faces which lean so many degrees clockwise are upright."""

    picture: OpenPicture
    degrees: int = 0

    @property
    def size(self) -> Size:
        return self.picture.size[::-1] if self.degrees % 180 else self.picture.size

    def scaled(self, scale: float) -> Image.Image:
        return self._turned(self.picture.scaled(scale))

    def at_least(self, scale: float) -> tuple[Image.Image, float]:
        image, reached = self.picture.at_least(scale)
        return self._turned(image), reached

    def _turned(self, image: Image.Image) -> Image.Image:
        return image.rotate(self.degrees, expand=True) if self.degrees else image


@dataclass(frozen=True)
class FaceFinder:
    detector: Detector
    min_size: float | None = None
    any_angle: bool = False
    threads: bool = False  # whether pictures are best searched side by side on threads
    scouts: bool = True  # whether it looks for small faces in large pictures, and for pictures that lie on their side

    def __post_init__(self) -> None:
        if self.min_size is not None and not self.min_size >= LEAST_MIN_SIZE:
            raise FacerecError(f"--min-size must be at least {LEAST_MIN_SIZE}, not {self.min_size}")

    def faces(self, picture: OpenPicture) -> list[Face]:
        """The faces from left to right, in the full-size picture's coordinates."""
        return self._completed(picture, *self._search(_View(picture)))

    def is_small(self, picture: OpenPicture) -> bool:
        return not self.min_size and not self.any_angle and math.prod(picture.size) <= SMALL

    def faces_in_small(self, pictures: list[OpenPicture]) -> list[list[Face]]:
        """The same faces, sooner than one picture at a time."""
        images = [picture.scaled(1) for picture in pictures]
        return list(map(self._completed, pictures, found_in_each(self.detector, images), images, strict=True))

    def _completed(self, picture: OpenPicture, faces: list[Face], copy: Image.Image) -> list[Face]:
        from facerec.detection import scouting

        best = max((face.score for face in faces), default=0)
        if self.scouts and not self.any_angle and best < SURE and (degrees := scouting.likely_turn(copy)):
            view = _View(picture, degrees)
            turned = _turned_back(self._search(view)[0], degrees, view.size, picture.size)
            if any(face.score > SURE for face in turned):
                faces = without_overlaps(turned + faces)
        inside = [f for f in faces if 0 <= f.centre.real < picture.size[0] and 0 <= f.centre.imag < picture.size[1]]
        return sorted(inside, key=lambda face: face.centre.real)

    def responses(self, picture: OpenPicture) -> Iterator[Response]:
        """The upright search's responses on the copy that is searched whole, in the full-size picture's coordinates."""
        image = picture.scaled(self._scales(picture)[0])
        pixel = max(picture.size) / max(image.size)
        return (
            Response(values, origin * pixel, step * pixel) for values, origin, step in self.detector.responses(image)
        )

    def _scales(self, picture: OpenPicture) -> tuple[float, float | None]:
        """That of the copy which is searched whole, and that of the tiles if any are needed."""
        (width, height), smallest = picture.size, self.detector.smallest
        usual = math.sqrt(USUAL_PIXELS / (width * height))
        if not self.min_size:
            lost = self.scouts and max(smallest, 20) / usual > 4 / 3 * EXPECTED
            return min(usual, 1), FINE if lost else None
        # A turned picture needs a canvas as wide as its diagonal.
        scale, area = smallest / self.min_size, (width + height) ** 2 / 2 if self.any_angle else width * height
        if area * scale**2 > MAX_PIXELS:
            needed = math.ceil(smallest * math.sqrt(area / MAX_PIXELS))
            raise PictureError(
                f"{picture.name} is too large to search for such small faces; use --min-size {needed} or more"
            )
        return (scale, None) if scale < 1.5 * usual else (usual, scale)

    def _search(self, view: _View) -> tuple[list[Face], Image.Image]:
        """The faces, and the copy that was searched whole."""
        whole, fine = self._scales(view.picture)
        decoded = view.at_least(fine if self.min_size else DECODED) if fine else None  # first, so as to decode once
        copy = view.scaled(whole)
        faces = [face.moved(0, max(view.size) / max(copy.size)) for face in self._find(copy)]
        if fine and decoded:
            from facerec.detection import scouting, tiles

            largest = 2 * max(self.detector.smallest, 20) / whole  # the copy shows any larger face well
            boxes = tiles.covering(view.size, TILE / fine)
            if not self.min_size:
                scale = scouting.SPECK / EXPECTED
                points = scouting.suspects(view.scaled(scale), 0.7 * largest * scale, decoded[0]) / scale
                boxes = tiles.about(points, SCOUTED_TILE / fine, slack=2.5 * EXPECTED)  # people stand together
            finer = [face for box in boxes for face in tiles.faces_within(box, largest, decoded, fine, self._find)]
            faces = without_overlaps(finer + faces)
        return [face for face in faces if face.side >= 0.85 * (self.min_size or 0)], copy

    def _find(self, image: Image.Image) -> list[Face]:
        if not self.any_angle:
            return self.detector.find(image, False)
        faces, grey = [], (128,) * len(image.getbands())
        for degrees in range(0, 360, self.detector.turn):
            upright = image.rotate(degrees, Image.Resampling.BILINEAR, expand=True, fillcolor=grey)
            faces += _turned_back(self.detector.find(upright, True), degrees, upright.size, image.size)
        return without_overlaps(faces)


def _turned_back(faces: list[Face], degrees: int, turned: Size, size: Size) -> list[Face]:
    """Faces that were found once a picture of `size` had been turned anticlockwise, where they are in that picture."""
    axis = cmath.rect(1, math.radians(degrees))
    return [face.moved((complex(*size) - axis * complex(*turned)) / 2, axis) for face in faces]

"""What every detector offers, and the pyramid that they search."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np
from PIL import Image

from facerec.arrays import Array
from facerec.geometry import Face, overlap_groups


class Response(NamedTuple):
    """How face-like each place looks at one scale, from 0 to 1. `values[0, 0]` is at `origin` in the picture."""

    values: Array
    origin: complex
    step: float


class Examples(NamedTuple):
    """What a model knows of how faces look."""

    faces: Array  # grey bytes (n, height, width)
    landmarks: Array  # where they usually lie in those
    aligned: bool  # whether each face was placed by its own landmarks


class Detector(Protocol):
    @property
    def smallest(self) -> float:
        """The side, in pixels, of the smallest face that `find` looks for."""

    @property
    def turn(self) -> int:
        """Degrees between the orientations that a search of every angle must try."""

    @property
    def colour(self) -> bool:
        """Whether it sees more in RGB than in grey."""

    @property
    def threshold(self) -> float:
        """The least score of a face."""

    def at(self, threshold: float) -> Detector:
        """The same, for faces of at least this score."""

    def identity(self) -> str:
        """A digest of all that decides what it finds."""

    def find(self, image: Image.Image, turned: bool) -> list[Face]:
        """Near-upright faces. `turned` says that other orientations are being searched as well."""

    def responses(self, image: Image.Image) -> Iterator[Response]: ...


def found_in_each(detector: Detector, images: list[Image.Image]) -> list[list[Face]]:
    """What `find` gives for each. A detector that is quicker at several small pictures at once has `find_in_each`."""
    together = getattr(detector, "find_in_each", None)
    return list(together(images)) if together else [detector.find(image, False) for image in images]


def pyramid(image: Image.Image, step: float, least: float) -> Iterator[tuple[Image.Image, float]]:
    """Ever smaller copies, each with its pixel's size in the picture, while the shorter side is at least `least`."""
    levels, pixel = [image], 1.0
    while min(image.size) / pixel >= least:
        yield levels[-1], pixel
        pixel *= step
        # Shrinking the level before last costs about the same and blurs less than shrinking the last.
        source, ratio = (levels[-2], step * step) if len(levels) > 1 else (image, step)
        size = max(int(source.width / ratio), 1), max(int(source.height / ratio), 1)
        box = 0, 0, min(size[0] * ratio, source.width), min(size[1] * ratio, source.height)
        levels = [levels[-1], source.resize(size, Image.Resampling.BILINEAR, box)]


def without_overlaps(faces: list[Face], reach: float = 0.5) -> list[Face]:
    """The best of each set of overlapping faces."""
    if len(faces) < 2:
        return faces
    centres, sides = np.array([face.centre for face in faces]), np.array([face.side for face in faces])
    groups = overlap_groups(centres, sides, np.array([face.score for face in faces]), reach)
    return [faces[group[0]] for group in groups]

"""What is extracted from a picture."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from facerec.arrays import Array, Size
from facerec.geometry import Face

NO_PIXELS = np.empty(0, np.uint8)


@dataclass(eq=False, slots=True)
class FaceRecord:
    geometry: Face
    whole: bool = False  # whether the picture itself was taken for the face
    pixels: Array = field(default_factory=lambda: NO_PIXELS)  # in the model's frame
    described: Array | None = None
    picture: tuple[int, float | None] = 0, None  # the index and time of the picture that it is in
    blank: bool = False  # whether it shows nothing

    def placed_only(self) -> FaceRecord:
        """Without what takes memory."""
        return FaceRecord(self.geometry, self.whole, picture=self.picture)

    @property
    def features(self) -> Array:
        """Those that the method gave; the pixel methods have the pixels."""
        return self.pixels.ravel() if self.described is None else self.described


@dataclass(eq=False, slots=True)
class PictureRecord:
    index: int
    path: str | None
    name: str
    time: float | None = None
    size: Size = (0, 0)
    faces: list[FaceRecord] = field(default_factory=list)
    error: str | None = None
    further_pages: int = 0  # which are not read

    @property
    def why_faceless(self) -> str:
        return self.error or f"{self.name} shows no face that could be found"


def faces_in(pictures: Iterable[PictureRecord]) -> list[FaceRecord]:
    return [face for picture in pictures for face in picture.faces]


def features_of(faces: Iterable[FaceRecord]) -> Array:
    return np.array([face.features for face in faces])


def pixels_of(faces: Iterable[FaceRecord]) -> Array:
    return np.stack([face.pixels for face in faces])


def blanks_of(faces: Iterable[FaceRecord]) -> Array:
    return np.array([face.blank for face in faces], bool)


def pictures_of(faces: Iterable[FaceRecord]) -> Array:
    """A number for each face's picture."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(face.picture, len(numbers)) for face in faces])

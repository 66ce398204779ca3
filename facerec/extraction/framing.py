"""From a picture to faces of one size: whole pictures, or faces that are found and aligned."""

import math
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from facerec.arrays import Array, Size
from facerec.errors import FacerecError, check_choice
from facerec.extraction.records import FaceRecord
from facerec.features.base import Frame
from facerec.geometry import UNIT_LANDMARKS, Face, Sampler, to_pixels
from facerec.inputs.decoding import OpenPicture

MODES = ("whole", "crops", "detect")
SIDES = range(4, 1025)
ALIGNED_SIZE = 72, 90
SMALL = 90_000  # pixels
FILLS = 0.62  # a face whose side is this share of the picture's makes it a crop


@dataclass(frozen=True)
class Framing:
    """`whole` never looks for faces, and `detect` always does. `crops` takes whole what is like its own crops."""

    mode: str
    size: Size
    landmarks: tuple[complex, ...]  # where a face's landmarks lie in a picture of that size
    crop_size: Size | None = None  # the usual size of the training crops
    black_border: bool = False  # what an aligned face shows past its picture's edge: black, or the edge repeated

    def __post_init__(self) -> None:
        check_choice("--faces", self.mode, MODES)
        check_size(self.size)
        if len(set(self.landmarks)) != len(UNIT_LANDMARKS) or not 1 < np.abs(np.diff(self.landmarks)).max() < 1e5:
            raise FacerecError("its landmarks are not those of a face")
        if self.crop_size is not None and min(self.crop_size) < 1:
            raise FacerecError("its crops have no size")

    @property
    def frame(self) -> Frame:
        return Frame(self.size, self.landmarks)

    def searches(self, size: Size) -> bool:
        """Size alone tells a crop only if it is too small for a group: a camera gives close-ups and crowds one size."""
        is_a_crop = size == self.crop_size and size[0] * size[1] <= SMALL
        return self.mode == "detect" or (self.mode == "crops" and not is_a_crop)

    def cut(self, picture: OpenPicture, faces: list[Face] | None) -> list[FaceRecord]:
        """`faces` are those that were found, if the picture was searched."""
        if faces is not None and (self.mode == "detect" or not self._is_like_the_crops(picture.size, faces)):
            cut = zip(faces, self.aligned(picture, faces), strict=True)
            return [FaceRecord(face, pixels=pixels) for face, pixels in cut]
        everything = Face(complex(*picture.size) / 2, *picture.size)
        return [FaceRecord(everything, whole=True, pixels=np.asarray(picture.fitted(self.size)))]

    def aligned(self, picture: OpenPicture, faces: list[Face]) -> list[Array]:
        if not faces:
            return []
        poses = np.array([self.frame.pose(np.asarray(face.landmarks)) for face in faces])
        image, scale = picture.at_least(self.size[0] / np.abs(poses[:, 1]).min())
        return list(to_pixels(Sampler(image, self.black_border).patches(poses * scale, self.size)))

    def _is_like_the_crops(self, size: Size, faces: list[Face]) -> bool:
        crop = self.crop_size or self.size
        if abs(math.log(size[0] * crop[1] / (size[1] * crop[0]))) > 0.1 or len(faces) > 1:
            return False
        if not faces:  # a face in hard light can escape the detector, but a large picture without one is no crop
            return size[0] * size[1] <= min(9 * crop[0] * crop[1], 4 * SMALL)
        offsets = fitted(np.asarray(faces[0].landmarks), size, self.size) - self.landmarks
        return bool(
            np.abs(offsets).mean() < 0.17 * self.size[0] and abs(faces[0].angle) < 20 and fill(faces[0], size) > FILLS
        )


def check_size(size: Size) -> None:
    if len(size) != 2 or not all(isinstance(side, Integral) and side in SIDES for side in size):
        raise FacerecError(f"--size must have sides from {SIDES[0]} to {SIDES[-1]}, not {'x'.join(map(str, size))}")


def usual_frame(size: Size | None) -> Frame:
    """One that shows a face from brow to chin, with little background."""
    size = size or ALIGNED_SIZE
    side = min(size[0] * 1.2, size[1] * 0.96)
    return Frame(size, tuple((complex(*size) / 2 + side * (UNIT_LANDMARKS + 0.04j)).tolist()))


def fill(face: Face, size: Size) -> float:
    return face.side / math.sqrt(size[0] * size[1])


def fitted(points: Array, size: Size, target: Size) -> Array:
    """Where points of a picture end up when `OpenPicture.fitted` brings it to `target`."""
    scale = max(target[0] / size[0], target[1] / size[1])
    return np.asarray((points - complex(*size) / 2) * scale + complex(*target) / 2)

"""From a picture to faces of one size: whole pictures, or faces that are found and aligned."""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from facerec.arrays import Array, Size
from facerec.detection.search import Search
from facerec.errors import FacerecError, PictureError, check_choice
from facerec.geometry import UNIT_LANDMARKS, Face, Sampler, fit_similarity, to_pixels
from facerec.inputs.pictures import Picture

MODES = ("whole", "crops", "detect")
SIDES = range(4, 1025)
OWN_SIZE_UP_TO, USUAL_AREA = 40_000, 10_000  # pixels
ALIGNED_SIZE = 72, 90
FILLS = 0.62  # a face whose side is this share of the picture's makes it a crop
PROBES, FEW_PROBES = 7, 4


@dataclass(frozen=True)
class Framing:
    """`whole` never looks for faces, and `detect` always does. `crops` takes whole what is like its own crops."""

    mode: str
    size: Size
    landmarks: tuple[complex, ...]  # where a face's landmarks lie in a picture of that size
    crop_size: Size | None = None  # the usual size of the training crops

    def __post_init__(self) -> None:
        check_choice("--faces", self.mode, MODES)
        check_size(self.size)
        if len(set(self.landmarks)) != len(UNIT_LANDMARKS) or not 1 < np.abs(np.diff(self.landmarks)).max() < 1e5:
            raise FacerecError("its landmarks are not those of a face")
        if self.crop_size is not None and min(self.crop_size) < 1:
            raise FacerecError("its crops have no size")

    def cut(self, picture: Picture, search: Search) -> tuple[list[Face | None], list[Array]]:
        """The picture's faces, where None is the picture as a whole, and the pixels of each."""
        if self.mode == "whole" or (self.mode == "crops" and picture.size == self.crop_size):
            return [None], [np.asarray(picture.fitted(self.size))]
        faces = search.faces(picture)
        if self.mode == "crops" and self._is_like_the_crops(picture.size, faces):
            return [None], [np.asarray(picture.fitted(self.size))]
        return [*faces], self.aligned(picture, faces)

    def aligned(self, picture: Picture, faces: list[Face]) -> list[Array]:
        if not faces:
            return []
        width, height = self.size
        layout = (np.array(self.landmarks) - complex(width, height) / 2) / width
        poses = np.array([fit_similarity(layout, np.asarray(face.landmarks)) for face in faces])
        image, scale = picture.at_least(width / np.abs(poses[:, 1]).min())
        return list(to_pixels(Sampler(image).patches(poses * scale, self.size)))

    def _is_like_the_crops(self, size: Size, faces: list[Face]) -> bool:
        crop = self.crop_size or self.size
        if abs(math.log(size[0] * crop[1] / (size[1] * crop[0]))) > 0.1 or len(faces) > 1:
            return False
        if not faces:  # a face in hard light can escape the detector, but a large picture without one is no crop
            return size[0] * size[1] <= 9 * crop[0] * crop[1]
        offsets = _fitted(np.asarray(faces[0].landmarks), size, self.size) - self.landmarks
        return bool(
            np.abs(offsets).mean() < 0.12 * self.size[0] and abs(faces[0].angle) < 20 and _fill(faces[0], size) > FILLS
        )


def check_size(size: Size) -> None:
    if len(size) != 2 or not all(isinstance(side, int) and side in SIDES for side in size):
        raise FacerecError(f"--size must have sides from {SIDES[0]} to {SIDES[-1]}, not {'x'.join(map(str, size))}")


def usual_landmarks(size: Size) -> tuple[complex, ...]:
    """A layout that shows a face from brow to chin, with little background."""
    side = min(size[0] * 1.2, size[1] * 0.96)
    return tuple((complex(*size) / 2 + side * (UNIT_LANDMARKS + 0.04j)).tolist())


class _Probe(NamedTuple):
    size: Size
    face: Face | None  # the largest


def choose_framing(paths: list[str], faces: str, size: Size | None, search: Search) -> Framing:
    """How to frame a training set. `auto` decides from a few pictures spread through it."""
    check_choice("--faces", faces, ("auto", "whole", "detect"))
    probes = [] if faces == "detect" else _probes(paths, search if faces == "auto" else None)
    found = [(each, face) for each, face in probes if face]
    crops = [(each, face) for each, face in found if _fill(face, each) >= FILLS]
    has_faces = 3 * len(found) >= len(probes)  # a stray face among objects does not count
    if not probes or (has_faces and 3 * len(crops) < 2 * len(found)):
        return Framing("detect", size or ALIGNED_SIZE, usual_landmarks(size or ALIGNED_SIZE))
    sizes = [each for each, _ in (crops if has_faces else probes)]
    size = size or _own_size(sizes)
    if not has_faces:
        return Framing("whole", size, usual_landmarks(size))
    landmarks = np.mean([_fitted(np.asarray(face.landmarks), each, size) for each, face in crops], axis=0)
    return Framing("crops", size, tuple(np.asarray(landmarks).round(2).tolist()), Counter(sizes).most_common(1)[0][0])


def _probes(paths: list[str], search: Search | None) -> list[_Probe]:
    probes: list[_Probe] = []
    step = max(len(paths) // PROBES, 1)
    for path in (path for start in range(step) for path in _evens_first(paths[(start + step // 2) % step :: step])):
        with suppress(PictureError), Picture(path, colour=bool(search and search.detector.colour)) as picture:
            faces = []
            if search:
                # Looking only for a face that fills the picture is several times quicker, and settles most crops.
                large = replace(search, min_size=max(min(picture.size) / 1.6, search.detector.smallest))
                faces = large.faces(picture) or search.faces(picture)
            probes.append(_Probe(picture.size, max(faces, key=lambda face: face.side, default=None)))
        # Crops of one size need no further proof.
        alike = all(face and _fill(face, size) >= FILLS and size == probes[0].size for size, face in probes)
        if len(probes) == (FEW_PROBES if alike else PROBES):
            break
    return probes


def _evens_first(paths: list[str]) -> list[str]:
    """So that even the first few are spread through the set."""
    return paths[::2] + paths[1::2]


def _fill(face: Face, size: Size) -> float:
    return face.side / math.sqrt(size[0] * size[1])


def _fitted(points: Array, size: Size, target: Size) -> Array:
    """Where points of a picture end up when `Picture.fitted` brings it to `target`."""
    scale = max(target[0] / size[0], target[1] / size[1])
    return (points - complex(*size) / 2) * scale + complex(*target) / 2


def _own_size(sizes: list[Size]) -> Size:
    size, times = Counter(sizes).most_common(1)[0]
    if 2 * times > len(sizes) and size[0] * size[1] <= OWN_SIZE_UP_TO and all(side in SIDES for side in size):
        return size
    shape = min(max(float(np.median([width / height for width, height in sizes])), 1 / 16), 16)
    return round(math.sqrt(USUAL_AREA * shape)), round(math.sqrt(USUAL_AREA / shape))


def subject(faces: list[Face], size: Size) -> int | None:
    """Which of several faces a photo is clearly of: a close-up in its very middle, or else much the largest."""
    offsets = [abs(face.centre - complex(*size) / 2) / face.side for face in faces]
    largest, second = sorted(range(len(faces)), key=lambda index: -faces[index].side)[:2]
    central = min(range(len(faces)), key=offsets.__getitem__)
    if offsets[central] < 0.3:
        if faces[central].side >= max(0.3 * max(size), 0.6 * faces[largest].side):
            return central
        if central != largest:
            return None
    return largest if faces[largest].side >= 1.6 * faces[second].side else None

"""Where a face is, and how to cut it out.

A point is a complex number `x + iy`, with y down and 0 at the picture's top-left corner, so the first pixel's centre
is `0.5 + 0.5i`. A *pose* is the pair `(centre, axis)`: the similarity `point -> centre + axis * point`. It takes the
unit face, a square of side 1 about 0, into a picture: `abs(axis)` is the face's side, and its phase the clockwise tilt.
"""

import cmath
import math
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from facerec.arrays import Array, Size, blocks

# Eyes, nose and mouth corners of the unit face, left to right as the picture shows them.
UNIT_LANDMARKS = np.array([-0.2 - 0.19j, 0.2 - 0.19j, 0.04j, -0.166 + 0.27j, 0.166 + 0.27j])
MIRRORED_LANDMARKS = [1, 0, 2, 4, 3]
AT_ONCE = 16_000  # values that are sampled together, and stay in the cache


class Face(NamedTuple):
    centre: complex
    width: float
    height: float
    score: float = 1.0
    angle: float = 0.0  # degrees, clockwise
    landmarks: Array | None = None  # ordered as UNIT_LANDMARKS

    @classmethod
    def from_landmarks(cls, landmarks: Array, score: float) -> Self:
        """A turned head's parts are at the edge of its face, so its box lies behind them."""
        centre, axis = face_pose(landmarks)
        nose = float(sideways((landmarks - centre) / axis))
        turn = math.copysign(min(max(abs(nose) - 0.05, 0), 0.13), nose)
        side = abs(axis) * (1 + abs(turn))
        return cls(centre - 2 * turn * axis, side, side, score, math.degrees(cmath.phase(axis)), landmarks)

    @property
    def side(self) -> float:
        return math.sqrt(self.width * self.height)

    def moved(self, shift: complex, axis: complex) -> Self:
        """This face after the similarity `point -> shift + axis * point`."""
        return self._replace(
            centre=shift + axis * self.centre,
            width=self.width * abs(axis),
            height=self.height * abs(axis),
            angle=(self.angle + math.degrees(cmath.phase(axis)) + 180) % 360 - 180,
            landmarks=None if self.landmarks is None else shift + axis * self.landmarks,
        )

    def box(self, within: Size) -> tuple[int, int, int, int]:
        """(x, y, width, height) of the upright box about the face, cut to the picture."""
        across, down = (self.height, self.width) if 45 < abs(self.angle) < 135 else (self.width, self.height)
        x, width = _clipped_span(self.centre.real, across, within[0])
        y, height = _clipped_span(self.centre.imag, down, within[1])
        return x, y, width, height


def _clipped_span(middle: float, length: float, limit: int) -> tuple[int, int]:
    start = min(max(round(middle - length / 2), 0), limit - 1)
    return start, max(min(round(middle + length / 2), limit) - start, 1)


def fit_similarity(source: Array, target: Array) -> tuple[complex, complex]:
    """The pose that takes `source` points nearest to `target` points, by least squares. It never mirrors."""
    source_mean, target_mean = complex(source.sum()) / len(source), complex(target.sum()) / len(target)
    centred = source - source_mean
    axis = complex(np.vdot(centred, target)) / float(np.vdot(centred, centred).real)
    return target_mean - axis * source_mean, axis


def face_pose(landmarks: Array) -> tuple[complex, complex]:
    """The pose of a face. A turned head's eyes draw together, so its size comes from their height above the mouth."""
    centre, axis = fit_similarity(UNIT_LANDMARKS, landmarks)
    height = abs(landmarks[3:].sum() - landmarks[:2].sum()) / abs(UNIT_LANDMARKS[3:].sum() - UNIT_LANDMARKS[:2].sum())
    return centre, axis * max(0.93 * float(height) / abs(axis), 1)


def sideways(landmarks: Array) -> Array:
    """How far the nose is to the right of the eyes and mouth, for landmarks (..., 5) on the unit face."""
    return np.asarray(landmarks[..., 2].real - landmarks[..., [0, 1, 3, 4]].real.sum(axis=-1) / 4)


def overlap_groups(centres: Array, sides: Array, scores: Array, reach: float, ratio: float = np.inf) -> list[Array]:
    """Greedy suppression: groups of indices, each led by its best score, best group first.

    A square joins a leader when their centres are within `reach` of the larger side and their sides within `ratio`.
    """
    left = np.argsort(-scores, kind="stable")
    groups = []
    while len(left):
        larger, smaller = np.maximum(sides[left], sides[left[0]]), np.minimum(sides[left], sides[left[0]])
        near = (np.abs(centres[left] - centres[left[0]]) < reach * larger) & (larger < ratio * smaller)
        near[0] = True
        groups.append(left[near])
        left = left[~near]
    return groups


def corrected(poses: Array, corrections: Array) -> Array:
    """Poses moved by (shift x, shift y, log scale, radians), each in its own frame."""
    shift, turn = np.clip(corrections, -1, 1).astype(np.float64).view(np.complex128).T
    return np.stack([poses[:, 0] + poses[:, 1] * shift, poses[:, 1] * np.exp(turn)], axis=1)


def merged(poses: Array, logits: Array) -> tuple[Array, Array]:
    """One pose for each cluster of poses, with the cluster's best logit; likeliest first."""
    groups = overlap_groups(poses[:, 0], np.abs(poses[:, 1]), logits, reach=0.25, ratio=1.45)
    votes = [np.exp((logits[group] - logits[group[0]]) / 2) for group in groups]
    means = [vote @ poses[group] / vote.sum() for group, vote in zip(groups, votes, strict=True)]
    return np.array(means, complex).reshape(-1, 2), logits[[group[0] for group in groups]]


class Sampler:
    """Cuts turned and scaled patches from one picture. Past the picture's edge, the edge repeats, or it is `black`."""

    def __init__(self, image: Image.Image, black: bool = False) -> None:
        self.size, self._octaves, self._black = image.size, [image], black
        self._planes: dict[int, Array] = {}

    def patches(self, poses: Array, size: Size) -> Array:
        """Poses (n, 2), each taking a patch of width 1 about 0 into the picture -> float32 (n, height, width[, 3])."""
        return patches_of([self] * len(poses), poses, size, self._black)

    def planes(self, number: int) -> Array:
        """(bands, height, width): the picture, halved so many times."""
        while len(self._octaves) <= number:
            self._octaves.append(self._octaves[-1].reduce(2))
        if number not in self._planes:
            pixels = np.asarray(self._octaves[number])
            self._planes[number] = pixels[None] if pixels.ndim == 2 else np.ascontiguousarray(pixels.transpose(2, 0, 1))
        return self._planes[number]


def patches_of(pictures: list[Sampler], poses: Array, size: Size, black: bool = False) -> Array:
    """A patch for each pose, from its own picture."""
    if not pictures:
        return np.empty((0, *size[::-1]), np.float32)
    # Reading from the octave whose pixels are about the patch's own avoids both aliasing and blur.
    octaves = np.maximum(np.log2(np.maximum(np.abs(poses[:, 1]), 1e-9) / size[0]) + 0.4, 0).astype(int)
    sources = list(map(Sampler.planes, pictures, octaves.tolist(), strict=True))
    values = _bilinear(sources, poses / 2.0 ** octaves[:, None], patch_grid(size), black)
    return values[:, 0] if values.shape[1] == 1 else np.ascontiguousarray(values.transpose(0, 2, 3, 1))


@cache
def patch_grid(size: Size) -> Array:
    """The centres of a patch's pixels, where the patch has width 1 about 0."""
    width, height = size
    grid = ((np.arange(width) - (width - 1) / 2) + 1j * (np.arange(height)[:, None] - (height - 1) / 2)) / width
    return np.asarray(grid, np.complex64)


def sampled(stack: Array, poses: Array, grid: Array) -> Array:
    """From each grey picture (n, height, width), the values at the grid's points under its own pose. They must be
    smooth enough for that grid."""
    return _bilinear(list(stack[:, None]), poses, grid)[:, 0]


def _bilinear(sources: list[Array], poses: Array, grid: Array, black: bool = False) -> Array:
    """Planes (bands, height, width) for each pose -> (poses, bands, rows, columns)."""
    values = np.empty((len(poses), len(sources[0]), *grid.shape), np.float32)
    for some in blocks(len(poses), AT_ONCE // values[0].size):
        heights, widths = np.array([source.shape[1:] for source in sources[some]]).T[..., None, None]
        points = poses[some, 1, None, None].astype(np.complex64) * grid
        points += (poses[some, 0, None, None] - (0.5 + 0.5j)).astype(np.complex64)
        right, bottom = np.float32(widths - 1), np.float32(heights - 1)
        x, y = np.minimum(points.real, right), np.minimum(points.imag, bottom)
        column, row = np.floor(np.maximum(x, 0, out=x)), np.floor(np.maximum(y, 0, out=y))
        x -= column
        y -= row
        index = row.astype(np.intp)
        index *= widths
        index += column.astype(np.intp)
        corners = np.empty((4, *values[some].shape), sources[0].dtype)
        for number, source in enumerate(sources[some]):
            for corner, step in enumerate((0, 1, source.shape[2], source.shape[2] + 1)):
                # A neighbour that is past the edge has weight 0, so whatever "clip" reads there is harmless.
                source.reshape(len(source), -1).take(index[number] + step, 1, corners[corner, number], "clip")
        a, b, c, d = corners.astype(np.float32, copy=False)
        a += (b - a) * x[:, None]
        c += (d - c) * x[:, None]
        values[some] = a + (c - a) * y[:, None]
        if black:
            x, y = points.real, points.imag
            values[some] *= ((x > -0.5) & (x < right + 0.5) & (y > -0.5) & (y < bottom + 0.5))[:, None]
    return values


def to_pixels(values: Array) -> Array:
    """Values from 0 to 255 as bytes, clipped."""
    pixels: Array = np.rint(np.clip(values, 0, 255)).astype(np.uint8)
    return pixels

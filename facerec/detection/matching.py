"""Detectors made from a model's own face space: the mean face as a template, and distance from face space."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from facerec.arrays import Array, Size, blocks, squared_lengths, unit_rows
from facerec.detection.base import Response, pyramid, without_overlaps
from facerec.errors import FacerecError
from facerec.features.gradients import pooled
from facerec.geometry import Face
from facerec.subspace import Subspace

WINDOW_AREA, STEP = 700, 1.1
EIGENFACES = 20  # more would span anything smooth
FLAT = 3  # grey levels of spread under which a window shows nothing


@dataclass(frozen=True, eq=False)
class MatchingDetector:
    """Windows are scaled to mean 0 and length 1. The score is 1 minus half the squared difference from the mean face,
    which is their correlation; or, with `axes`, 1 minus the squared distance from face space."""

    template: Array  # (height, width)
    axes: Array | None  # orthonormal rows that span the mean face and the first eigenfaces
    least_correlation: float
    threshold: float
    turn: int = 15
    colour: bool = False

    @classmethod
    def of(cls, space: Subspace, size: Size, faces: Array, use_eigenfaces: bool) -> Self:
        """The bars are set a little below the scores of the model's own `faces`."""
        scale = (WINDOW_AREA / (size[0] * size[1])) ** 0.5
        shape = max(round(size[1] * scale), 2), max(round(size[0] * scale), 2)

        def windows(rows: Array) -> Array:
            small = pooled(rows.reshape(-1, size[1], size[0]).astype(np.float32), *shape)
            return _normalised(small.reshape(len(small), -1))

        mean, own = windows(space.mean)[0], windows(faces[:: max(len(faces) // 1000, 1)])
        if space.mean.std() * 255 < 1:
            raise FacerecError("the model's mean face is blank, so there is nothing to look for")
        correlation = max(min(float(np.quantile(own @ mean, 0.1)), 0.75) - 0.03, 0.5)
        if not use_eigenfaces:
            return cls(mean.reshape(shape), None, correlation, correlation)
        axes = np.linalg.qr(windows(np.vstack([space.mean, space.axes[:EIGENFACES]])).T)[0].T
        threshold = min(float(np.median(squared_lengths(own @ axes.T))), 0.92) - 0.14
        return cls(mean.reshape(shape), axes, correlation - 0.1, max(threshold, 0.55))

    @property
    def smallest(self) -> float:
        return float(self.template.size**0.5)

    def find(self, image: Image.Image, turned: bool = False) -> list[Face]:
        height, width = self.template.shape
        faces = []
        for scores, origin, pixel in self.responses(image):
            rows, columns = np.nonzero(scores >= self.threshold)
            around = sliding_window_view(np.pad(scores, 1), (3, 3))[rows, columns].max(axis=(1, 2), initial=0)
            for row, column in np.stack([rows, columns], axis=1)[scores[rows, columns] >= around].tolist():
                centre = origin + complex(column, row) * pixel
                faces.append(Face(centre, width * pixel, height * pixel, float(scores[row, column])))
        return without_overlaps(faces, reach=0.75)

    def responses(self, image: Image.Image) -> Iterator[Response]:
        height, width = self.template.shape
        for level, pixel in pyramid(image.convert("L"), STEP, min(height, width)):
            if level.height >= height and level.width >= width:
                yield Response(self._scores(np.asarray(level)), complex(width, height) * pixel / 2, pixel)

    def _scores(self, grey: Array) -> Array:
        scores = correlations(grey, self.template)
        if self.axes is None:
            return np.asarray(np.maximum(scores, 0))
        # Face space also holds things that no face looks like, the mean face's negative for one.
        rows, columns = np.nonzero(scores > self.least_correlation)
        scores = np.zeros_like(scores)
        every = sliding_window_view(grey, self.template.shape)
        for block in blocks(len(rows), 4096):
            windows = every[rows[block], columns[block]].reshape(-1, self.template.size).astype(np.float32)
            scores[rows[block], columns[block]] = squared_lengths(_normalised(windows) @ self.axes.T)
        return scores


def _normalised(rows: Array) -> Array:
    return unit_rows(rows - rows.mean(axis=1, keepdims=True))


def correlations(grey: Array, template: Array) -> Array:
    """The correlation of every window with a template of mean 0 and length 1, by FFT (Lewis, 1995)."""
    height, width = template.shape
    shape = [-(-length // 32) * 32 for length in grey.shape]  # awkward lengths are slow to transform
    spectrum = np.fft.rfft2(grey - np.float32(128), shape) * np.fft.rfft2(template, shape).conj()
    products = np.fft.irfft2(spectrum, shape)[: grey.shape[0] - height + 1, : grey.shape[1] - width + 1]

    def window_sums(values: Array) -> Array:
        table = np.pad(values, ((1, 0), (1, 0))).cumsum(axis=0).cumsum(axis=1)
        return np.asarray(
            table[height:, width:] - table[:-height, width:] - table[height:, :-width] + table[:-height, :-width]
        )

    values = grey.astype(np.int64)
    energy = window_sums(values * values) - window_sums(values) ** 2 / template.size
    return np.where(energy > FLAT**2 * template.size, products / np.sqrt(np.maximum(energy, 1)), 0).astype(np.float32)

"""Detectors made from a model's own face space: the mean face as a template, and distance from face space."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from facerec.arrays import Array, blocks, digest, squared_lengths, unit_rows
from facerec.detection.base import Examples, Response, pyramid, without_overlaps
from facerec.errors import FacerecError
from facerec.filters import blurred, pooled
from facerec.geometry import Face

WINDOW_AREA, STEP = 700, 1.1
EIGENFACES = 20  # more would span anything smooth
PROMISING = 0.45
FLAT = 3  # grey levels of spread under which a window shows nothing


@dataclass(frozen=True, eq=False)
class MatchingDetector:
    """Each window loses its local brightness and is scaled to length 1. Its score is then 1 minus half the squared
    difference from the mean face, which is their correlation; or, with `axes`, 1 minus its squared distance from face
    space. Only windows whose plain correlation with the mean face, found by FFT, is promising are scored."""

    template: Array  # the mean face (height, width), with mean 0 and length 1
    axes: Array | None  # orthonormal rows that span the mean face and the first eigenfaces
    threshold: float
    turn: int = 15
    colour: bool = False

    @classmethod
    def of(cls, examples: Examples, use_eigenfaces: bool) -> Self:
        """The bar is lowered for a model whose own faces score low."""
        mean, eigenfaces, faces = examples
        size = faces.shape[2], faces.shape[1]
        if mean.std() * 255 < 1:
            raise FacerecError("the model's mean face is blank, so there is nothing to look for")
        scale = (WINDOW_AREA / (size[0] * size[1])) ** 0.5
        shape = max(round(size[1] * scale), 2), max(round(size[0] * scale), 2)

        def windows(rows: Array) -> Array:
            return pooled(rows.reshape(-1, size[1], size[0]).astype(np.float32), *shape)

        basis = windows(np.vstack([mean, eigenfaces[:EIGENFACES]]))
        axes = np.linalg.qr(_detail(basis).T)[0].T if use_eigenfaces else None
        detector = cls(_normalised(basis[:1])[0].reshape(shape), axes, 0)
        usual = float(np.median(detector._judged(windows(faces[:: max(len(faces) // 1000, 1)]))))
        # A search finds a better fit to the mean than a face's own frame gives; eigenfaces fit their own faces best.
        return replace(detector, threshold=min(max(usual * (0.7 if use_eigenfaces else 1.1), 0.5), 0.62))

    @property
    def smallest(self) -> float:
        return float(self.template.size**0.5)

    def identity(self) -> str:
        return digest(self.template, np.array(self.threshold), *([] if self.axes is None else [self.axes]))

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
        plain = correlations(grey, self.template)
        rows, columns = np.nonzero(plain > PROMISING)
        scores: Array = np.clip(plain, 0, PROMISING) / 2
        every = sliding_window_view(grey, self.template.shape)
        for block in blocks(len(rows), 512):
            at = rows[block], columns[block]
            scores[at] = np.maximum(self._judged(every[at].astype(np.float32)), PROMISING / 2)
        return scores

    def _judged(self, windows: Array) -> Array:
        if self.axes is None:
            return np.asarray(_detail(windows) @ _detail(self.template[None])[0])
        return squared_lengths(_detail(windows) @ self.axes.T)


def _detail(windows: Array) -> Array:
    """Without this, any bright blob would match the oval of a face."""
    return _normalised(windows - blurred(windows, 3))


def _normalised(windows: Array) -> Array:
    rows = windows.reshape(len(windows), -1)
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

"""The two teaching detectors: a model's mean face as a template, and distance from its face space."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image, ImageDraw

from facerec.arrays import Array, blocks, digest, squared_lengths, unit_rows
from facerec.detection import windows
from facerec.detection.base import Examples, Response
from facerec.filters import box_mean
from facerec.geometry import Face

LEARNED_FROM, EIGENFACES = 3000, 10
PROMISING = 0.3  # the plain correlation with the mean face that earns a window a score
LINES = 0.6  # the share of each row's and column's mean that is taken from a window
FLAT = 0.05  # the spread of evened values under which a window shows nothing
AVERAGE_THRESHOLD, EIGENFACES_THRESHOLD = 0.365, 0.205


class MatchingDetector(NamedTuple):
    """Each window has its light evened out, is whitened, and is scaled to length 1.

    With no `axes`, its score is 1 minus half its squared difference from the mean face, which is their correlation.
    With them, it is 1 minus the squared distance from face space and the Mahalanobis distance within it, in the
    former's units (Moghaddam and Pentland, 1997). The distance from face space alone is small for any smooth patch.
    """

    template: Array  # the mean face before whitening (height, width), with mean 0 and length 1
    whitening: Array
    mean: Array
    axes: Array  # the eigenfaces, each scaled by the root of the share of a difference along it that is excused
    faintest: float  # the length of a whitened window under which it is not scaled up any further
    threshold: float
    smallest: float = windows.FACE
    turn: int = 15
    colour: bool = False

    @classmethod
    def of(cls, examples: Examples, use_eigenfaces: bool) -> Self:
        plain = _centred(windows.without_margin(evened(windows.examples_of(examples, LEARNED_FROM))))
        template, whitening = unit_rows(plain.mean(axis=0)).reshape(windows.HEIGHT, windows.WIDTH), _whitening()
        rows = plain @ whitening
        rows, faintest = unit_rows(rows), float(np.quantile(squared_lengths(rows), 0.25)) ** 0.5
        if not use_eigenfaces:
            return cls(template, whitening, unit_rows(rows.mean(axis=0)), rows[:0], faintest, AVERAGE_THRESHOLD)
        values, vectors = np.linalg.eigh(np.cov(rows.T))
        axes = vectors[:, -EIGENFACES:] * np.sqrt(1 - values[:-EIGENFACES].mean() / values[-EIGENFACES:])
        return cls(template, whitening, rows.mean(axis=0), axes.T.astype(np.float32), faintest, EIGENFACES_THRESHOLD)

    def at(self, threshold: float) -> Self:
        return self._replace(threshold=threshold)

    def identity(self) -> str:
        return digest(self.mean, self.axes, np.array(self.threshold))

    def find(self, image: Image.Image, turned: bool = False) -> list[Face]:
        return windows.peaks(self.responses(image), self.threshold)

    def responses(self, image: Image.Image) -> Iterator[Response]:
        for grey, pixel in windows.levels(image):
            yield windows.response(self._scores(evened(grey.astype(np.float32))), pixel)

    def _scores(self, values: Array) -> Array:
        plain = correlations(values, self.template)
        (rows, columns), scores = np.nonzero(plain > PROMISING), plain.clip(0, PROMISING) * self.threshold
        every = sliding_window_view(values, self.template.shape)
        for block in blocks(len(rows), 512):
            at = rows[block], columns[block]
            white = _centred(every[at]) @ self.whitening
            white /= np.maximum(squared_lengths(white) ** 0.5, self.faintest)[:, None]
            offsets, lacking = white - self.mean, 1 - squared_lengths(white)  # a faint window is that much farther
            distances = squared_lengths(offsets) + lacking - squared_lengths(offsets @ self.axes.T)
            scores[at] = np.maximum(1 - distances / (1 if len(self.axes) else 2), 0)
        return np.asarray(scores)


def evened(grey: Array) -> Array:
    """Without the brightness and the contrast about each pixel, or any bright blob would match the oval of a face."""
    detail = grey - box_mean(box_mean(grey, 2), 2)
    return np.asarray(detail / (box_mean(np.abs(detail), 3) + 3))


def _whitening() -> Array:
    """Damps what all pictures are full of, such as long edges, which would otherwise pass for brows and mouths.

    A heap of random shapes has much the same covariance as photos do (Lee, Mumford and Huang, 2001).
    """
    heap, random = Image.new("L", (512, 512)), np.random.default_rng(0)
    draw = ImageDraw.Draw(heap)
    for number, reach in enumerate(np.sort(3 / random.uniform(0.02, 1, 3000) ** 0.8)[::-1]):
        centre, half = random.uniform(0, 512, 2), reach * np.exp(random.normal(0, 0.7) * np.array([1, -1]))
        (draw.rectangle if number % 2 else draw.ellipse)(
            [*(centre - half), *(centre + half)], int(random.integers(256))
        )
    grey = evened(np.asarray(heap.reduce(2), np.float32))
    some = sliding_window_view(grey, (windows.HEIGHT, windows.WIDTH))[::3, ::3]
    values, vectors = np.linalg.eigh(np.cov(unit_rows(_centred(some.reshape(-1, *some.shape[2:]))).T))
    # Photos have more lines that run right across a window than the heap has.
    across, down = (np.eye(length) - LINES / length for length in (windows.WIDTH, windows.HEIGHT))
    return np.asarray(np.kron(down, across) @ (vectors / np.sqrt(values + values.mean() / 2)) @ vectors.T, np.float32)


def _centred(some: Array) -> Array:
    rows = some.reshape(len(some), -1)
    return np.asarray(rows - rows.mean(axis=1, keepdims=True))


def correlations(values: Array, template: Array) -> Array:
    """The correlation of every window with a template of mean 0 and length 1, by FFT (Lewis, 1995)."""
    height, width = template.shape
    shape = [-(-length // 32) * 32 for length in values.shape]  # awkward lengths are slow to transform
    spectrum = np.fft.rfft2(values - values.mean(dtype=np.float32), shape) * np.fft.rfft2(template, shape).conj()
    products = np.fft.irfft2(spectrum, shape)[: values.shape[0] - height + 1, : values.shape[1] - width + 1]

    def window_sums(terms: Array) -> Array:
        table = np.pad(terms, ((1, 0), (1, 0))).cumsum(axis=0).cumsum(axis=1)
        return np.asarray(
            table[height:, width:] - table[:-height, width:] - table[height:, :-width] + table[:-height, :-width]
        )

    exact = values.astype(np.float64)
    energy = window_sums(exact * exact) - window_sums(exact) ** 2 / template.size
    flat = FLAT**2 * template.size
    return np.asarray(np.where(energy > flat, products / np.sqrt(np.maximum(energy, flat)), 0), np.float32)

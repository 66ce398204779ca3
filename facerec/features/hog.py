"""Histograms of gradient directions (Dalal and Triggs, 2005), with the lighting evened out.

Departures from the paper: directions are signed, cells overlap as tents, and each is normalised alone.
"""

from functools import cache

import numpy as np

from facerec.arrays import Array
from facerec.features.gradients import direction_planes, standard_size, with_mirror_image
from facerec.filters import blurred, pooled

AREA, DIRECTIONS = 5200, 16
COARSE_CELL, FINE_CELL, COARSE_WEIGHT = 12, 4.5, 0.85
SLOPE_WEIGHT = 0.6


def hog(faces: Array) -> Array:
    """Coarse cells on log intensity, which bear a turned head, beside fine cells on detail, which bear moved light."""
    grey = standard_size(faces, AREA, multiple=8)
    coarse = _cells(np.log(blurred(grey, 0.8) + 0.01), COARSE_CELL)
    return np.concatenate([COARSE_WEIGHT * coarse, _cells(_evenly_lit(grey), FINE_CELL)], axis=1)


def _evenly_lit(grey: Array) -> Array:
    """After Tan and Triggs (2010): a gamma curve, a difference of Gaussians, and a soft limit on contrast."""
    lifted = np.exp(0.2 * np.log(grey + 0.004))
    detail = blurred(lifted, 0.5) - blurred(lifted, 1.5)
    return np.asarray(np.tanh(detail / (3 * np.abs(detail).mean(axis=(1, 2), keepdims=True) + 1e-4)))


@cache
def _without_light() -> Array:
    """Removes a histogram's mean, so that flat and noisy cells both say nothing, and damps its overall slope, which
    says more about the light than about the face."""
    angles = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
    slope = 2 * np.cos(angles - angles[:, None])
    return np.asarray(np.eye(DIRECTIONS) - (1 + (1 - SLOPE_WEIGHT) * slope) / DIRECTIONS, np.float32)


def _cells(stack: Array, cell: float) -> Array:
    rows, columns = (max(round(length / cell), 1) for length in stack.shape[1:])
    histograms = pooled(direction_planes(stack, DIRECTIONS), rows, columns)
    energy = histograms.sum(axis=1, keepdims=True)
    histograms = np.sqrt(histograms / (energy + 0.3 * energy.mean(axis=(2, 3), keepdims=True) + 1e-4))
    histograms = (_without_light() @ histograms.reshape(len(stack), DIRECTIONS, -1)).reshape(histograms.shape)
    return np.asarray(with_mirror_image(histograms).reshape(len(stack), -1) / np.float32((rows * columns) ** 0.5))

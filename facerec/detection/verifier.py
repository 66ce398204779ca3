"""The built-in detectors' second look: a small convolutional network on the pixels about one candidate."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from facerec.arrays import Array
from facerec.networks.layers import Convolution, convolve, dense

PATCH = 48
CONTEXT = 1.3  # the patch's side, in faces
GRID = 12  # the side of a part's response map
TRUNK = {"trunk1": Convolution(1, 24, 5, 2), "trunk2": Convolution(24, 48, 3, 2), "trunk3": Convolution(48, 48)}
VERDICT = {"verdict1": Convolution(48, 64, 3, 2), "verdict2": Convolution(64, 128, 3, 2)}
PARTS = {"parts1": Convolution(48, 32, dilation=2)}


def standardised(patches: Array) -> Array:
    """Patches (n, PATCH, PATCH) with the brightness and contrast of their middles evened out."""
    middle = patches[:, 8:-8, 8:-8]
    mean, spread = middle.mean(axis=(1, 2), keepdims=True), middle.std(axis=(1, 2), keepdims=True)
    evened: Array = np.clip((patches - mean) / (spread + 3), -4, 4)
    return evened


def trunk(patches: Array, weights: Mapping[str, Array]) -> Array:
    """The features (n, GRID, GRID, channels) that the verdict and the parts share."""
    return convolve(standardised(patches)[..., None], TRUNK, weights)


def verdicts(features: Array, weights: Mapping[str, Array]) -> Array:
    """For each patch: the logit of a face, a correction of four values, and the logit of a mask."""
    flat = convolve(features, VERDICT, weights).reshape(len(features), 1, -1)
    hidden = np.maximum(dense(flat, "verdict3", weights), 0)
    return dense(hidden, "verdict4", weights)[:, 0]


def judged(patches: Array, weights: Mapping[str, Array]) -> Array:
    return verdicts(trunk(patches, weights), weights)


def part_responses(features: Array, weights: Mapping[str, Array]) -> Array:
    """Each part's template slid over the features: (n, GRID * GRID, 5 parts, (logit, offset x, offset y))."""
    responses = dense(convolve(features, PARTS, weights).reshape(len(features), GRID * GRID, -1), "parts2", weights)
    return responses.reshape(len(features), GRID * GRID, 5, 3)


@cache
def cell_centres() -> Array:
    """Where each cell of a response map lies on the unit face."""
    steps = ((np.arange(GRID) * (PATCH // GRID) + 0.5) / PATCH - 0.5) * CONTEXT
    centres: Array = (steps + 1j * steps[:, None]).ravel()
    return centres

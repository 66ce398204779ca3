"""The built-in detector's second look: a small convolutional network on the pixels about one candidate."""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import as_strided

from facerec.arrays import Array

PATCH = 48
CONTEXT = 1.3  # the patch's side, in faces
GRID = 12  # the side of a part's response map
# name: (inputs, outputs, kernel, stride, dilation)
TRUNK = {"trunk1": (1, 16, 5, 2, 1), "trunk2": (16, 32, 3, 2, 1), "trunk3": (32, 32, 3, 1, 1)}
VERDICT = {"verdict1": (32, 48, 3, 2, 1), "verdict2": (48, 96, 3, 2, 1)}
PARTS = {"parts1": (32, 32, 3, 1, 2)}


def standardised(patches: Array) -> Array:
    """Patches (n, PATCH, PATCH) with the brightness and contrast of their middles evened out."""
    middle = patches[:, 8:-8, 8:-8]
    mean, spread = middle.mean(axis=(1, 2), keepdims=True), middle.std(axis=(1, 2), keepdims=True)
    evened: Array = np.clip((patches - mean) / (spread + 3), -4, 4)
    return evened


def trunk(patches: Array, weights: Mapping[str, Array]) -> Array:
    """The features (n, GRID, GRID, 32) that the verdict and the parts share."""
    return _convolve(standardised(patches)[..., None], TRUNK, weights)


def verdicts(features: Array, weights: Mapping[str, Array]) -> Array:
    """(logit, correction of four values) for each patch."""
    flat = _convolve(features, VERDICT, weights).reshape(len(features), -1)
    hidden = np.maximum(flat @ weights["verdict3"] + weights["verdict3_bias"], 0)
    result: Array = hidden @ weights["verdict4"] + weights["verdict4_bias"]
    return result


def part_responses(features: Array, weights: Mapping[str, Array]) -> Array:
    """Each part's template slid over the features: (n, GRID * GRID, 5 parts, (logit, offset x, offset y))."""
    responses: Array = _convolve(features, PARTS, weights) @ weights["parts2"] + weights["parts2_bias"]
    return responses.reshape(len(features), GRID * GRID, 5, 3)


def cell_centres() -> Array:
    """Where each cell of a response map lies on the unit face."""
    steps = ((np.arange(GRID) * (PATCH // GRID) + 0.5) / PATCH - 0.5) * CONTEXT
    centres: Array = (steps + 1j * steps[:, None]).ravel()
    return centres


def _convolve(values: Array, layers: dict[str, tuple[int, int, int, int, int]], weights: Mapping[str, Array]) -> Array:
    for name, (inputs, outputs, kernel, stride, dilation) in layers.items():
        count, side, pad = len(values), values.shape[1], kernel // 2 * dilation
        padded = np.zeros((count, side + 2 * pad, side + 2 * pad, inputs), np.float32)
        padded[:, pad:-pad, pad:-pad] = values
        each, down, across, channel = padded.strides
        side = -(-side // stride)
        windows = as_strided(
            padded,
            (count, side, side, kernel, kernel, inputs),
            (each, down * stride, across * stride, down * dilation, across * dilation, channel),
        )
        values = windows.reshape(-1, kernel * kernel * inputs) @ weights[name]
        values += weights[f"{name}_bias"]
        values = np.maximum(values, 0, out=values).reshape(count, side, side, outputs)
    return values

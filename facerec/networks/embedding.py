"""The small network that describes a face. `training/embedding` makes its weights."""

import os
from collections.abc import Mapping
from functools import cache

import numpy as np

from facerec.arrays import Array
from facerec.filters import blurred
from facerec.networks.layers import Convolution, convolve, dense

SHIPPED = os.path.join(os.path.dirname(__file__), "embedding.npz")
VIEW = 48, 56  # the width and height at which it sees a face
OUTPUTS = 128
LAYERS = {
    "stem": Convolution(2, 32, kernel=5, stride=2),
    "down1": Convolution(32, 64, stride=2),
    "keep1": Convolution(64, 64),
    "down2": Convolution(64, 128, stride=2),
    "keep2": Convolution(128, 128),
    "keep3": Convolution(128, 128),
    "down3": Convolution(128, 256, stride=2),
    "keep4": Convolution(256, 256),
}


def packed(weights: Mapping[str, Array]) -> dict[str, Array]:
    """As 16-bit whole numbers of a unit for each array, which numpy converts several times as fast as half floats.

    The units follow the arrays, in their order.
    """
    units = {name: max(float(np.abs(values).max()), 1e-30) / 32767 for name, values in weights.items()}
    whole = {name: np.rint(values / units[name]).astype(np.int16) for name, values in weights.items()}
    return whole | {"units": np.array(list(units.values()), np.float32)}


def unpacked(stored: Mapping[str, Array]) -> dict[str, Array]:
    return {name: stored[name] * unit for name, unit in zip(stored, stored["units"], strict=False)}


@cache
def shipped_weights() -> dict[str, Array]:
    with np.load(SHIPPED, allow_pickle=False) as stored:
        return unpacked(stored)


@cache
def shipped_digest() -> str:
    """The SHA-256 of the weights, by which a model knows whether its embeddings are theirs."""
    with np.load(SHIPPED, allow_pickle=False) as stored:
        return str(stored["digest"])


def prepared(views: Array) -> Array:
    """Grey values from 0 to 255 (n, height, width) -> two channels: the tones, and the detail under even light."""
    middle = views[:, 8:-4, 8:-8]
    tones = (views - middle.mean(axis=(1, 2), keepdims=True)) / (middle.std(axis=(1, 2), keepdims=True) + 1)
    lifted = np.log(views + 2)
    detail = lifted - blurred(lifted, 2.0)
    detail /= blurred(np.abs(detail), 5.0) + 0.015
    return np.stack([np.clip(tones, -3, 3), np.clip(detail, -3, 3)], axis=-1)


def embed(views: Array, weights: Mapping[str, Array]) -> Array:
    """(n, OUTPUTS), from each view and its mirror image. A vector is shorter where less of the face can be made out."""
    channels = prepared(views)
    features = convolve(np.concatenate([channels, channels[:, :, ::-1]]), LAYERS, weights).reshape(2, len(views), 1, -1)
    return dense((features[0] + features[1]) / 2, "output", weights)[:, 0]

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
WHOLE = np.int16  # as which the weights are stored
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
    """The matrices as one run of whole numbers, with a unit for each column. Few arrays load much sooner than many."""
    names = [name for name in weights if not name.endswith("_bias")]
    units = [np.maximum(np.abs(weights[name]).max(axis=0), 1e-30) / np.iinfo(WHOLE).max for name in names]
    whole = [np.rint(weights[name] / unit).astype(WHOLE).ravel() for name, unit in zip(names, units, strict=True)]
    return {
        "layers": np.array([(name, *weights[name].shape) for name in names], "U16, i4, i4"),
        "matrices": np.concatenate(whole),
        "columns": np.array([np.concatenate(units), np.concatenate([weights[f"{name}_bias"] for name in names])], "f"),
    }


def unpacked(stored: Mapping[str, Array]) -> dict[str, Array]:
    weights, matrices, (units, biases) = {}, stored["matrices"].astype(np.float32), stored["columns"]
    for name, rows, columns in stored["layers"].tolist():
        weights[name], weights[f"{name}_bias"] = matrices[: rows * columns].reshape(rows, columns), biases[:columns]
        weights[name] *= units[:columns]
        matrices, units, biases = matrices[rows * columns :], units[columns:], biases[columns:]
    return weights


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

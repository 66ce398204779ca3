"""The small network that describes a face. `training/embedding` makes its weights."""

import os
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from facerec.arrays import Array
from facerec.filters import blurred
from facerec.networks.layers import Convolution, convolve, dense


class Stage(NamedTuple):
    convolutions: dict[str, Convolution]
    blocks: list[str]
    units: int


SHIPPED = os.path.join(os.path.dirname(__file__), "embedding.npz")
VIEW = 48, 56  # the width and height at which it sees a face
OUTPUTS = 128
WHOLE = np.int8  # as which the weights are stored
# Each stage is some convolutions, and then so many mixing blocks with so many gated units.
STAGES = [
    Stage(
        {
            "stem": Convolution(2, 32, kernel=5, stride=2),
            "down1": Convolution(32, 64, stride=2),
            "keep1": Convolution(64, 64),
            "down2": Convolution(64, 128, stride=2),
        },
        [f"fine{number}" for number in range(6)],
        units=192,
    ),
    Stage({"down3": Convolution(128, 256, stride=2)}, ["coarse0", "coarse1"], units=320),
]
HIDDEN = 384
WIDEST_GATE = 6  # without a bound, each block would square a strange picture's values


def packed(weights: Mapping[str, Array]) -> dict[str, Array]:
    """The matrices as one run of whole numbers, with a unit for each column. Few arrays load much sooner than many."""
    names = [name for name in weights if not name.endswith("_bias")]
    units = [np.maximum(np.abs(weights[name]).max(axis=0), 1e-30) / np.iinfo(WHOLE).max for name in names]
    whole = [np.rint(weights[name] / unit).astype(WHOLE).ravel() for name, unit in zip(names, units, strict=True)]
    biases = [weights.get(f"{name}_bias", 0 * unit) for name, unit in zip(names, units, strict=True)]
    return {
        "layers": np.array([(name, *weights[name].shape) for name in names], "U16, i4, i4"),
        "matrices": np.concatenate(whole),
        "columns": np.array([np.concatenate(units), np.concatenate(biases)], "f"),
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
    """(n, OUTPUTS). A vector is shorter where less of the face can be made out."""
    values = prepared(views)
    for stage in STAGES:
        values = convolve(values, stage.convolutions, weights)
        for block in stage.blocks:
            _mix(values.reshape(len(views), -1, values.shape[3]), block, weights)
    hidden = np.maximum(dense(values.reshape(len(views), 1, -1), "hidden", weights), 0)
    return dense(hidden, "output", weights)[:, 0]


def _mix(cells: Array, block: str, weights: Mapping[str, Array]) -> None:
    """Each cell of (n, cells, channels) takes in some of every other, and then what gated units make of its channels.

    An aligned face has its parts in fixed cells, so this does much more than a convolution of the same cost.
    """
    cells += weights[f"{block}_across"] @ cells
    gated = dense(cells, f"{block}_gate", weights)
    gated.clip(0, WIDEST_GATE, out=gated)
    gated *= dense(cells, f"{block}_value", weights)
    cells += dense(gated, f"{block}_out", weights)

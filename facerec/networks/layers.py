"""The convolutions that the shipped networks are made of, on numpy. Values are (n, rows, columns, channels).

BLAS rounds a row by its place in a matrix. So each of the n has a product of its own, and comes out alike in any batch.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from facerec.arrays import Array


class Convolution(NamedTuple):
    """Padded with zeros, and followed by ReLU. Its weights are a matrix (kernel * kernel * inputs, outputs)."""

    inputs: int
    outputs: int
    kernel: int = 3
    stride: int = 1
    dilation: int = 1


def convolve(values: Array, layers: Mapping[str, Convolution], weights: Mapping[str, Array]) -> Array:
    for name, (_, _, kernel, stride, dilation) in layers.items():
        (count, rows, columns, inputs), pad = values.shape, kernel // 2 * dilation
        padded = np.zeros((count, rows + 2 * pad, columns + 2 * pad, inputs), np.float32)
        padded[:, pad : pad + rows, pad : pad + columns] = values
        each, down, across, channel = padded.strides
        rows, columns = -(-rows // stride), -(-columns // stride)
        strides = each, down * stride, across * stride, down * dilation, across * dilation, channel
        windows = np.ndarray((count, rows, columns, kernel, kernel, inputs), np.float32, padded, 0, strides)
        values = dense(windows.reshape(count, rows * columns, -1), name, weights)
        values = np.maximum(values, 0, out=values).reshape(count, rows, columns, -1)
    return values


def dense(values: Array, name: str, weights: Mapping[str, Array]) -> Array:
    """One product for each matrix in `values`."""
    result: Array = values @ weights[name]
    result += weights[f"{name}_bias"]
    return result

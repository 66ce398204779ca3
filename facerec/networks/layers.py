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
        each, down, across, _ = padded.strides
        rows, columns = -(-rows // stride), -(-columns // stride)
        strides = each, down * stride, across * stride, down * dilation, across * dilation
        # Cells that lie side by side are copied as one item, which is twice as quick where they have few channels.
        run = kernel if dilation == 1 else 1
        windows = np.ndarray((count, rows, columns, kernel, kernel // run), f"V{run * across}", padded, 0, strides)
        values = dense(windows.copy().view(np.float32).reshape(count, rows * columns, -1), name, weights)
        values = values.clip(0, np.inf, out=values).reshape(count, rows, columns, -1)  # thrice as quick as `maximum`
    return values


def dense(values: Array, name: str, weights: Mapping[str, Array]) -> Array:
    """One product for each matrix in `values`."""
    result: Array = values @ weights[name]
    result += weights[f"{name}_bias"]
    return result

"""Smoothing, resizing and pooling. All are separable, so most are a pair of small matrices applied to a whole stack."""

from functools import cache

import numpy as np

from facerec.arrays import Array


def filtered(stack: Array, down: Array, across: Array) -> Array:
    """`down @ picture @ across.T` for each picture in (..., height, width)."""
    result: Array = down @ (stack @ across.T)
    return result


@cache
def tents(length: int, cells: int) -> Array:
    """(cells, length): each row averages about one cell's centre, sharing pixels linearly with its neighbours."""
    step = length / cells
    distances = np.abs((np.arange(length) + 0.5) - (np.arange(cells)[:, None] + 0.5) * step)
    return _rows_summing_to_one(np.maximum(1 - distances / max(step, 1), 0))


@cache
def gaussian(length: int, sigma: float) -> Array:
    return _rows_summing_to_one(np.exp(-0.5 * ((np.arange(length) - np.arange(length)[:, None]) / sigma) ** 2))


def _rows_summing_to_one(weights: Array) -> Array:
    weights = np.where(weights < 1e-6, 0, weights)  # denormal numbers would slow the products tenfold
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def pooled(stack: Array, rows: int, columns: int) -> Array:
    return filtered(stack, tents(stack.shape[-2], rows), tents(stack.shape[-1], columns))


def blurred(stack: Array, sigma: float) -> Array:
    return filtered(stack, gaussian(stack.shape[-2], sigma), gaussian(stack.shape[-1], sigma))


def shifted(values: Array, axis: int, gap: int, steps: int) -> list[Array]:
    """The values at each of so many gaps to either side along axis -1 or -2, mirrored at the ends."""
    length, reach = values.shape[axis], gap * steps
    padded = np.pad(values, [(reach, reach) if each == axis else (0, 0) for each in range(-values.ndim, 0)], "reflect")
    parts = [slice(start, start + length) for start in range(0, 2 * reach + 1, gap)]
    return [padded[..., part] if axis == -1 else padded[..., part, :] for part in parts]


def box_mean(stack: Array, radius: int, gap: int = 1) -> Array:
    """For pictures too large for the matrices above."""
    for axis in (-2, -1):
        stack = np.asarray(sum(shifted(stack, axis, gap, radius))) / np.float32(2 * radius + 1)
    return stack

"""Histograms of uniform local binary patterns (Ojala et al., 2002; for faces, Ahonen et al., 2006)."""

from functools import cache

import numpy as np

from facerec.arrays import Array
from facerec.features.gradients import standard_size

AREA, CELL, RADIUS, NEIGHBOURS, BINS = 9000, 14, 2, 8, 59


def patterns(grey: Array) -> Array:
    """Each inner pixel's byte: bit p is set where the p-th point of its circle, anticlockwise, is no darker."""
    _, height, width = grey.shape

    def shifted(down: int, across: int) -> Array:
        return grey[:, RADIUS + down : height - RADIUS + down, RADIUS + across : width - RADIUS + across]

    codes = np.zeros(shifted(0, 0).shape, np.uint8)
    for bit in range(NEIGHBOURS):
        point = RADIUS * np.exp(-2j * np.pi * bit / NEIGHBOURS)
        (row, y), (column, x) = divmod(round(float(point.imag), 5), 1), divmod(round(float(point.real), 5), 1)
        corners = ((0, 0, (1 - y) * (1 - x)), (0, 1, (1 - y) * x), (1, 0, y * (1 - x)), (1, 1, y * x))
        value = sum(share * shifted(int(row) + i, int(column) + j) for i, j, share in corners if share)
        codes |= (value >= shifted(0, 0) - 1e-6).astype(np.uint8) << bit
    return codes


@cache
def _bins() -> Array:
    """A bin for each pattern with at most two changes round the circle, and a last one for all the rest."""
    uniform = np.array([(code ^ (code >> 1 | (code & 1) << 7)).bit_count() <= 2 for code in range(256)])
    return np.where(uniform, np.cumsum(uniform) - 1, BINS - 1)


def lbp(faces: Array) -> Array:
    bins = _bins()[patterns(standard_size(faces, AREA, multiple=8))]
    count, height, width = bins.shape
    rows, columns = max(round(height / CELL), 1), max(round(width / CELL), 1)
    cells = (np.arange(height) * rows // height)[:, None] * columns + np.arange(width) * columns // width
    length = rows * columns * BINS
    counts = np.bincount((np.arange(count)[:, None, None] * length + cells * BINS + bins).ravel(), None, count * length)
    return np.asarray(np.sqrt(counts.reshape(count, length) / (height * width)), np.float32)

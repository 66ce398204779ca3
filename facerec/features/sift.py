"""Dense SIFT: Lowe's (2004) upright descriptor on a grid, with square roots (Arandjelović and Zisserman, 2012)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from facerec.arrays import Array, unit_rows
from facerec.features.gradients import direction_planes, standard_size, with_mirror_image
from facerec.filters import blurred, pooled

AREA, CELL, DIRECTIONS = 5200, 4, 8


def descriptors(grey: Array) -> Array:
    """(n, rows, columns, DIRECTIONS, 4, 4): a descriptor of 4 by 4 cells at every second cell."""
    cells = pooled(direction_planes(blurred(grey, 0.7), DIRECTIONS), grey.shape[1] // CELL, grey.shape[2] // CELL)
    windows = np.moveaxis(sliding_window_view(cells, (4, 4), axis=(2, 3))[:, :, ::2, ::2], 1, 3)
    falloff = np.exp(-((np.arange(4, dtype=np.float32) - 1.5) ** 2) / 8)
    flat = (windows * falloff * falloff[:, None]).reshape(*windows.shape[:3], -1)
    flat = unit_rows(np.minimum(unit_rows(np.where(flat > 1e-5, flat, 0)), 0.2))
    return flat.reshape(windows.shape)


def sift(faces: Array) -> Array:
    found = descriptors(standard_size(faces, AREA, multiple=2 * CELL))
    count, rows, columns = found.shape[:3]
    roots = np.sqrt(found / (found.sum(axis=(3, 4, 5), keepdims=True) + 1e-6))
    side_by_side = roots.transpose(0, 3, 1, 4, 2, 5).reshape(count, DIRECTIONS, rows * 4, columns * 4)
    return np.asarray(with_mirror_image(side_by_side).reshape(count, -1) / np.float32((rows * columns) ** 0.5))

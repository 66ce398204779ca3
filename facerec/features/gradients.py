"""Histograms of gradient directions, shared by `hog` and `sift`."""

import numpy as np

from facerec.arrays import Array
from facerec.filters import pooled


def standard_size(faces: Array, area: int, multiple: int) -> Array:
    """Grey faces (n, height, width) as floats from 0 to 1, at about `area` pixels, with sides that divide well."""
    _, height, width = faces.shape
    scale = (area / (height * width)) ** 0.5
    rows, columns = (min(max(round(length * scale / multiple), 2), 64) * multiple for length in (height, width))
    return pooled(faces.astype(np.float32), rows, columns) / 255


def direction_planes(stack: Array, directions: int) -> Array:
    """(n, directions, height, width): each gradient's length, shared between the two nearest signed directions.

    Direction 0 points right, and the rest follow clockwise. The gradient is zero across the picture's edge.
    """
    count, height, width = stack.shape
    across, down = np.zeros_like(stack), np.zeros_like(stack)
    across[:, :, 1:-1] = stack[:, :, 2:] - stack[:, :, :-2]
    down[:, 1:-1] = stack[:, 2:] - stack[:, :-2]
    length = np.sqrt(across * across + down * down)
    position = np.arctan2(down, across) * np.float32(directions / (2 * np.pi))
    lower = np.floor(position)
    upper_share = length * (position - lower)
    area = height * width
    plane_starts = np.arange(directions) * area
    pixels = np.arange(count)[:, None, None] * (directions * area) + np.arange(area).reshape(height, width)
    planes = np.zeros(count * directions * area, np.float32)
    bins = lower.astype(np.intp)  # a negative one counts from the end, as it should
    planes[plane_starts[bins] + pixels] = length - upper_share
    planes[plane_starts[bins + 1] + pixels] = upper_share
    return planes.reshape(count, directions, height, width)


def with_mirror_image(histograms: Array) -> Array:
    """The left half of (n, directions, rows, columns) plus the same of the mirrored picture.

    LDA on a gallery with mirrored copies only ever finds symmetric directions, so this gives the gain of those copies
    with half the rows and half the columns.
    """
    directions, columns = histograms.shape[1], histograms.shape[3]
    mirrored = histograms[:, (directions // 2 - np.arange(directions)) % directions, :, ::-1]
    return np.asarray((histograms + mirrored)[..., : (columns + 1) // 2])

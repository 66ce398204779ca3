"""Hard light from any side, as it would fall on a plain model of a head."""

import numpy as np
import torch
from torch.nn import functional

from facerec.arrays import Array
from facerec.filters import blurred
from training.embedding.invented import POINTS, Random
from training.embedding.teacher import SIDE

PIXEL = 2  # of the teacher's, to one of a shading's


def shadings(count: int, random: Random) -> Array:
    """(count, SIDE / PIXEL, SIDE / PIXEL): the share of a lamp's light that each place gets, cast shadows included."""
    depth = _heads(count, random)
    azimuth, elevation = np.radians(random.uniform([[-105], [-45]], [[105], [75]], (2, count)))[..., None, None]
    lamp = np.sin(azimuth) * np.cos(elevation), -np.sin(elevation), np.cos(azimuth) * np.cos(elevation)
    down, across = np.gradient(depth, PIXEL, axis=(1, 2))
    facing = (lamp[2] - across * lamp[0] - down * lamp[1]) / np.sqrt(1 + across**2 + down**2)

    surface, points = torch.from_numpy(depth)[:, None], POINTS[::PIXEL, ::PIXEL] + (0.5 + 0.5j)
    clearance = np.full(depth.shape, np.inf)
    for way in range(4, 50, 3):
        passed = ((points + way * (lamp[0] + 1j * lamp[1])) * (2 / SIDE) - (1 + 1j)).astype(np.complex64)
        below = functional.grid_sample(surface, torch.view_as_real(torch.from_numpy(passed)), align_corners=False)
        clearance = np.minimum(clearance, depth + way * lamp[2] - below[:, 0].numpy())
    return blurred((np.maximum(facing, 0) * np.clip(clearance / 2 + 1, 0, 1)).astype(np.float32), 0.6)


def _heads(count: int, random: Random) -> Array:
    """Heights above the picture: an egg with a nose, brows, eye sockets, cheeks, lips and a chin."""
    points = POINTS[::PIXEL, ::PIXEL] + (0.5 + 0.5j)
    x, y = np.abs(points.real - SIDE / 2), points.imag

    def about(value: float, spread: float = 0.15) -> Array:
        return value * np.exp(random.normal(0, spread, (count, 1, 1)))

    def bump(height: float, at_x: float, at_y: float, width: float, length: float) -> Array:
        place = ((x - at_x) / about(width)) ** 2 + ((y - about(at_y, 0.02)) / about(length)) ** 2
        return np.asarray(about(height, 0.25) * np.exp(-place / 2))

    egg = about(42) * np.sqrt(np.maximum(1 - (x / about(43, 0.06)) ** 2 - ((y - 55) / about(74, 0.06)) ** 2, 0))
    nose = bump(10, 0, 71, 5.5, 4.5) + bump(7, 0, 60, 3.8, 8)
    eyes = bump(-6, 15, 52, 8, 5.5) + bump(2.5, 18, 52, 4.5, 2.5) + bump(2.5, 14, 41, 12, 3.5)
    rest = bump(2.5, 22, 70, 8, 8) + bump(4, 0, 90, 11, 5) + bump(-1.5, 0, 99, 10, 2.5) + bump(4, 0, 108, 10, 5)
    return np.asarray(egg + nose + eyes + rest, np.float32)

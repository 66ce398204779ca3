"""Hard light from any side, as it would fall on a plain model of a head."""

import torch
from torch import Tensor

from training.embedding.teacher import SIDE
from training.embedding.tensors import blurred, normal, sampled, uniform

PIXEL = 2  # of the teacher's, to one of a shading's


def shadings(count: int) -> Tensor:
    """(count, SIDE / PIXEL, SIDE / PIXEL): the share of a lamp's light that each place gets, cast shadows included."""
    x = torch.arange(PIXEL / 2, SIDE, PIXEL)
    y = x[:, None]
    depth = _heads(count, (x - SIDE / 2).abs(), y)
    azimuth, elevation = uniform(count, -105, 105).deg2rad(), uniform(count, -45, 75).deg2rad()
    lamp = azimuth.sin() * elevation.cos(), -elevation.sin(), azimuth.cos() * elevation.cos()
    down, across = torch.gradient(depth, spacing=PIXEL, dim=(1, 2))
    facing = (lamp[2] - across * lamp[0] - down * lamp[1]) / (1 + across**2 + down**2).sqrt()

    clearance = torch.full(depth.shape, torch.inf)
    for way in range(4, 50, 3):
        below = sampled(depth, x + way * lamp[0], y + way * lamp[1], SIDE)
        clearance = clearance.minimum(depth + way * lamp[2] - below)
    return blurred(facing.relu() * (clearance / 2 + 1).clamp(0, 1), 0.6)


def _heads(count: int, x: Tensor, y: Tensor) -> Tensor:
    """Heights above the picture: an egg with a nose, brows, eye sockets, cheeks, lips and a chin."""

    def about(value: float, spread: float = 0.15) -> Tensor:
        return value * normal(count, spread).exp()

    def bump(height: float, at_x: float, at_y: float, width: float, length: float) -> Tensor:
        place = ((x - at_x) / about(width)) ** 2 + ((y - about(at_y, 0.02)) / about(length)) ** 2
        return about(height, 0.25) * torch.exp(-place / 2)

    egg = about(42) * (1 - (x / about(43, 0.06)) ** 2 - ((y - 55) / about(74, 0.06)) ** 2).relu().sqrt()
    nose = bump(10, 0, 71, 5.5, 4.5) + bump(7, 0, 60, 3.8, 8)
    eyes = bump(-6, 15, 52, 8, 5.5) + bump(2.5, 18, 52, 4.5, 2.5) + bump(2.5, 14, 41, 12, 3.5)
    rest = bump(2.5, 22, 70, 8, 8) + bump(4, 0, 90, 11, 5) + bump(-1.5, 0, 99, 10, 2.5) + bump(4, 0, 108, 10, 5)
    return egg + nose + eyes + rest

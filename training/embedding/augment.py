"""What the network sees of a face: placed a little wrongly, cropped, covered, relit, blurred and noisy."""

import numpy as np
import torch
from torch.nn import functional

from facerec.arrays import Array
from facerec.features import learned
from facerec.filters import blurred, pooled
from facerec.networks.embedding import VIEW
from training.embedding.invented import Random
from training.embedding.teacher import SIDE

(LEFT, TOP), (WIDTH, HEIGHT) = learned.CORNER, learned.FRAME.size


def plain(faces: Array) -> Array:
    return pooled(faces[:, TOP : TOP + HEIGHT, LEFT : LEFT + WIDTH].astype(np.float32), *VIEW[::-1])


def varied(faces: Array, shadings: Array, random: Random) -> Array:
    count = len(faces)

    def sometimes(chance: float, low: float, high: float, otherwise: float = 0) -> Array:
        values = np.where(random.random(count) < chance, random.uniform(low, high, count), otherwise)
        return values.astype(np.float32)[:, None, None]

    def normal(spread: float | Array) -> Array:
        return spread * random.standard_normal((count, 1, 1), np.float32)

    # Most faces are placed by their own landmarks; some, in crops, only by where faces usually are.
    slack, centre = sometimes(0.15, 1.5, 2.5, 1), complex(LEFT + WIDTH / 2, TOP + HEIGHT / 2)
    frame = np.arange(WIDTH) - (WIDTH - 1) / 2 + 1j * (np.arange(HEIGHT)[:, None] - (HEIGHT - 1) / 2)
    turn = np.exp(normal(0.025 * slack) + 1j * normal(0.025 * slack))
    points = frame.astype(np.complex64) * turn + (centre + normal(slack) + 1j * normal(slack))
    mirror = np.where(random.random((count, 1, 1)) < 0.5, np.float32(-1), np.float32(1))
    x, y = (points.real - SIDE / 2) * mirror + SIDE / 2, points.imag
    x, y = _turned(x, y, normal(sometimes(0.6, 0.2, 0.2)), normal(sometimes(0.6, 0.13, 0.13)))
    # Past the edge of a tight crop, the edge repeats.
    tight = sometimes(0.15, 0.5, 1.15)
    half = 56 - tight * (24 + normal(2))
    x = np.minimum(np.maximum(x, SIDE / 2 - half), SIDE / 2 + half)
    y = np.minimum(np.maximum(y, tight * (32 + normal(3))), SIDE - tight * (4 + normal(2)))
    grid = torch.from_numpy(np.stack([x, y], axis=-1) * np.float32(2 / SIDE) - 1)

    def seen(sources: Array, rows: Array) -> Array:
        source = torch.from_numpy(sources)[:, None].float()
        moved = functional.grid_sample(source, grid[rows], padding_mode="border", align_corners=False)
        return pooled(moved[:, 0].numpy(), *VIEW[::-1])

    views = seen(faces, np.arange(count)) / 255
    across, down = np.linspace(-1, 1, VIEW[0], dtype=np.float32), np.linspace(-1, 1, VIEW[1], dtype=np.float32)[:, None]
    covered = (abs(across - normal(0.7)) < sometimes(0.06, 0.1, 0.5, -1)) & (
        abs(down - normal(0.7)) < sometimes(1, 0.1, 0.35)
    )
    views = np.where(covered, sometimes(1, 0, 1), views)

    views *= np.exp(sometimes(0.4, 0, 1) * np.tanh(normal(1.5) * across + normal(0.7) * down) * 0.5)
    if len(lit := np.flatnonzero(random.random(count) < 0.14)):
        shade = seen(shadings[random.integers(len(shadings), size=len(lit))], lit)
        views[lit] *= (1.4 * shade + np.exp(sometimes(1, -4.2, -1)[lit])) ** sometimes(1, 0.6, 1.1)[lit]
    views = np.clip(views * np.exp(sometimes(0.3, -0.7, 0.3)), 1e-5, 1) ** np.exp(sometimes(0.6, -0.4, 0.45))
    views += sometimes(0.2, 0, 0.15) * views.mean(axis=(1, 2), keepdims=True)

    blur = random.choice([0, 0.6, 0.9, 1.3], count, p=[0.8, 0.1, 0.06, 0.04])
    for sigma in set(blur.tolist()) - {0}:
        views[blur == sigma] = blurred(views[blur == sigma], sigma)
    noise = sometimes(0.2, 0.5, 6) * np.sqrt(views.mean(axis=(1, 2), keepdims=True)) + 0.25
    return np.asarray(np.clip(views * 255 + noise * random.standard_normal(views.shape, np.float32), 0, 255))


def _turned(x: Array, y: Array, yaw: Array, pitch: Array) -> tuple[Array, Array]:
    """Where points come from once the head has turned by small angles, in radians, about its landmarks' middle."""
    across, down = (x - SIDE / 2) ** 2, (y - 66) ** 2
    depth = 7 - across / 75 - down / 260 + 11 / (1 + across / 40 + (y - 69) ** 2 / 70) ** 2
    depth = np.maximum(depth, -24)
    return x - yaw * depth, y - pitch * depth

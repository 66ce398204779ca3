"""Made-up people: parts and blends of three real faces, reshaped. The teacher labels them like any other face."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from facerec.arrays import unit_rows
from facerec.geometry import MIRRORED_LANDMARKS
from training.embedding.real import Faces
from training.embedding.teacher import SIDE
from training.embedding.tensors import blurred, drawn, normal, sampled, sometimes, uniform

CANDIDATES = 48  # from which each partner is chosen
SHARPNESS = 0.5, 1.5, 4, 8  # of the borders between one face's parts and another's
ALONE = 0.2  # the share that are one real face, only reshaped


class Inventor:
    def __init__(self, faces: Faces, shares: Tensor) -> None:
        # With every head turned the same way, partners of like pose are twice as easy to find.
        flip = faces.landmarks[:, 2].real < faces.landmarks[:, [0, 1, 3, 4]].real.mean(axis=1)
        points = np.where(flip[:, None], SIDE - faces.landmarks.conj()[:, MIRRORED_LANDMARKS], faces.landmarks)
        self._pixels = torch.as_tensor(np.where(flip[:, None, None], faces.pixels[:, :, ::-1], faces.pixels))
        self._landmarks = torch.as_tensor(np.stack([points.real, points.imag], axis=-1)).float()
        self._looks, self._shares = torch.as_tensor(unit_rows(faces.targets - faces.targets.mean(axis=0))), shares

    def invent(self, count: int) -> Tensor:
        """Grey faces (count, SIDE, SIDE), as bytes."""
        base, (x, y) = drawn(self._shares, count), _places()
        three = torch.stack([base, self._partner(base), self._partner(base)])
        alone = sometimes(count, ALONE, -20, -20)
        bias = torch.stack([normal(count, 0.8) + mean for mean in (0.2, alone, alone - 0.5)])
        landmarks = (bias.softmax(dim=0) * self._landmarks[three]).sum(dim=0)
        midline = (0.15 * landmarks[..., 0].sum(dim=1) + 0.25 * landmarks[:, 2, 0])[:, None, None]

        reshaped = _reshaped(midline)
        layers = torch.stack([self._moved(rows, landmarks, *reshaped) for rows in three])
        sharpness = torch.tensor(SHARPNESS)[torch.randint(len(SHARPNESS), (count, 1, 1))]
        logits = bias + torch.stack([sharpness * _smooth(midline, 20) for _ in three])
        # The hair and the background stay those of the first face, since two would show through each other.
        logits[0] += (torch.hypot((x - SIDE / 2) / 40, (y - 62) / 54) - 0.85).relu() * 25
        faces = _blended(layers, logits.softmax(dim=0), midline).round().clamp(0, 255).byte()
        return torch.where(normal(count) < 0, faces, faces.flip(2))

    def _partner(self, base: Tensor) -> Tensor:
        """A face of like pose. For some it is also of like looks, or everyone would tend to one age, sex and colour."""
        options = drawn(self._shares, len(base) * CANDIDATES).view(len(base), -1)
        pose = (self._landmarks[options, 2] - self._landmarks[base, None, 2]).norm(dim=-1)
        looks = (self._looks[options] * self._looks[base, None]).sum(dim=-1).clamp(max=0.3)
        scores = looks * sometimes(len(base), 0.65, 25, 25)[:, 0] - pose / 1.5
        return options.gather(1, torch.multinomial((2 * scores).softmax(dim=1), 1))[:, 0]

    def _moved(self, rows: Tensor, landmarks: Tensor, x: Tensor, y: Tensor) -> Tensor:
        """These faces with their landmarks brought to `landmarks`, at the points x, y."""
        across, down = torch.exp(-((torch.arange(2, SIDE, 4) - landmarks[..., None]) ** 2) / (2 * 14**2)).unbind(2)
        pull = down[..., None] * across[..., None, :]
        shift = torch.einsum("ijc,ijyx->icyx", self._landmarks[rows] - landmarks, pull)
        fine = functional.interpolate(shift / (pull.sum(dim=1, keepdim=True) + 0.08), SIDE, mode="bilinear")
        return sampled(self._pixels[rows], x + fine[:, 0], y + fine[:, 1], SIDE, "bicubic")


def _places() -> tuple[Tensor, Tensor]:
    return torch.arange(SIDE) + 0.5, torch.arange(SIDE)[:, None] + 0.5


def _smooth(midline: Tensor, scale: float) -> Tensor:
    """A random field of unit spread that varies over `scale` pixels, and is the same on both sides of the midline."""
    knots, (steps, _), count = torch.arange(0, SIDE + scale, scale), _places(), len(midline)

    def near(places: Tensor) -> Tensor:
        nearness = torch.exp(-(((places[:, 0, :, None] - knots) / (0.7 * scale)) ** 2).clamp(max=60) / 2)
        return functional.normalize(nearness, dim=-1)

    values = torch.randn(count, len(knots), len(knots))
    return near(steps + uniform(count, 0, scale)) @ values @ near((steps - midline).abs()).mT


def _reshaped(midline: Tensor) -> tuple[Tensor, Tensor]:
    """Where each pixel comes from: another jaw, brow, nose and so on."""
    strength, (x, y) = uniform(len(midline), 0.45, 1.15), _places()
    across, down = (strength * (1.3 * _smooth(midline, 26) + 0.8 * _smooth(midline, 11)) for _ in range(2))
    return x + across * torch.tanh((x - midline) / 9), y + down


def _blended(layers: Tensor, weights: Tensor, midline: Tensor) -> Tensor:
    """The light is mostly the first face's. Detail gets back the contrast that averaging takes away."""
    layers = layers.relu() + 12
    light = blurred(layers, 9.0)
    detail = (weights * (layers / light - 1)).sum(dim=0) / (weights**2).sum(dim=0) ** 0.25
    strength = uniform(len(midline), 0, 1)  # of other tones: darker brows, a paler chin and so on
    detail = detail * torch.exp(0.3 * strength * _smooth(midline, 14)) + 0.06 * strength * _smooth(midline, 9)
    return (0.6 * light[0] + 0.4 * (weights * light).sum(dim=0)) * (1 + detail) - 12

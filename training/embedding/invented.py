"""Made-up people: parts and blends of three real faces, reshaped. The teacher labels them like any other face."""

import numpy as np
import torch
from torch.nn import functional

from facerec.arrays import Array, unit_rows
from facerec.filters import blurred
from facerec.geometry import MIRRORED_LANDMARKS, to_pixels
from training.embedding.real import Faces
from training.embedding.teacher import SIDE

Random = np.random.Generator
_STEPS = np.arange(SIDE, dtype=np.float32) + 0.5
POINTS = (_STEPS + 1j * _STEPS[:, None]).astype(np.complex64)
CANDIDATES = 48  # from which each partner is chosen


class Inventor:
    def __init__(self, faces: Faces, shares: Array) -> None:
        # With every head turned the same way, partners of like pose are twice as easy to find.
        flip = faces.landmarks[:, 2].real < faces.landmarks[:, [0, 1, 3, 4]].real.mean(axis=1)
        mirrored = SIDE - faces.landmarks.conj()[:, MIRRORED_LANDMARKS]
        self._pixels = np.where(flip[:, None, None], faces.pixels[:, :, ::-1], faces.pixels)
        self._landmarks = np.where(flip[:, None], mirrored, faces.landmarks).astype(np.complex64)
        self._looks, self._shares = unit_rows(faces.targets - faces.targets.mean(axis=0)), shares

    def invent(self, count: int, random: Random) -> Array:
        """Grey faces (count, SIDE, SIDE)."""
        base = random.choice(len(self._shares), count, p=self._shares)
        three = np.stack([base, self._partner(base, random), self._partner(base, random)])
        bias = random.normal(0, 0.8, (3, count, 1, 1)) + np.array([0.2, 0, -0.5])[:, None, None, None]
        bias[1:, random.random(count) < 0.15] = -20  # only reshaped
        middle = np.exp(bias[..., 0]) / np.exp(bias[..., 0]).sum(axis=0)
        landmarks = (middle * self._landmarks[three]).sum(axis=0).astype(np.complex64)
        midline = (landmarks.real @ np.array([0.15, 0.15, 0.4, 0.15, 0.15], np.float32))[:, None, None]

        reshaping = _reshaping(midline, random)
        layers = np.stack([self._moved(rows, landmarks, reshaping) for rows in three])
        sharpness = random.choice([0.3, 1.5, 4], (count, 1, 1)).astype(np.float32)
        logits = bias.astype(np.float32) + np.stack([sharpness * _smooth(midline, 20, random) for _ in three])
        # The hair and the background stay those of the first face, since two would show through each other.
        outside = np.hypot((POINTS.real - SIDE / 2) / 40, (POINTS.imag - 62) / 54)
        logits[0] += np.maximum(outside - 0.85, 0) * 25
        weights = np.exp(logits - logits.max(axis=0))
        return _blended(layers, weights / weights.sum(axis=0))

    def _partner(self, base: Array, random: Random) -> Array:
        """A face of like pose. For some it is also of like looks, or everyone would tend to one age, sex and colour."""
        options = random.choice(len(self._shares), (len(base), CANDIDATES), p=self._shares)
        pose = np.abs(self._landmarks[options, 2] - self._landmarks[base, None, 2])
        looks = np.einsum("ijk,ik->ij", self._looks[options], self._looks[base]).clip(max=0.3)
        scores = looks * random.choice([0, 25], (len(base), 1), p=[0.35, 0.65]) - pose / 1.5
        return np.asarray(options[np.arange(len(base)), (scores + random.gumbel(size=scores.shape) / 2).argmax(axis=1)])

    def _moved(self, rows: Array, landmarks: Array, reshaping: Array) -> Array:
        """These faces with their landmarks brought to `landmarks`, and then reshaped."""
        coarse = POINTS[2::4, 2::4] - (0.5 + 0.5j)
        pull = np.exp(-(np.abs(coarse - landmarks[..., None, None]) ** 2) / (2 * 14**2))
        shift = np.einsum("ij,ijyx->iyx", self._landmarks[rows] - landmarks, pull) / (pull.sum(axis=1) + 0.08)
        fine = functional.interpolate(
            torch.view_as_real(torch.from_numpy(shift.astype(np.complex64))).permute(0, 3, 1, 2), SIDE, mode="bilinear"
        )
        grid = torch.view_as_real(torch.from_numpy(POINTS + reshaping)) + fine.permute(0, 2, 3, 1)
        source = torch.from_numpy(self._pixels[rows])[:, None].float()
        moved = functional.grid_sample(source, grid * (2 / SIDE) - 1, "bicubic", "border", align_corners=False)
        return np.asarray(moved[:, 0].numpy())


def _smooth(midline: Array, scale: float, random: Random) -> Array:
    """A random field of unit spread that varies over `scale` pixels, and is the same on both sides of the midline."""
    knots = np.arange(0, SIDE + scale, scale, dtype=np.float32)

    def near(places: Array) -> Array:
        return unit_rows(np.exp(-((((places[..., None] - knots) / (0.7 * scale)) ** 2).clip(max=60)) / 2))

    down = near(_STEPS + random.uniform(0, scale, (len(midline), 1)).astype(np.float32))
    values = random.standard_normal((len(midline), len(knots), len(knots)), np.float32)
    return np.asarray(down @ values @ near(np.abs(_STEPS - midline[:, 0])).transpose(0, 2, 1))


def _reshaping(midline: Array, random: Random) -> Array:
    """Where each pixel comes from, less where it is: another jaw, brow, nose and so on."""
    strength = random.uniform(0.45, 1.15, (len(midline), 1, 1)).astype(np.float32)
    across, down = (1.3 * _smooth(midline, 26, random) + 0.8 * _smooth(midline, 11, random) for _ in range(2))
    return np.asarray(strength * (across * np.tanh((POINTS.real - midline) / 9) + 1j * down), np.complex64)


def _blended(layers: Array, weights: Array) -> Array:
    """The light is mostly the first face's. Detail gets back the contrast that averaging takes away."""
    layers = np.maximum(layers, 0) + 12
    light = blurred(layers, 9.0)
    detail = (weights * (layers / light - 1)).sum(axis=0) / (weights**2).sum(axis=0) ** 0.25
    return to_pixels((0.6 * light[0] + 0.4 * (weights * light).sum(axis=0)) * (1 + detail) - 12)

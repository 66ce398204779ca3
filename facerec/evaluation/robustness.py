"""Seeded changes to test faces, to show what each method can bear."""

import cmath
import math
from collections.abc import Callable

import numpy as np
from PIL import Image

from facerec.arrays import Array
from facerec.geometry import Sampler, to_pixels

Random = np.random.Generator


def _moved(face: Array, shift: complex, turn: complex) -> Array:
    height, width = face.shape[:2]
    pose = np.array([[complex(width, height) / 2 + shift * width, width * turn]])
    return np.asarray(Sampler(Image.fromarray(face)).patches(pose, (width, height))[0])


def _any_direction(random: Random) -> complex:
    return cmath.rect(1, random.uniform(0, 2 * math.pi))


def _occluded(face: Array, random: Random) -> Array:
    height, width = (round(length * 0.2**0.5) for length in face.shape[:2])
    top, left = random.integers(face.shape[0] - height + 1), random.integers(face.shape[1] - width + 1)
    covered = face.copy()
    covered[top : top + height, left : left + width] = random.integers(256)
    return covered


def _side_lit(face: Array, random: Random) -> Array:
    grid = np.linspace(-0.5, 0.5, face.shape[1]) + 1j * np.linspace(-0.5, 0.5, face.shape[0])[:, None]
    light = 0.625 + 0.375 * np.tanh(5 * (grid * _any_direction(random)).real)
    return np.asarray(face * (light if face.ndim == 2 else light[..., None]))


# name: (what it does, how)
CHANGES: dict[str, tuple[str, Callable[[Array, Random], Array]]] = {
    "shift": ("by 6% of the width", lambda face, random: _moved(face, 0.06 * _any_direction(random), 1)),
    "scale": ("by 12%", lambda face, random: _moved(face, 0, 1.12 ** random.choice([-1, 1]))),
    "rotation": (
        "by 12 degrees",
        lambda face, random: _moved(face, 0, cmath.rect(1, math.radians(12) * random.choice([-1, 1]))),
    ),
    "occlusion": ("of a fifth of the face", _occluded),
    "lighting": ("four times as strong on one side", _side_lit),
    "noise": ("of 16 grey levels", lambda face, random: face + random.normal(0, 16, face.shape)),
}


def changed(faces: Array, name: str, seed: int) -> Array:
    random = np.random.default_rng(seed)
    return np.stack([to_pixels(CHANGES[name][1](face, random)) for face in faces])

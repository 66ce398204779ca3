"""Patches about faces, and about what is mistaken for them, from which the later stages draw their views."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from facerec.arrays import Array
from facerec.geometry import Sampler, sideways, to_pixels
from training.detector.scenes import Random, Scenes

STORED, STORED_CONTEXT = 96, 2.1  # an example's side in pixels, and in faces


class Examples(NamedTuple):
    pixels: Array  # (n, STORED, STORED)
    landmarks: Array  # (n, 5), on the unit face
    sides: Array  # in their pictures
    shares: Array
    masked: Array

    def drawn(self, count: int, random: Random) -> Array:
        bounds = np.cumsum(self.shares)
        return np.asarray(np.searchsorted(bounds[:-1], random.random(count) * bounds[-1]))

    def frontal(self) -> Examples:
        """For a stage that is too simple to learn profiles as well."""
        plain = (np.abs(sideways(self.landmarks)) < 0.11) & (self.sides > 21)
        return self._replace(shares=np.sqrt(self.shares) * np.where(plain, 1, 1e-9))


def stored(image: Image.Image, poses: Array) -> Array:
    return to_pixels(Sampler(image).patches(poses * [1, STORED_CONTEXT], (STORED, STORED)))


def of_faces(scenes: Scenes) -> Examples:
    poses = np.array([scene.poses[row] for scene, row in scenes.faces])
    landmarks = np.array([scene.landmarks[row] for scene, row in scenes.faces])
    pixels = np.concatenate([stored(scene.image, scene.poses[[row]]) for scene, row in scenes.faces])
    masked = np.array([scene.masked for scene, _ in scenes.faces])
    return Examples(pixels, (landmarks - poses[:, :1]) / poses[:, 1:], np.abs(poses[:, 1]), scenes.shares, masked)

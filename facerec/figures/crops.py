"""Faces cut from their picture, upright and in colour."""

import cmath
import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from facerec.api.rows import Result
from facerec.geometry import Sampler, to_pixels
from facerec.inputs.decoding import OpenPicture


def cropped(
    picture: OpenPicture, results: Sequence[Result], grow: float = 1.0, largest: int = 2000
) -> list[Image.Image]:
    """Each result's face, or else its whole picture, at its own resolution up to `largest` pixels a side."""
    faces = [result.geometry for result in results if result.geometry]
    if not faces:
        return [picture.scaled(min(largest / max(picture.size), 1)).copy() for _ in results]
    scales = [min(largest / (grow * max(face.width, face.height)), 1) for face in faces]
    image, decoded = picture.at_least(max(scales))
    sampler, crops = Sampler(image), []
    for face, scale in zip(faces, scales, strict=True):
        pose = np.array([[face.centre, cmath.rect(face.width * grow, math.radians(face.angle))]]) * decoded
        size = max(round(face.width * grow * scale), 1), max(round(face.height * grow * scale), 1)
        crops.append(Image.fromarray(to_pixels(sampler.patches(pose, size)[0])))
    return crops

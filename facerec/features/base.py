"""What features may depend on, besides the faces' pixels."""

from typing import NamedTuple

import numpy as np

from facerec.arrays import Array, Size
from facerec.geometry import fit_similarity
from facerec.networks.published import NetworkFile


class Frame(NamedTuple):
    size: Size
    landmarks: tuple[complex, ...]  # where a face's landmarks lie in a picture of that size

    def pose(self, landmarks: Array) -> tuple[complex, complex]:
        """Where this frame lies in a picture that has a face with these landmarks, as `Sampler` takes it."""
        return fit_similarity((np.array(self.landmarks) - complex(*self.size) / 2) / self.size[0], landmarks)


class Context(NamedTuple):
    frame: Frame
    aligned: bool = False  # whether each face was placed by its own landmarks, and not only cropped
    network: NetworkFile | None = None

"""Running a method over stacks of faces."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from facerec.arrays import Array, blocks
from facerec.features.base import Context
from facerec.features.methods import METHODS, Method
from facerec.parallel.stacks import by_blocks

BLANK = 2  # grey levels from the darkest pixel to the lightest


class Describer(NamedTuple):
    method: str
    context: Context

    @property
    def traits(self) -> Method:
        return METHODS[self.method]

    def describe(self, faces: Array) -> Array:
        """A row of features for each face of a stack."""
        traits = self.traits
        faces = faces if traits.colour else in_grey(faces)
        if traits.features is None:
            return faces.reshape(len(faces), -1)
        parts = blocks(len(faces), traits.at_once)
        return np.concatenate([traits.features(faces[part], self.context) for part in parts])

    def describe_many(self, faces: Array) -> Array:
        """The same, on all cores."""
        if self.traits.features is None:
            return self.describe(faces)
        return np.concatenate(by_blocks(lambda some: self.describe(faces[some]), len(faces), 32))

    def width(self) -> int:
        """How many features a face has."""
        blank = np.zeros((1, *self.context.frame.size[::-1], 3), np.uint8)
        return self.traits.width or int(self.describe(blank).shape[1])

    def blank(self, faces: Array) -> Array:
        """A blank picture shows no one, though it may lie nearer to every face than a stranger does."""
        return np.asarray((np.ptp(in_grey(faces), axis=(1, 2)) <= BLANK) & self.traits.for_faces)


def in_grey(faces: Array) -> Array:
    """A stack of faces, grey or RGB, as grey."""
    if faces.ndim == 3:
        return faces
    return np.asarray(Image.fromarray(faces.reshape(-1, *faces.shape[2:])).convert("L")).reshape(faces.shape[:3])

"""The recognition methods: one row each, over the same PCA, LDA and nearest neighbours."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from facerec.arrays import Array, Size, blocks
from facerec.features.color import color
from facerec.features.hog import hog
from facerec.features.lbp import lbp
from facerec.features.sface import sface
from facerec.features.sift import sift
from facerec.networks.published import SFACE, Network, NetworkFile
from facerec.parallel.blas import one_thread
from facerec.parallel.cores import usable_cores


class Method(NamedTuple):
    features: Callable[..., Array] | None  # None: the grey pixels, so that faces are compared in face space
    components: int | None  # the default for its PCA; None: the features are compared as they are
    shrinkage: float | None = None  # of its LDA; None: no LDA
    metric: str = "cosine"
    colour: bool = False
    network: Network | None = None  # its file is the features' second argument
    needs_contrast: bool = True  # whether a picture of one colour shows nothing

    def describe(self, faces: Array, network: NetworkFile | None = None) -> Array:
        """A row of features for each face of a stack."""
        if self.features is None:
            return faces.reshape(len(faces), -1)
        extra = [network] if self.network else []
        at_once = 2 if self.network else 8  # as many as stay in the cache
        return np.concatenate([self.features(faces[block], *extra) for block in blocks(len(faces), at_once)])

    def describe_many(self, faces: Array, network: NetworkFile | None = None) -> Array:
        """The same, on all cores."""
        if self.features is None or len(faces) <= 64:
            return self.describe(faces, network)
        from concurrent.futures import ThreadPoolExecutor

        with one_thread(), ThreadPoolExecutor(usable_cores()) as pool:
            return np.concatenate(
                list(pool.map(lambda some: self.describe(faces[some], network), blocks(len(faces), 32)))
            )

    def width(self, size: Size) -> int:
        """How many features a face of that size has."""
        blank = np.zeros((1, size[1], size[0], *([3] if self.colour else [])), np.uint8)
        return self.network.outputs if self.network else self.describe(blank).shape[1]


METHODS = {
    "hog": Method(hog, components=500, shrinkage=0.2),
    "eigenfaces": Method(None, components=100, metric="euclidean"),
    "fisherfaces": Method(None, components=300, shrinkage=0.1),
    "lbp": Method(lbp, components=500, shrinkage=0.2),
    "sift": Method(sift, components=500, shrinkage=0.2),
    "color": Method(color, components=100, shrinkage=0.3, colour=True, needs_contrast=False),
    "deep": Method(sface, components=None, colour=True, network=SFACE),
}
DEFAULT_METHOD = "hog"
CLASSICAL = tuple(name for name, method in METHODS.items() if not method.network)

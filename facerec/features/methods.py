"""The recognition methods: one row each, over the same PCA, LDA and nearest neighbours."""

import os
from collections.abc import Callable
from typing import NamedTuple

from facerec.arrays import Array
from facerec.detection.detectors import DEFAULT_DETECTOR
from facerec.features import learned, sface
from facerec.features.base import Context, Frame
from facerec.features.color import color
from facerec.features.hog import hog
from facerec.features.lbp import lbp
from facerec.features.sift import sift
from facerec.networks import embedding
from facerec.networks.published import SFACE, Network

_HERE = os.path.dirname(__file__)


class Method(NamedTuple):
    features: Callable[[Array, Context], Array] | None  # None: the grey pixels, which are compared in face space
    components: int | None  # the default for its PCA; None: the features are compared as they are
    shrinkage: float | None = None  # of its LDA; None: no LDA
    metric: str = "cosine"
    colour: bool = False  # whether it sees faces in RGB
    stored: bool = False  # whether a model keeps the features, and not only the grey faces that give them
    width: int | None = None  # the number of features, if the size of a face does not change it
    network: Network | None = None  # the published file that it runs, on onnxruntime
    shipped: Callable[[], str] | None = None  # gives the digest of its weights, if they ship with facerec
    frame: Frame | None = None  # the one that faces in photos are aligned to, if not the usual one
    own_frame_only: bool = False  # whether crops are aligned to it too, and no other size will do
    black_border: bool = False  # whether it must see black past a picture's edge
    detector: str = DEFAULT_DETECTOR
    at_once: int = 8  # as many faces as stay in the cache
    threads: bool = False  # whether its work releases the interpreter's lock
    for_faces: bool = True  # False: it is for objects, and a picture of one colour is not blank to it
    reference: str | None = None  # the file of what is known of strangers, if it is an embedding
    group_limit: float = 0.8  # the mean cosine distance at which `cluster` stops joining groups

    @property
    def embeds(self) -> bool:
        """Whether its features tell people apart as they are, with nothing learned from a gallery."""
        return self.reference is not None


def _of_pixels(features: Callable[[Array], Array]) -> Callable[[Array, Context], Array]:
    return lambda faces, _: features(faces)


METHODS = {
    "learned": Method(
        learned.learned,
        components=None,
        stored=True,
        width=embedding.OUTPUTS,
        shipped=embedding.shipped_digest,
        frame=learned.FRAME,
        reference=os.path.join(_HERE, "learned_reference.npz"),
        group_limit=0.65,
    ),
    "hog": Method(_of_pixels(hog), components=500, shrinkage=0.2),
    "eigenfaces": Method(None, components=100, metric="euclidean"),
    "fisherfaces": Method(None, components=300, shrinkage=0.1),
    "lbp": Method(_of_pixels(lbp), components=500, shrinkage=0.2),
    "sift": Method(_of_pixels(sift), components=500, shrinkage=0.2),
    "color": Method(_of_pixels(color), components=100, shrinkage=0.3, colour=True, stored=True, for_faces=False),
    "deep": Method(
        sface.sface,
        components=None,
        colour=True,
        stored=True,
        width=sface.WIDTH,
        network=SFACE,
        frame=sface.FRAME,
        own_frame_only=True,
        black_border=True,  # it takes the streaks of a repeated edge for a likeness between strangers
        detector="deep",
        at_once=1,  # see `networks.graph`
        threads=True,
        reference=os.path.join(_HERE, "sface_reference.npz"),
        group_limit=0.62,
    ),
}
AUTO, FOR_FACES, FOR_OTHER_PICTURES = "auto", "learned", "hog"  # the default, and what it picks
BUILT_IN = tuple(name for name, method in METHODS.items() if not method.network)

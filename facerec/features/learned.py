"""The embedding of facerec's own network."""

import numpy as np
from PIL import Image

from facerec.arrays import Array, unit_rows
from facerec.detection.template import faces_near
from facerec.features import sface
from facerec.features.base import Context, Frame
from facerec.filters import pooled
from facerec.geometry import UNIT_LANDMARKS, Sampler, fit_similarity
from facerec.networks import embedding

CORNER = 16, 14  # of its frame within SFace's
# Finer than the network sees, so that a model's faces will also serve a finer network.
FRAME = Frame((80, 96), tuple(point - complex(*CORNER) for point in sface.FRAME.landmarks))


def learned(faces: Array, context: Context) -> Array:
    """Grey faces in any frame -> unit vectors."""
    portraits = faces if context.aligned and context.frame == FRAME else _portraits(faces, context)
    views = pooled(portraits.astype(np.float32), *embedding.VIEW[::-1])
    return unit_rows(embedding.embed(views, embedding.shipped_weights()))


def _portraits(faces: Array, context: Context) -> Array:
    """The faces in FRAME. A crop is placed by its own landmarks, or else by those of crops like it."""
    images, usual = [Image.fromarray(face) for face in faces], np.array(context.frame.landmarks)
    found = [None] * len(faces) if context.aligned else faces_near(images, fit_similarity(UNIT_LANDMARKS, usual))
    poses = np.array([FRAME.pose(usual if face is None else np.asarray(face.landmarks)) for face in found])
    return np.concatenate(
        [Sampler(each).patches(pose[None], FRAME.size) for each, pose in zip(images, poses, strict=True)]
    )

"""SFace, whose embeddings the network learns to give, and the frame in which it sees a face."""

import numpy as np

from facerec.arrays import Array, blocks
from facerec.features import sface
from facerec.features.base import Context
from facerec.networks.published import SFACE, locate

SIDE = sface.FRAME.size[0]


def embeddings(faces: Array) -> Array:
    """Unit vectors for aligned faces, grey or RGB."""
    context = Context(sface.FRAME, True, locate(SFACE))
    colour = faces if faces.ndim == 4 else np.repeat(faces[..., None], 3, axis=3)
    return np.concatenate([sface.sface(colour[block], context) for block in blocks(len(faces), 2)])

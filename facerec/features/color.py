"""The joint RGB histogram (Swain and Ballard, 1991), with square roots."""

import numpy as np

from facerec.arrays import Array

LEVELS = 8


def color(faces: Array) -> Array:
    red, green, blue = np.moveaxis(faces.reshape(len(faces), -1, 3) // (256 // LEVELS), -1, 0).astype(np.intp)
    counts = np.stack([np.bincount(bins, minlength=LEVELS**3) for bins in (red * LEVELS + green) * LEVELS + blue])
    return np.asarray(np.sqrt(counts / red.shape[1]), np.float32)

"""The truncated SVD of one matrix."""

import numpy as np

from facerec.arrays import Array
from facerec.recognition.pca import EXACT_UP_TO, by_range_finder


def best_of_rank(matrix: Array, rank: int) -> Array:
    """The nearest matrix of that rank (Eckart and Young)."""
    if matrix.shape[0] < matrix.shape[1]:
        return best_of_rank(matrix.T, rank).T
    if matrix.shape[1] <= max(EXACT_UP_TO, 8 * rank):
        precise = matrix.astype(np.float64)
        axes = np.linalg.eigh(precise.T @ precise)[1][:, -rank:]
        return np.asarray(precise @ axes @ axes.T)
    # Twice the rank makes the span hold the wanted directions almost exactly.
    single = matrix.astype(np.float32, order="C")
    span = by_range_finder(single, np.zeros(matrix.shape[1], np.float32), 2 * rank + 10)
    return np.asarray(best_of_rank(single @ span.T, rank).astype(np.float32) @ span)

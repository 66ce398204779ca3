"""Linear discriminant analysis: the directions that tell people apart."""

import numpy as np

from facerec.arrays import Array
from facerec.recognition.pca import leading_eigenvectors


def lda(coordinates: Array, people: Array, shrinkage: float) -> tuple[Array, Array]:
    """Regularised LDA: a matrix that whitens the scatter within people, and orthogonal columns that span their means.

    The scatter is shrunk toward the identity, and scaled so that a direction in which no one varies keeps its length.
    `people` numbers each row's person.
    """
    width = coordinates.shape[1]
    order = np.argsort(people, kind="stable")
    _, starts, counts = np.unique(people[order], return_index=True, return_counts=True)
    spread = coordinates[order]
    means = np.add.reduceat(spread, starts) / counts[:, None].astype(np.float32)
    spread -= np.repeat(means, counts, axis=0)
    scatter = (spread.T @ spread).astype(np.float64)
    if np.trace(scatter) > 1e-9:
        scatter *= (1 - shrinkage) / shrinkage * width / np.trace(scatter)
    whitening = _triangular_inverse(np.linalg.cholesky(scatter + np.eye(width))).T.astype(np.float32)
    means = (means - means.mean(axis=0)) @ whitening
    if len(means) > width:
        values, directions = leading_eigenvectors(means.T @ means, None)
    else:
        values, mixes = leading_eigenvectors(means @ means.T, len(means) - 1)
        directions = means.T @ (mixes / np.sqrt(values))
    # The directions that divide people most, such as sex and age, are those that strangers share. Give the rest a say.
    gains = (values * len(values) / values.sum() + 0.05) ** -0.25
    return whitening, directions * gains


def _triangular_inverse(lower: Array) -> Array:
    """By halves, so that nearly all the work is matrix products; numpy's general inverse is several times slower."""
    if len(lower) <= 64:
        return np.linalg.inv(lower)
    half = len(lower) // 2
    inverse = np.zeros_like(lower)
    top = inverse[:half, :half] = _triangular_inverse(lower[:half, :half])
    bottom = inverse[half:, half:] = _triangular_inverse(lower[half:, half:])
    inverse[half:, :half] = -bottom @ lower[half:, :half] @ top
    return inverse

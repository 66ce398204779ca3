"""What follows the training: evening out how one person's photos vary, and the references for calibration."""

import numpy as np

from facerec.arrays import Array, unit_rows
from facerec.recognition.reference import MadeUpPeople
from facerec.recognition.thresholds import RATES
from training.embedding import data
from training.embedding.fitting import embedded
from training.embedding.real import Faces

SHRINKAGE = 0.7  # of the scatter within people, toward the identity
REFERENCE_FACES = 4096
NO_REAL_PERSON = 0.55  # the teacher's cosine to any real face that a reference face must stay under


def steadied(weights: dict[str, Array], real: Faces) -> dict[str, Array]:
    """The weights with the directions damped in which a person's photos differ: mostly pose and expression."""
    _, people, counts = np.unique(real.people, return_inverse=True, return_counts=True)
    repeated = real.rows(counts[people] > 1)
    vectors = unit_rows(embedded(weights, repeated.pixels))
    spread = vectors - data.person_means(vectors, repeated.people)
    values, axes = np.linalg.eigh(spread.T @ spread)
    damping = (axes / np.sqrt(values / values.mean() + SHRINKAGE) @ axes.T).astype(np.float32)
    return weights | {name: weights[name] @ damping for name in ("output", "output_bias")}


def truly_made_up(targets: Array, real: Faces) -> Array:
    """The first rows whose faces the teacher takes for no one real."""
    mean = real.targets.mean(axis=0)
    likest = (unit_rows(targets - mean) @ unit_rows(real.targets - mean).T).max(axis=1)
    return np.flatnonzero(likest < NO_REAL_PERSON)[:REFERENCE_FACES]


def reference(made_up: Array, judged: Array, people: Array) -> dict[str, Array]:
    """The arrays that `MadeUpPeople.load` reads, from unit vectors. Of the real people, only statistics are kept."""
    mean = made_up.mean(axis=0)
    unit = np.abs(made_up - mean).max() / 127
    faces = np.rint((made_up - mean) / unit).astype(np.int8)
    # No face is crowded past 1, so this first pass gives the plain crowding, less 1.
    unmeasured = MadeUpPeople(mean, faces.astype(np.float32), float(unit), 1, 0, np.empty(0))
    usual = 1 + unmeasured.crowding(judged).mean()
    crowding = unmeasured._replace(usual_crowding=usual).crowding(judged)
    likeness = (judged @ judged.T - crowding - crowding[:, None])[people != people[:, None]]
    figures = {"usual_crowding": usual, "usual_likeness": likeness.mean(), "curve": np.quantile(1 - likeness, RATES)}
    return {"mean": mean, "faces": faces, "unit": unit, **figures}

"""What follows the training: evening out how one person's photos vary, and the references for calibration."""

import numpy as np

from facerec.arrays import Array, blocks, unit_rows
from facerec.recognition.reference import MadeUpPeople
from facerec.recognition.thresholds import RATES
from training.embedding import data
from training.embedding.fitting import embedded
from training.embedding.real import Faces

SHRINKAGE = 0.7  # of the scatter within people, toward the identity
REFERENCE_FACES, OF_CLOSE_KINDS, KIND = 4096, 400, 20
RECOGNISED = 0.97  # the share of one person's pairs of photos that a tightened curve still accepts at 1%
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


def reference_rows(targets: Array, real: Faces) -> Array:
    """Made-up people who are no one real. Some are picked for being of a kind whose people are all alike, such as
    babies, since a fair sample has too few of those to show it."""
    mean = real.targets.mean(axis=0)
    people = unit_rows(real.targets - mean)[np.unique(real.people, return_index=True)[1]]
    nearest = min(KIND, len(people))
    likest = np.concatenate(
        [np.sort(unit_rows(targets[block] - mean) @ people.T)[:, -nearest:] for block in blocks(len(targets), 1024)]
    )
    # Whoever is about as like several people as like one is none of them.
    no_one = np.flatnonzero((likest[:, -1] < NO_REAL_PERSON) | (likest[:, -1] - likest[:, -4] < 0.1))
    alike = no_one[np.argsort(-likest[no_one].mean(axis=1), kind="stable")[:OF_CLOSE_KINDS]]
    return np.concatenate([alike, np.setdiff1d(no_one, alike)])[:REFERENCE_FACES]


def reference(made_up: Array, judged: Array, people: Array) -> dict[str, Array]:
    """The arrays that `MadeUpPeople.load` reads, from unit vectors. Of the real people, only statistics are kept."""
    mean = made_up.mean(axis=0)
    unit = np.abs(made_up - mean).max() / 127
    faces = np.rint((made_up - mean) / unit).astype(np.int8)
    # No face is crowded past 1, so this first pass gives the plain crowding, less 1.
    unmeasured = MadeUpPeople(mean, faces.astype(np.float32), float(unit), 1, 0, np.empty(0))
    usual = 1 + unmeasured.crowding(judged).mean()
    crowding = unmeasured._replace(usual_crowding=usual).crowding(judged)
    likeness = judged @ judged.T - crowding - crowding[:, None]
    same = (people == people[:, None]) & ~np.eye(len(people), dtype=bool)
    strangers = likeness[people != people[:, None]]
    curve = np.quantile(1 - strangers, RATES)
    # These people are mostly of one kind. What an embedding has to spare goes to the strangers of other kinds.
    curve -= max(curve[RATES.index(0.01)] - np.quantile(1 - likeness[same], RECOGNISED), 0)
    figures = {"usual_crowding": usual, "usual_likeness": strangers.mean(), "curve": curve}
    return {"mean": mean, "faces": faces, "unit": unit, **figures}

"""Which photos the network learns from, and which people are kept back to judge it."""

import zlib
from pathlib import Path

import numpy as np

from facerec.arrays import Array
from training.embedding.real import Faces, Photo

# folder: how often each of its people is drawn. LFW is mostly light-skinned men, so the other sets count for more.
SETS = {
    "lfw": 1.3,
    "training/lfw": 1.3,
    "training/frames": 1.3,
    "training/web": 1.5,
    "training/candid": 1.5,
    "training/street": 0.7,
    "training/masked": 0.4,
}
TERMS = (
    "Labeled Faces in the Wild (no licence stated); YouTube Faces (no terms stated); web faces with and without masks "
    "collected by Chandrika Deb (no terms stated for the photos); MIRFLICKR (assorted Creative Commons licences); "
    "Clothing Co-Parsing (no terms stated for the photos)"
)


def photos(data: Path) -> list[Photo]:
    """A set is a folder of photos, or of people's folders. No one in `test_people.txt` is used."""
    barred = set((data / "test_people.txt").read_text().split())
    found = [
        Photo(str(path), source, "" if path.parent == data / source else path.parent.name)
        for source in SETS
        for path in sorted((data / source).rglob("*.*"))
    ]
    return [photo for photo in found if photo.person not in barred]


def kept_back(faces: Faces) -> Array:
    """The validation set: a quarter of the people with two to four photos, and one in sixteen of those with one."""
    _, people, counts = np.unique(faces.people, return_inverse=True, return_counts=True)
    draws = np.array([zlib.crc32(person.encode()) % 16 for person in faces.people])
    return np.asarray(np.where(counts[people] == 1, draws == 0, (draws < 4) & (counts[people] <= 4)))


def shares(faces: Faces) -> Array:
    """How often to draw each face: less if it is small or its person has many, and more if its head is turned."""
    _, people, counts = np.unique(faces.people, return_inverse=True, return_counts=True)
    weights = np.array([SETS[source] for source in faces.sources]) * np.minimum(faces.sides / 70, 1) ** 1.5
    turn = np.abs(faces.landmarks[:, 2].real - faces.landmarks[:, [0, 1, 3, 4]].real.mean(axis=1))
    weights *= (1 + np.minimum(turn / 8, 1.5)) / np.sqrt(counts[people])
    return np.asarray(weights / weights.sum())


def person_means(vectors: Array, people: Array) -> Array:
    """For each row, the mean of its person's rows."""
    _, numbers, counts = np.unique(people, return_inverse=True, return_counts=True)
    sums = np.zeros((len(counts), vectors.shape[1]), vectors.dtype)
    np.add.at(sums, numbers, vectors)
    return np.asarray((sums / counts[:, None])[numbers], vectors.dtype)


def named(faces: Faces) -> Array:
    """The faces whose sets say who they are. In the others, two photos may well be one person."""
    return np.asarray(np.char.find(faces.people, "/") < 0)

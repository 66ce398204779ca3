"""What is known of strangers before a gallery is seen: a reference for each method, which ships with facerec."""

import json
import os
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np

from facerec.arrays import Array, blocks, quantiles, spread_over
from facerec.recognition import neighbors
from facerec.recognition.index import Index
from facerec.recognition.settings import Settings
from facerec.recognition.space import Decomposition
from facerec.recognition.thresholds import among_more

MEASURED = os.path.join(os.path.dirname(__file__), "measured_thresholds.json")
STEPS = 4096  # to which a unit vector is rounded
LIKEST = 10  # the reference's centres that show how crowded a face's surroundings are
PHOTO_WORTH = 0.8  # a person's n photos give a stranger n ** this chances
MOST_ALIKE = 0.6  # a gallery's people who are more alike than usual by this much are one person
MOST_MANHATTAN_EXCESS = 1.26  # just over the root of pi / 2
ONE_PERSON = 0.25  # unlabelled faces that are more alike than usual by this much are mostly of one person


class Reference(Protocol):
    @property
    def worth(self) -> float:
        """The number of people from which a gallery says as much of strangers as this does."""

    def thresholds(self, index: Index, decomposition: Decomposition) -> Array:
        """At RATES, for a usual face."""

    def pair_thresholds(self, vectors: Array) -> Array:
        """At RATES, for a pair of usual faces. These vectors give the scale."""

    def crowding(self, vectors: Array) -> Array:
        """For each face, how much nearer than usual its strangers come, as a cosine."""

    def crowding_together(self, vectors: Array) -> Array:
        """The same for unlabelled faces, which may have more in common with each other than with the reference."""

    def moved(self, distances: Array, cosines: Array) -> Array:
        """The distances between faces that are less alike by these cosines."""


def reference_for(settings: Settings) -> Reference:
    path = settings.traits.reference
    return Kinds.load(path)._replace(metric=settings.distance) if path else Measured(settings)


class Measured(NamedTuple):
    """For a method whose space is learned from each gallery: the thresholds that held on public face sets."""

    settings: Settings
    worth: float = 11

    def thresholds(self, index: Index, decomposition: Decomposition) -> Array:
        # An LDA learns nothing of how a person varies from one picture, and then lets lookalikes nearer.
        alone = np.count_nonzero(index.counts == 1) / index.headcount if index.space.whitening is not None else 0
        return among_more(self._curve(index.headcount), 1 + 1.5 * alone) * scale_of(decomposition, index)

    def pair_thresholds(self, vectors: Array) -> Array:
        return self._curve(1) * _usual_length(vectors, self.settings.distance)

    def crowding(self, vectors: Array) -> Array:
        return np.zeros(len(vectors))

    def crowding_together(self, vectors: Array) -> Array:
        return self.crowding(vectors)

    def moved(self, distances: Array, cosines: Array) -> Array:
        return distances + np.zeros_like(cosines)

    def _curve(self, people: int) -> Array:
        table = _measured()[f"{self.settings.method} {self.settings.distance}"]
        sizes, rows = [int(size) for size in table], np.array(list(table.values()))
        curve = np.array([np.interp(people, sizes, column) for column in rows.T])
        return among_more(curve, max(people / sizes[-1], 1))


@cache
def _measured() -> dict[str, dict[str, list[float]]]:
    with open(MEASURED, encoding="utf-8") as file:
        return dict(json.load(file))


def _usual_length(vectors: Array, metric: str) -> float:
    return 1.0 if metric == "cosine" else float(neighbors.between(vectors, np.zeros(1), metric).mean())


def scale_of(decomposition: Decomposition, index: Index) -> float:
    """The unit of the measured thresholds. Cosines need none; otherwise it is the usual distance to another person."""
    if index.space.metric == "cosine" or index.headcount == 1:
        return _usual_length(index.gallery, index.space.metric)
    some = spread_over(decomposition.order(), 200)
    vectors, apart = index.space.place(decomposition.projected[some]), (index.people[some], index.people)
    return float(neighbors.nearest(vectors, index.gallery, index.space.metric, 1, apart)[0].mean())


class Kinds(NamedTuple):
    """For an embedding. People of one age, sex or origin are nearer to each other than strangers are on average, so
    each face's threshold is tightened by how near it is to the centres of such kinds."""

    mean: Array  # of the centres
    centres: Array  # each the mean embedding of many lookalikes, less that mean, in whole numbers of the unit
    unit: float
    gain: float  # the weight of the likest centres
    usual_crowding: float
    usual_likeness: float  # the mean cosine of two strangers, less the crowding of both
    curve: Array  # cosine distances at RATES, for a pair of usual faces
    metric: str = "cosine"
    worth: float = 250

    @staticmethod
    @cache
    def load(path: str) -> Kinds:
        with np.load(path, allow_pickle=False) as stored:
            arrays: dict[str, Any] = {name: stored[name][()] for name in Kinds._fields if name in stored}
        return Kinds(**arrays | {"centres": arrays["centres"].astype(np.float32)})

    def thresholds(self, index: Index, decomposition: Decomposition) -> Array:
        curve = among_more(self.curve, float((index.counts**PHOTO_WORTH).sum())) - self._alikeness(index)
        return self._in_metric(curve, index.gallery.shape[1])

    def pair_thresholds(self, vectors: Array) -> Array:
        return self._in_metric(self.curve, vectors.shape[1])

    def crowding(self, vectors: Array) -> Array:
        crowding = np.empty(len(vectors))
        for block in blocks(len(vectors), 256):
            # Products of whole numbers are exact, so a face's threshold does not depend on its batch.
            likeness = np.rint((vectors[block] - self.mean) * STEPS) @ self.centres.T
            likeness.partition(-LIKEST, axis=1)
            likest = likeness[:, -LIKEST:].mean(axis=1, dtype=float) * self.unit / STEPS
            crowding[block] = (vectors[block] * self.mean).sum(axis=1, dtype=float) + self.gain * likest
        return crowding - self.usual_crowding

    def crowding_together(self, vectors: Array) -> Array:
        crowding, rows = self.crowding(vectors), _sample(vectors)
        likeness = (vectors[rows] @ vectors[rows].T - crowding[rows] - crowding[rows, None])[
            np.triu_indices(len(rows), 1)
        ]
        # Many pairs are one person, so strangers are judged by a low quantile, which is about 0.05 under their mean.
        excess = float(quantiles(likeness, 0.3)) + 0.05 - self.usual_likeness if len(likeness) else 0
        return crowding + (excess / 2 if 0 < excess < ONE_PERSON else 0)

    def moved(self, distances: Array, cosines: Array) -> Array:
        if self.metric != "cosine":
            distances = (distances / self._in_metric(np.ones(1), len(self.mean))) ** 2
        return self._in_metric(distances + cosines, len(self.mean))

    def _in_metric(self, distances: Array, width: int) -> Array:
        """From cosine distances. That is exact for Euclid's, and right on average for Manhattan's."""
        distances = np.maximum(distances, 1e-3)  # a picture always matches itself
        squared = {"euclidean": 2, "manhattan": 4 * width / np.pi}.get(self.metric)
        return distances if squared is None else np.sqrt(squared * distances)

    def _alikeness(self, index: Index) -> float:
        """A family's strangers look like the family, so what its people have in common is no evidence of who is who."""
        rows = _sample(index.gallery)
        vectors, people = index.gallery[rows], index.people[rows]
        crowding = self.crowding(vectors)
        likeness = (vectors @ vectors.T - crowding - crowding[:, None])[people != people[:, None]]
        if not len(likeness):
            return 0
        # Clipping keeps the few pairs that are one person under two labels from counting.
        middle = quantiles(likeness, 0.5)
        excess = float(np.clip(likeness, middle - 0.15, middle + 0.15).mean()) - self.usual_likeness
        return min(max(excess, 0), MOST_ALIKE) * (1 - 1 / index.headcount)


def manhattan_excess(differences: Array) -> Array:
    """Each one's Manhattan length over the usual for its Euclidean length, which is all that the reference knows."""
    usual = np.linalg.norm(differences, axis=1) * (2 * differences.shape[1] / np.pi) ** 0.5
    return np.asarray(np.divide(np.abs(differences).sum(axis=1), usual, out=np.ones_like(usual), where=usual > 0))


def _sample(vectors: Array) -> Array:
    """Some rows, whatever their order."""
    return spread_over(np.argsort(vectors[:, 0], kind="stable"), 600)

"""A gallery's vectors, and the vote of a face's nearest neighbours among them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from facerec.arrays import Array, blocks
from facerec.recognition import neighbors
from facerec.recognition.lda import lda
from facerec.recognition.settings import Settings
from facerec.recognition.space import Decomposition, Space


class Votes(NamedTuple):
    people: Array
    distances: Array  # to that person's nearest picture
    agreed: Array  # whether most of the neighbours that could have been that person were
    rows: Array  # that nearest picture's row in the gallery


@dataclass(eq=False, repr=False)
class Index:
    space: Space
    gallery: Array
    people: Array  # the number of each gallery row's person

    def vote(self, vectors: Array, k: int) -> Votes:
        distances, indices = neighbors.nearest(vectors, self.gallery, self.space.metric, k)
        if k == 1:
            return Votes(self.people[indices[:, 0]], distances[:, 0], np.ones(len(vectors), bool), indices[:, 0])
        places, votes = np.array([neighbors.vote(row) for row in self.people[indices].tolist()]).T
        winners = np.arange(len(vectors)), places
        people = self.people[indices[winners]]
        return Votes(people, distances[winners], 2 * votes > np.minimum(self.counts[people], k), indices[winners])

    def ranked(self, vectors: Array, top: int) -> list[list[tuple[int, float]]]:
        """For each vector, the `top` nearest people and their distances."""
        found = neighbors.nearest_groups(vectors, self.gallery, self.people, self.space.metric, top)
        distances = [
            neighbors.between(v, self.gallery[rows], self.space.metric) for v, rows in zip(vectors, found, strict=True)
        ]
        return [
            list(zip(self.people[r].tolist(), d.tolist(), strict=True)) for r, d in zip(found, distances, strict=True)
        ]

    @property
    def headcount(self) -> int:
        return int(np.count_nonzero(self.counts))

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.people)


def build_index(decomposition: Decomposition, people: Array, settings: Settings) -> Index:
    """The cheap part of learning, which needs the labels."""
    basis, projected, views = decomposition
    space = Space(settings.distance, basis, skipped=settings.skip_components, views=views)
    if basis and len(basis.axes) > space.skipped and settings.traits.shrinkage is not None:
        whitening, discriminants = lda(projected[:, space.skipped : -1], people, settings.traits.shrinkage)
        space = space._replace(whitening=whitening, discriminants=discriminants)
    gallery = np.concatenate([space.place(projected[block], enrolled=True) for block in blocks(len(people), 8192)])
    if basis and gallery.shape[1] > 1 and settings.metric == "mahalanobis":
        deviations = np.maximum(gallery[:, :-1].std(axis=0), 1e-6)
        space, gallery[:, :-1] = space._replace(deviations=deviations), gallery[:, :-1] / deviations
    return Index(space, gallery, people)

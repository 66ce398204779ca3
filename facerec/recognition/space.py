"""From features to the vectors that are compared: PCA, then LDA."""

from typing import NamedTuple

import numpy as np

from facerec.arrays import Array, squared_lengths, unit_rows
from facerec.recognition.pca import Subspace, as_floats, pca, shortened
from facerec.recognition.settings import Settings

# LDA keeps only what tells the known people apart, and a stranger can land anywhere in that. What it leaves out of a
# face therefore counts toward the face's distance, by this share of its square.
OUTSIDE_WEIGHT = 0.12


class Decomposition(NamedTuple):
    """The costly part of learning, which needs no labels: a PCA, and the features' projection onto it."""

    basis: Subspace | None  # None: features are compared as they are
    projected: Array

    def rows(self, chosen: Array) -> "Decomposition":
        return Decomposition(self.basis, self.projected[chosen])

    def order(self) -> Array:
        """The rows in an order that comes from what they hold, and not from the input's."""
        return np.argsort(self.projected[:, :8].sum(axis=1), kind="stable")

    def first(self, components: int) -> "Decomposition":
        return (
            Decomposition(self.basis.first(components), shortened(self.projected, components)) if self.basis else self
        )


def decompose(features: Array, people: Array, settings: Settings) -> Decomposition:
    # One person's pictures span how that person varies, which says nothing of who it is.
    if settings.traits.components is None or people.min() == people.max():
        return Decomposition(None, as_floats(features))
    return Decomposition(*principal(features, settings, settings.traits.components))


def principal(rows: Array, settings: Settings, default: int) -> tuple[Subspace, Array]:
    return pca(rows, settings.components or (None if settings.variance else default), settings.variance)


class Space(NamedTuple):
    """The space in which faces are compared."""

    metric: str
    basis: Subspace | None = None
    whitening: Array | None = None
    discriminants: Array | None = None

    def project(self, features: Array) -> Array:
        return self.basis.project(features) if self.basis else as_floats(features)

    def vectors(self, features: Array) -> Array:
        return self.place(self.project(features))

    def place(self, projected: Array, enrolled: bool = False) -> Array:
        """Vectors to compare. With a basis, the last value is how far the face lies outside the space.

        That is 0 for the gallery, so it adds to all of a face's distances alike and never changes who is nearest.
        """
        vectors = projected
        if self.basis:
            inside, outside = projected[:, :-1], projected[:, -1]
            if self.whitening is not None and self.discriminants is not None and enrolled:
                inside = inside @ (self.whitening @ self.discriminants)
            elif self.whitening is not None and self.discriminants is not None:
                white = inside @ self.whitening
                inside = white @ self.discriminants
                covered = inside**2 @ (1 / squared_lengths(self.discriminants.T))
                left_out = np.maximum(squared_lengths(white) - covered, 0) + outside**2
                outside = np.sqrt(OUTSIDE_WEIGHT * left_out)
            vectors = np.column_stack([inside, outside * (not enrolled)])
        return self._scaled(vectors)

    def _scaled(self, vectors: Array) -> Array:
        return unit_rows(vectors) if self.metric == "cosine" else vectors

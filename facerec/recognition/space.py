"""From features to the vectors that are compared: PCA, then LDA."""

from typing import NamedTuple

import numpy as np

from facerec.arrays import Array, squared_lengths, unit_rows
from facerec.errors import FacerecError
from facerec.recognition.pca import Subspace, as_floats, pca, shortened
from facerec.recognition.settings import Settings

# LDA keeps only what tells the known people apart, and a stranger can land anywhere in that. What it leaves out of a
# face therefore counts toward the face's distance, by this share of its square.
OUTSIDE_WEIGHT = 0.12


class Decomposition(NamedTuple):
    """The costly part of learning, which needs no labels: a PCA, and the features' projection onto it."""

    basis: Subspace | None  # None: features are compared as they are
    projected: Array
    views: tuple[Subspace, ...] = ()  # if there are several, `basis` is their joint space

    def rows(self, chosen: Array) -> Decomposition:
        return self._replace(projected=self.projected[chosen])

    def order(self) -> Array:
        """The rows in an order that comes from what they hold, and not from the input's."""
        return np.argsort(self.projected[:, :8].sum(axis=1), kind="stable")

    def first(self, components: int) -> Decomposition:
        return (
            Decomposition(self.basis.first(components), shortened(self.projected, components)) if self.basis else self
        )


def decompose(features: Array, people: Array, settings: Settings) -> Decomposition:
    # One person's pictures span how that person varies, which says nothing of who it is.
    if settings.traits.components is None or people.min() == people.max():
        return Decomposition(None, as_floats(features))
    default = settings.traits.components
    if settings.views == 1:
        return Decomposition(*principal(features, settings, default))
    from facerec.recognition import views

    spaces = views.find_views(features, people, settings.views, lambda rows: principal(rows, settings, default)[0])
    whole = views.joint(spaces)
    return Decomposition(whole, views.project_jointly(spaces, whole, features), spaces)


def principal(rows: Array, settings: Settings, default: int) -> tuple[Subspace, Array]:
    """It includes the components that are skipped, since they are no part of a face's residual either."""
    kept = settings.components or (None if settings.variance else default)
    space, projected = pca(rows, kept and kept + settings.skip_components, settings.variance)
    if settings.variance and 0 < len(space.axes) <= settings.skip_components:
        raise FacerecError(f"--variance keeps {len(space.axes)} components, and --skip-components drops them all")
    return space, projected


class Space(NamedTuple):
    """The space in which faces are compared."""

    metric: str
    basis: Subspace | None = None
    whitening: Array | None = None
    discriminants: Array | None = None
    skipped: int = 0  # leading components
    deviations: Array | None = None  # by which the coordinates are divided
    views: tuple[Subspace, ...] = ()

    def project(self, features: Array) -> Array:
        if self.basis and self.views:
            from facerec.recognition.views import project_jointly

            return project_jointly(self.views, self.basis, features)
        return self.basis.project(features) if self.basis else as_floats(features)

    def vectors(self, features: Array) -> Array:
        return self.place(self.project(features))

    def place(self, projected: Array, enrolled: bool = False) -> Array:
        """Vectors to compare. With a basis, the last value is how far the face lies outside the space.

        That is 0 for the gallery, so it adds to all of a face's distances alike and never changes who is nearest.
        """
        vectors = projected
        if self.basis:
            inside, outside = projected[:, self.skipped : -1], projected[:, -1]
            if self.whitening is not None and self.discriminants is not None and enrolled:
                inside = inside @ (self.whitening @ self.discriminants)
            elif self.whitening is not None and self.discriminants is not None:
                white = inside @ self.whitening
                inside = white @ self.discriminants
                covered = inside**2 @ (1 / squared_lengths(self.discriminants.T))
                left_out = np.maximum(squared_lengths(white) - covered, 0) + outside**2
                outside = np.sqrt(OUTSIDE_WEIGHT * left_out)
            if self.deviations is not None:
                inside, outside = inside / self.deviations, outside / np.sqrt(np.mean(self.deviations**2))
            vectors = np.column_stack([inside, outside * (not enrolled)])
        return self._scaled(vectors)

    def _scaled(self, vectors: Array) -> Array:
        return unit_rows(vectors) if self.metric == "cosine" else vectors

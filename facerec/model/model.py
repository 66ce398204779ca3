"""A trained model."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from facerec.arrays import Array
from facerec.extraction.plan import ExtractionPlan
from facerec.lazy import HasLazyFields, Lazy
from facerec.model.gallery import Gallery
from facerec.recognition.estimate import HeldOut
from facerec.recognition.pca import Subspace
from facerec.recognition.recognizer import Recognizer
from facerec.recognition.settings import Settings

FACE_SPACE = "mean", "eigenfaces", "eigenvalues", "total_variance"
FEATURE_SPACE = "feature_mean", "feature_axes", "feature_eigenvalues", "feature_total_variance"

VIEW_SPACES = "view_means", "view_axes", "view_eigenvalues", "view_total_variances"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model(HasLazyFields):
    settings: Settings
    plan: ExtractionPlan
    gallery: Gallery
    face_space: Lazy[Subspace] = Lazy()
    recognizer: Lazy[Recognizer] = Lazy()
    held_out: Lazy[HeldOut | None] = Lazy()
    added_since_pca: int = 0  # pictures

    def __repr__(self) -> str:
        return f"<facerec.Model: {self.settings.method}, {len(self.names)} people>"

    @property
    def names(self) -> list[str]:
        return self.gallery.names

    @property
    def pictures(self) -> dict[str, int]:
        """How many pictures each person has."""
        return dict(zip(self.names, np.bincount(self.gallery.people).tolist(), strict=True))

    @property
    def size(self) -> tuple[int, int]:
        return self.plan.framing.size

    @property
    def face_spaces(self) -> tuple[Subspace, ...]:
        """One for each view, or else the one face space."""
        return (self.settings.views > 1 and self.recognizer.index.space.views) or (self.face_space,)

    def views_of(self, features: Array) -> Array:
        """The index of the view that each face is named in."""
        if self.settings.views == 1:
            return np.zeros(len(features), int)
        from facerec.recognition.views import project_best

        return project_best(self.face_spaces, features)[0]

    def view_number(self, view: int) -> int | None:
        """As rows give it."""
        return int(view) + 1 if self.settings.views > 1 else None

    def threshold(self, false_accept: float | None = None) -> float:
        """The distance up to which a usual face gets a name, at the model's own rate or another."""
        return self.recognizer.threshold(false_accept)

    @property
    def arrays(self) -> Mapping[str, Array]:
        """Those of the model file, which docs/model-format.md describes."""
        gallery, recognizer, traits = self.gallery, self.recognizer, self.settings.traits
        space, calibration = recognizer.index.space, recognizer.calibration
        arrays: dict[str, Array | None] = {
            **_subspace_arrays(FACE_SPACE, self.face_space),
            "names": np.array(gallery.names),
            "labels": gallery.people,
            "ids": gallery.ids,
            "sources": gallery.sources,
            "gallery": recognizer.index.gallery,
            "faces": gallery.faces,
            "thresholds": calibration.thresholds,
            "set_aside": calibration.set_aside,
            "features": gallery.features if traits.stored else None,
            **(_subspace_arrays(FEATURE_SPACE, space.basis) if space.basis and self.settings.own_basis else {}),
            **dict(zip(VIEW_SPACES, map(np.array, zip(*space.views, strict=True)), strict=False)),
            "coordinates": recognizer.decomposition.projected if space.basis else None,
            "whitening": space.whitening,
            "discriminants": space.discriminants,
            "deviations": space.deviations,
        }
        return {name: array for name, array in arrays.items() if array is not None}


def _subspace_arrays(names: tuple[str, ...], subspace: Subspace) -> dict[str, Array]:
    arrays = subspace.mean, subspace.axes, subspace.eigenvalues, np.array(subspace.total_variance)
    return dict(zip(names, arrays, strict=True))

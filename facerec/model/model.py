"""A trained model: a few settings and named arrays, and the objects that those make up."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from facerec.arrays import Array
from facerec.extraction.optics import Optics
from facerec.recognition.calibration import Calibration, HeldOut, threshold_at
from facerec.recognition.pca import Subspace
from facerec.recognition.recognizer import Decomposition, Recognizer, Space
from facerec.recognition.settings import Settings, check_rate

FACE_SPACE = "mean", "eigenfaces", "eigenvalues", "total_variance"
FEATURE_SPACE = "feature_mean", "feature_axes", "feature_eigenvalues", "feature_total_variance"


@dataclass(frozen=True, eq=False)
class Model:
    """`arrays` are those of the model file, which docs/model-format.md describes."""

    settings: Settings
    optics: Optics
    arrays: Mapping[str, Array]
    unseen: int = 0  # pictures added since the PCA was learned
    held_out: HeldOut | None = None

    def __repr__(self) -> str:
        return f"<facerec.Model: {self.settings.method}, {len(self.names)} people>"

    @cached_property
    def names(self) -> list[str]:
        return list(self.arrays["names"].tolist())

    @property
    def pictures(self) -> dict[str, int]:
        """How many pictures each person has."""
        return dict(zip(self.names, self.recognizer.counts.tolist(), strict=True))

    @property
    def size(self) -> tuple[int, int]:
        return self.optics.framing.size

    @cached_property
    def face_space(self) -> Subspace:
        return self._subspace(FACE_SPACE)

    @cached_property
    def recognizer(self) -> Recognizer:
        basis = None
        if "coordinates" in self.arrays:
            basis = self._subspace(FEATURE_SPACE) if self.settings.recipe.features else self.face_space
        space = Space(self.settings.metric, basis, self.arrays.get("whitening"), self.arrays.get("discriminants"))
        return Recognizer(space, self.arrays["gallery"], self.arrays["labels"])

    @property
    def decomposition(self) -> Decomposition:
        basis = self.recognizer.space.basis
        return Decomposition(basis, self.arrays["coordinates" if basis else "gallery"])

    @property
    def calibration(self) -> Calibration:
        return Calibration(self.arrays["thresholds"], self.arrays.get("pair_thresholds"))

    def threshold(self, false_accept: float | None = None) -> float:
        """The distance up to which a face gets a name, at the model's own rate or another."""
        rate = self.settings.false_accept if false_accept is None else false_accept
        check_rate(rate)
        return threshold_at(self.calibration.thresholds, rate)

    def _subspace(self, names: tuple[str, ...]) -> Subspace:
        mean, axes, eigenvalues, total = (self.arrays[name] for name in names)
        return Subspace(mean, axes, eigenvalues, float(total))

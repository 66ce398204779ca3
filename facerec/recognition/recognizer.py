"""From features to a name or `unknown`: PCA, LDA, k nearest neighbours, and a calibrated threshold."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from facerec.arrays import Array
from facerec.errors import FacerecError
from facerec.lazy import HasLazyFields, Lazy
from facerec.recognition import neighbors
from facerec.recognition.calibration import Calibration, calibrate, measured_thresholds, usual_length
from facerec.recognition.index import Index, build_index
from facerec.recognition.pca import as_floats
from facerec.recognition.settings import Settings, check_rate
from facerec.recognition.space import Decomposition, Space, decompose
from facerec.recognition.thresholds import threshold_at


@dataclass(frozen=True)
class Bar:
    """How near a face must be: enough for a false-accept rate, by default the settings', or within a distance."""

    rate: float | None = None
    distance: float | None = None

    def __post_init__(self) -> None:
        if self.rate is not None and self.distance is not None:
            raise FacerecError("give --false-accept or --threshold, not both")
        if self.rate is not None:
            check_rate(self.rate)
        if self.distance is not None and not 0 <= self.distance < np.inf:
            raise FacerecError(f"--threshold must be a number from 0 up, not {self.distance}")


USUAL = Bar()


class Predictions(NamedTuple):
    """A value for each face."""

    people: Array  # the neighbours' vote
    rows: Array  # that person's nearest row in the gallery
    distances: Array
    thresholds: Array
    eligible: Array  # False if no distance could give the name: the face is blank, or the neighbours disagree
    vectors: Array

    @property
    def named(self) -> Array:
        return np.asarray(self.eligible & (self.distances <= self.thresholds))


class Comparisons(NamedTuple):
    """A value for each pair of faces."""

    same: Array
    distances: Array
    thresholds: Array


@dataclass(frozen=True, eq=False, kw_only=True)
class Recognizer(HasLazyFields):
    settings: Settings
    index: Index
    decomposition: Lazy[Decomposition] = Lazy()
    calibration: Lazy[Calibration] = Lazy()

    @classmethod
    def fit(cls, features: Array | Decomposition, people: Array, settings: Settings) -> Self:
        """`people` numbers each row's person. A decomposition spares the PCA. Calibration waits until it is needed."""
        decomposition = features if isinstance(features, Decomposition) else decompose(features, people, settings)
        index = build_index(decomposition, people, settings)
        return cls(
            settings=settings,
            index=index,
            decomposition=decomposition,
            calibration=lambda: calibrate(decomposition, index, settings),
        )

    def transform(self, features: Array) -> Array:
        """The vectors that are compared."""
        return self.index.space.vectors(features)

    def predict(self, features: Array, blank: Array, bar: Bar = USUAL) -> Predictions:
        return self.decide(self.transform(features), blank, bar)

    def decide(self, vectors: Array, blank: Array, bar: Bar = USUAL) -> Predictions:
        """`predict`, for faces that are transformed already."""
        votes = self.index.vote(vectors, self.settings.k)
        thresholds = np.full(len(vectors), self.threshold(bar))
        return Predictions(votes.people, votes.rows, votes.distances, thresholds, votes.agreed & ~blank, vectors)

    def compare(self, first: Array, second: Array, blank: Array, bar: Bar = USUAL) -> Comparisons:
        """Whether matching rows of features are one person, who need not be enrolled. The rate is for one pair."""
        space, curve = self.index.space, self.calibration.pair_thresholds
        features = as_floats(np.concatenate([first, second]))
        if curve is None:
            # A few people's space says little about others, so compare as a gallery of one picture would.
            vectors = Space(space.metric).place(features)
            distances = neighbors.between(vectors[: len(first)], vectors[len(first) :], space.metric)
            curve = measured_thresholds(1, self.settings) * usual_length(vectors, space.metric)
        else:
            coordinates = space.basis.project(features)[:, :-1] if space.basis else features
            residuals = features - space.basis.reconstruct(coordinates) if space.basis else features[:, :0]
            distances = space.pair_distances(*(np.stack(np.split(each, 2)) for each in (coordinates, residuals)))
        thresholds = np.full(len(first), self._limit(curve, bar))
        return Comparisons((distances <= thresholds) & ~blank, distances, thresholds)

    def threshold(self, bar: Bar = USUAL) -> float:
        return self._limit(self.calibration.thresholds, bar)

    def _limit(self, curve: Array, bar: Bar) -> float:
        return threshold_at(curve, bar.rate or self.settings.false_accept) if bar.distance is None else bar.distance

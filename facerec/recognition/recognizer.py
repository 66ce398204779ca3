"""From features to a name or `unknown`: PCA, LDA, k nearest neighbours, and a calibrated threshold."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from facerec.arrays import Array, rank_within, squared_lengths
from facerec.errors import FacerecError
from facerec.lazy import HasLazyFields, Lazy
from facerec.recognition import neighbors
from facerec.recognition.calibration import Calibration, calibrate, tightening
from facerec.recognition.doubts import Doubts
from facerec.recognition.index import Index, build_index
from facerec.recognition.reference import MOST_MANHATTAN_EXCESS, manhattan_excess, reference_for
from facerec.recognition.settings import Settings, check_rate
from facerec.recognition.space import Decomposition, Space, decompose
from facerec.recognition.thresholds import threshold_at

SECOND_FACE = 100  # times stricter is the rate for giving a name again in one picture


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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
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

    def predict(self, features: Array, blank: Array, bar: Bar = USUAL, pictures: Array | None = None) -> Predictions:
        """`pictures` numbers each face's picture, if some share one."""
        projected = self.index.space.project(features)
        answers = self.decide(self.index.space.place(projected), blank, bar, pictures)
        if self.index.space.basis and bar.distance is None and not answers.named.all():
            # What a space leaves out counts against even an enrolled picture, which must still get its own name.
            offsets = self.decomposition.projected[answers.rows] - projected
            offsets[:, -1] /= 30  # a residual comes from a difference of squares, and is that much less exact
            enrolled = squared_lengths(offsets) <= 1e-7 * squared_lengths(projected)
            np.maximum(answers.thresholds, answers.distances, out=answers.thresholds, where=enrolled)
        return answers

    def decide(self, vectors: Array, blank: Array, bar: Bar = USUAL, pictures: Array | None = None) -> Predictions:
        """`predict`, for faces that are transformed already."""
        index, rows = self.voters
        votes, reference = index.vote(vectors, self.settings.k), reference_for(self.settings)
        if bar.distance is not None:
            thresholds = np.full(len(vectors), bar.distance)
        else:
            rate, crowding = bar.rate or self.settings.false_accept, reference.crowding(vectors)
            crowding = tightening(crowding, reference.crowding(index.gallery[votes.rows]))
            thresholds = reference.moved(np.full(len(vectors), self.threshold(rate)), -crowding)
            if pictures is not None and rate < 1:
                # Mirrors and collages exist, but a second face with one name is most often a mistake.
                pairs = pictures.astype(np.int64) << 32 | votes.people
                again = rank_within(pairs, np.argsort(votes.distances / thresholds, kind="stable")) > 0
                if again.any():
                    stricter = np.full(again.sum(), self.threshold(rate / SECOND_FACE))
                    thresholds[again] = reference.moved(stricter, -crowding[again])
            if self._converts_to_manhattan:
                thresholds *= manhattan_excess(vectors - index.gallery[votes.rows])
        return Predictions(votes.people, rows[votes.rows], votes.distances, thresholds, votes.agreed & ~blank, vectors)

    def could_be(self, features: Array, people: list[int], bar: Bar = USUAL) -> Array:
        """A quick test that every face passes which `predict` would name as one of these people."""
        votes = self.voters[0].vote(self.transform(features), self.settings.k)
        # Only an embedding's thresholds are dear to work out, and crowding only tightens them.
        slack = MOST_MANHATTAN_EXCESS if self._converts_to_manhattan else 1 + 1e-6
        usual = self.threshold(bar.rate) * slack if self.settings.traits.embeds else np.inf
        limit = usual if bar.distance is None else bar.distance
        return np.asarray(np.isin(votes.people, people) & (votes.distances <= limit))

    def compare(self, first: Array, second: Array, blank: Array, bar: Bar = USUAL) -> Comparisons:
        return compare(first, second, blank, self.settings, bar)

    def threshold(self, rate: float | None = None) -> float:
        """For a usual face."""
        return threshold_at(self.calibration.thresholds, Bar(rate).rate or self.settings.false_accept)

    @property
    def _converts_to_manhattan(self) -> bool:
        return self.settings.traits.embeds and self.settings.metric == "manhattan"

    @cached_property
    def voters(self) -> tuple[Index, Array]:
        """The index without the faces that are set aside, and the rows that are left."""
        index, rows = self.index, np.delete(np.arange(len(self.index.people)), self.calibration.set_aside)
        return index if len(rows) == len(index.people) else Index(
            index.space, index.gallery[rows], index.people[rows]
        ), rows

    @property
    def doubts(self) -> Doubts:
        doubts = self.calibration.doubts or calibrate(self.decomposition, self.index, self.settings).doubts
        assert doubts
        return doubts


def compare(first: Array, second: Array, blank: Array, settings: Settings, bar: Bar = USUAL) -> Comparisons:
    """Whether matching rows of features are one person. The rate is for one pair.

    Neither need be enrolled, and a space learned from other people would say little of them, so none is used.
    """
    reference, space = reference_for(settings), Space(settings.distance)
    first, second = space.vectors(first), space.vectors(second)
    distances = neighbors.between(first, second, settings.distance)
    if bar.distance is not None:
        thresholds = np.full(len(first), bar.distance)
    else:
        usual = threshold_at(
            reference.pair_thresholds(np.concatenate([first, second])), bar.rate or settings.false_accept
        )
        thresholds = reference.moved(
            np.full(len(first), usual), -reference.crowding(first) - reference.crowding(second)
        )
    return Comparisons((distances <= thresholds) & ~blank, distances, thresholds)

"""Accuracy over a grid of components and k, with one PCA for each fold."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from facerec.evaluation.dataset import Dataset
from facerec.evaluation.folds import FOLDS, SEED, Split, splits
from facerec.model.learning import check_settings
from facerec.recognition.pca import shortened
from facerec.recognition.recognizer import Recognizer
from facerec.recognition.settings import Settings
from facerec.recognition.space import decompose

TUNED_COMPONENTS, TUNED_K = (25, 50, 100, 200, 500), (1, 3, 5)


class Trial(NamedTuple):
    method: str
    components: int | None  # None: as the settings have it
    k: int
    accuracy: float


def sweep(
    data: Dataset, folds: list[Split], settings: Settings, components: Sequence[int | None], ks: Sequence[int]
) -> list[Trial]:
    """Counts that some fold has too few pictures for are left out."""
    most = min(min(len(fold.train) for fold in folds) - 1, data.features.shape[1]) if settings.traits.components else 0
    counts = [count for count in components if count is None or count <= most] or [None]
    own = None if settings.variance else settings.components or settings.traits.components
    widest = settings if settings.variance else replace(settings, components=max(count or own or 1 for count in counts))
    right: Counter[tuple[int | None, int]] = Counter()
    for train, test in folds:
        people = data.people[train]
        whole = decompose(data.features[train], people, widest)
        projected = whole.basis.project(data.features[test]) if whole.basis else None
        for count in counts:
            kept = min(count or own or len(train), whole.projected.shape[1] - 1)
            index = Recognizer.fit(whole.first(kept), people, settings).index
            tested = index.space.project(data.features[test]) if projected is None else shortened(projected, kept)
            vectors = index.space.place(tested)
            for k in (k for k in ks if k <= min(len(fold.train) for fold in folds)):
                right[count, k] += int((index.vote(vectors, k).people == data.people[test]).sum())
    tested_count = sum(len(fold.test) for fold in folds)
    return [Trial(data.method, count, k, hits / tested_count) for (count, k), hits in right.items()]


def tuning_trials(data: Dataset, settings: Settings, k: int | None) -> list[Trial]:
    """Tries the components that the settings leave open, and each k unless one is given."""
    counts = [None, *(count for count in TUNED_COMPONENTS if count != settings.traits.components)]
    folds = splits(data, FOLDS, SEED)
    check_settings(replace(settings, components=None), min(len(fold.train) for fold in folds))
    fixed = settings.components or settings.variance
    return sweep(data, folds, settings, [None] if fixed else counts, [k] if k else TUNED_K)

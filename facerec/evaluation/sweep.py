"""Accuracy over a grid of components and k, with one PCA for each fold."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Unpack

from facerec.arrays import Size
from facerec.evaluation.dataset import Dataset, datasets
from facerec.evaluation.folds import Split, splits
from facerec.extraction.reading import ReadOptions
from facerec.features.methods import CLASSICAL
from facerec.files import Paths, as_strings
from facerec.recognition.pca import shortened
from facerec.recognition.recognizer import decompose, learn
from facerec.recognition.settings import Settings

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
    most = min(min(len(fold.train) for fold in folds) - 1, data.features.shape[1]) if settings.recipe.components else 0
    counts = [count for count in components if count is None or count <= most] or [None]
    own = None if settings.variance else settings.components or settings.recipe.components
    widest = settings if settings.variance else replace(settings, components=max(count or own or 1 for count in counts))
    right: Counter[tuple[int | None, int]] = Counter()
    for train, test in folds:
        people = data.people[train]
        whole = decompose(data.features[train], people, widest)
        projected = whole.basis.project(data.features[test]) if whole.basis else None
        for count in counts:
            kept = min(count or own or len(train), whole.projected.shape[1] - 1)
            recognizer = learn(whole.first(kept), people, settings)
            tested = recognizer.space.project(data.features[test]) if projected is None else shortened(projected, kept)
            vectors = recognizer.space.place(tested)
            for k in ks:
                right[count, k] += int((recognizer.vote(vectors, k).people == data.people[test]).sum())
    tested_count = sum(len(fold.test) for fold in folds)
    return [Trial(data.method, count, k, hits / tested_count) for (count, k), hits in right.items()]


def tune(
    sources: Paths,
    method: str | None = None,
    *,
    components: int | None = None,
    variance: float | None = None,
    k: int | None = None,
    metric: str | None = None,
    size: Size | None = None,
    strict: bool = False,
    **options: Unpack[ReadOptions],
) -> list[Trial]:
    """Cross-validate the methods, components and k that are not given. The best is first; ties go to the defaults."""
    trials = []
    for data in datasets(list(as_strings(sources)), [], [method] if method else list(CLASSICAL), size, strict, options):
        settings = Settings(data.method, components, variance, metric=metric or "")
        counts = [None, *(count for count in TUNED_COMPONENTS if count != settings.recipe.components)]
        trials += sweep(
            data, splits(data, 5, 0), settings, [None] if components or variance else counts, [k] if k else TUNED_K
        )
    return sorted(trials, key=lambda trial: -trial.accuracy)

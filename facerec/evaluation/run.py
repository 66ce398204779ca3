"""Cross-validation, in which everything learned is learned again in each fold."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Unpack

import numpy as np

from facerec.arrays import Array, Size
from facerec.errors import FacerecError
from facerec.evaluation.dataset import Dataset, datasets
from facerec.evaluation.folds import Split, splits, stranger_splits
from facerec.evaluation.robustness import CHANGES, changed
from facerec.evaluation.scores import Answers, Curves, Evaluation
from facerec.evaluation.sweep import sweep
from facerec.extraction.reading import ReadOptions
from facerec.features.methods import DEFAULT_METHOD
from facerec.files import Paths, as_strings
from facerec.model.learning import check_components
from facerec.notices import listed, log
from facerec.recognition.calibration import calibrate, threshold_at
from facerec.recognition.pca import pca, shortened
from facerec.recognition.recognizer import Votes, decompose, learn
from facerec.recognition.settings import Settings

ENOUGH_STRANGERS = 200  # pictures; each further fifth of the people costs another training
CURVE_COMPONENTS, CURVE_K = (1, 2, 5, 10, 20, 50, 100, 200, 500), (1, 3, 5, 7, 9)


def evaluate(
    sources: Paths,
    methods: str | Iterable[str] = DEFAULT_METHOD,
    *,
    test: Paths = (),
    folds: int = 5,
    seed: int = 0,
    robustness: bool = False,
    curves: bool = False,
    components: int | None = None,
    variance: float | None = None,
    k: int = 1,
    metric: str | None = None,
    false_accept: float = 0.01,
    size: Size | None = None,
    strict: bool = False,
    **options: Unpack[ReadOptions],
) -> list[Evaluation]:
    """Measure each method on `sources` by stratified cross-validation, or by training on them and testing on `test`."""
    names = [methods] if isinstance(methods, str) else list(methods)
    settings = {name: Settings(name, components, variance, k, metric or "", false_accept) for name in names}
    evaluations = []
    for data in datasets(list(as_strings(sources)), list(as_strings(test)), list(settings), size, strict, options):
        if len(data.names) == 1:
            log.warning("There is only one person, who is always the nearest, so accuracy says nothing.")
        chosen = splits(data, folds, seed)
        check_components(settings[data.method], min(len(split.train) for split in chosen))
        evaluation = _evaluated(data, chosen, settings[data.method], seed, robustness)
        evaluations.append(
            replace(evaluation, curves=_curves(data, chosen, settings[data.method])) if curves else evaluation
        )
    return evaluations


class _Fold:
    def __init__(self, data: Dataset, train: Array, settings: Settings) -> None:
        self._settings = settings
        decomposition = decompose(data.features[train], data.people[train], settings)
        self.recognizer = learn(decomposition, data.people[train], settings)
        calibration = calibrate(decomposition, self.recognizer, settings)
        self._threshold = threshold_at(calibration.thresholds, settings.false_accept)

    def answer(self, features: Array) -> tuple[Array, Votes, Array]:
        """The faces' vectors, their neighbours' votes, and their margins."""
        vectors = self.recognizer.space.locate(features)
        votes = self.recognizer.vote(vectors, self._settings.k)
        return vectors, votes, np.where(votes.agreed, votes.distances / self._threshold, np.inf)


def _evaluated(data: Dataset, chosen: list[Split], settings: Settings, seed: int, robustness: bool) -> Evaluation:
    answers, strangers, survived = [], [np.empty(0)], Counter[str]()
    for train, test in chosen:
        fold, known = _Fold(data, train, settings), np.isin(data.people[test], data.people[train])
        if not known.any():
            raise FacerecError("no one in --test is among the training people; check that the names agree")
        if not known.all():
            absent = dict.fromkeys(data.names[person] for person in data.people[test[~known]])
            log.warning("Tested as strangers, since training has no one so named: %s", listed(absent, 10))
            strangers.append(fold.answer(data.features[test[~known]])[2])
        test, truth = test[known], data.people[test[known]]
        vectors, votes, margins = fold.answer(data.features[test])
        in_top_five = votes.people == truth
        for index, top in zip(
            np.flatnonzero(~in_top_five), fold.recognizer.ranked(vectors[~in_top_five], 5), strict=True
        ):
            in_top_five[index] = truth[index] in dict(top)
        answers.append(Answers(test, votes.people, train[votes.pictures], in_top_five, margins))
        for name in CHANGES if robustness else ():
            votes = fold.answer(data.describe(changed(data.pixels[test], name, seed)))[1]
            survived[name] += int((votes.people == truth).sum())
    for train, test in stranger_splits(data, seed) if len(strangers) == 1 else ():
        if sum(map(len, strangers)) >= ENOUGH_STRANGERS:
            break
        strangers.append(_Fold(data, train, settings).answer(data.features[test])[2])
    columns = [np.concatenate(column) for column in zip(*answers, strict=True)]
    joined = Answers(*(column[np.argsort(columns[0])] for column in columns))
    shares = {name: hits / len(joined.rows) for name, hits in survived.items()} if robustness else None
    return Evaluation(settings, data, joined, np.concatenate(strangers), shares, None)


def _curves(data: Dataset, chosen: list[Split], settings: Settings) -> Curves:
    chosen = [Split(train, test[np.isin(data.people[test], data.people[train])]) for train, test in chosen]
    by_components = sweep(data, chosen, replace(settings, variance=None), CURVE_COMPONENTS, [settings.k])
    pixels = data.faces.reshape(len(data.faces), -1)
    space = pca(pixels[chosen[0].train], 200)[0]
    projected = space.project(pixels[chosen[0].test])
    rmse = {
        count: float(shortened(projected, count)[:, -1].mean() / pixels.shape[1] ** 0.5)
        for count in CURVE_COMPONENTS
        if count <= len(space.axes)
    }
    return Curves(
        [trial for trial in by_components if trial.components], sweep(data, chosen, settings, [None], CURVE_K), rmse
    )

"""Cross-validation, in which everything learned is learned again in each fold."""

from collections import Counter
from dataclasses import replace

import numpy as np

from facerec.arrays import Array
from facerec.errors import FacerecError
from facerec.evaluation.dataset import Dataset
from facerec.evaluation.folds import Split, splits, stranger_splits
from facerec.evaluation.robustness import CHANGES, changed
from facerec.evaluation.scores import Answers, Curves, Evaluation
from facerec.evaluation.sweep import sweep
from facerec.model.learning import check_settings
from facerec.model.model import Model
from facerec.notices import listed, log
from facerec.recognition.pca import pca, shortened
from facerec.recognition.recognizer import Predictions, Recognizer
from facerec.recognition.settings import Settings

ENOUGH_STRANGERS = 200  # pictures; each further fifth of the people costs another training
CURVE_COMPONENTS, CURVE_K = (1, 2, 5, 10, 20, 50, 100, 200, 500), (1, 3, 5, 7, 9)


def cross_validate(
    data: Dataset, settings: Settings, folds: int, seed: int, robustness: bool, curves: bool
) -> Evaluation:
    if len(data.names) == 1:
        log.warning("There is only one person, who is always the nearest, so accuracy says nothing.")
    chosen = splits(data, folds, seed)
    check_settings(settings, min(len(split.train) for split in chosen))
    evaluation = _evaluated(data, chosen, settings, seed, robustness)
    return replace(evaluation, curves=_curves(data, chosen, settings)) if curves else evaluation


def score_model(model: Model, data: Dataset, seed: int, robustness: bool) -> Evaluation:
    """Strangers come only from the test pictures, since the model cannot be learned without someone."""
    return _evaluated(data, splits(data, 0, seed), model.settings, seed, robustness, model.recognizer)


def _margins(answers: Predictions) -> Array:
    return np.where(answers.eligible, answers.distances / answers.thresholds, np.inf)


def _evaluated(
    data: Dataset, chosen: list[Split], settings: Settings, seed: int, robustness: bool, saved: Recognizer | None = None
) -> Evaluation:
    def fitted(rows: Array) -> Recognizer:
        return Recognizer.fit(data.features[rows], data.people[rows], settings)

    def predicted(recognizer: Recognizer, rows: Array) -> Predictions:
        return recognizer.predict(data.features[rows], data.blank[rows])

    answers, strangers, survived = [], [np.empty(0)], Counter[str]()
    for train, test in chosen:
        recognizer, known = saved or fitted(train), np.isin(data.people[test], data.people[train])
        if not known.any():
            raise FacerecError("no one in --test is among the training people; check that the names agree")
        if not known.all():
            absent = dict.fromkeys(data.names[person] for person in data.people[test[~known]])
            log.warning("Tested as strangers, since training has no one so named: %s", listed(absent, 10))
            strangers.append(_margins(predicted(recognizer, test[~known])))
        test, truth = test[known], data.people[test[known]]
        found = predicted(recognizer, test)
        in_top_five = found.people == truth
        wrong = np.flatnonzero(~in_top_five)
        for index, top in zip(wrong, recognizer.voters[0].ranked(found.vectors[wrong], 5), strict=True):
            in_top_five[index] = truth[index] in dict(top)
        answers.append(Answers(test, found.people, train[found.rows], in_top_five, _margins(found)))
        for name in CHANGES if robustness else ():
            features = data.describer.describe_many(changed(data.pixels[test], name, seed))
            survived[name] += int((recognizer.predict(features, data.blank[test]).people == truth).sum())
    for train, test in stranger_splits(data, seed) if len(strangers) == 1 and not saved else ():
        if sum(map(len, strangers)) >= ENOUGH_STRANGERS:
            break
        strangers.append(_margins(predicted(fitted(train), test)))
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

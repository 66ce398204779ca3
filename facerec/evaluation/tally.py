"""Gathering one recogniser's answers over the folds."""

from collections import Counter

import numpy as np

from facerec.arrays import Array
from facerec.evaluation.dataset import Dataset
from facerec.evaluation.folds import Protocol, Split
from facerec.evaluation.scores import RANKS, SUPPLIED, Answers, Curves, Evaluation
from facerec.recognition.recognizer import Predictions, Recognizer
from facerec.recognition.settings import Settings


class Tally:
    def __init__(self, data: Dataset) -> None:
        self._data, self._answers, self._survived = data, list[Answers](), Counter[str]()
        self._components: int | None = None
        self.strangers: list[Array] = []
        self.strangers_from = SUPPLIED

    def test_known(self, recognizer: Recognizer, split: Split, changes: dict[str, Array]) -> None:
        """`changes` has the features of the test faces under each."""
        train, test = split
        truth, found = self._data.people[test], self._predicted(recognizer, test)
        ranks, wrong = np.ones(len(test), int), np.flatnonzero(found.people != truth)
        for index, top in zip(wrong, recognizer.voters[0].ranked(found.vectors[wrong], RANKS), strict=True):
            # The neighbours' vote comes first, though it may not be the nearest person.
            others = [person for person, _ in top if person != found.people[index]]
            ranks[index] = others.index(truth[index]) + 2 if truth[index] in others else RANKS + 1
        self._answers.append(Answers(test, found.people, train[found.rows], ranks, _margins(found)))
        for name, features in changes.items():
            self._survived[name] += int((recognizer.predict(features, self._data.blank[test]).people == truth).sum())
        space = recognizer.index.space
        if space.basis and self._components is None:
            self._components = max(len((space.views or [space.basis])[0].axes) - space.skipped, 0)

    def test_strangers(self, recognizer: Recognizer, rows: Array) -> None:
        self.strangers.append(_margins(self._predicted(recognizer, rows)))

    def _predicted(self, recognizer: Recognizer, rows: Array) -> Predictions:
        return recognizer.predict(self._data.features[rows], self._data.blank[rows])

    def evaluation(self, settings: Settings, data: Dataset, protocol: Protocol, curves: Curves | None) -> Evaluation:
        columns = [np.concatenate(column) for column in zip(*self._answers, strict=True)]
        answers = Answers(*(column[np.argsort(columns[0])] for column in columns))
        return Evaluation(
            settings,
            data,
            answers,
            stranger_margins=np.concatenate([np.empty(0), *self.strangers]),
            robustness={name: hits / len(answers.rows) for name, hits in self._survived.items()} or None,
            curves=curves,
            components=self._components and (settings.components or self._components),
            protocol=protocol.described(data, len(self._answers)),
            seed=protocol.seed,
            strangers_from=self.strangers_from if self.strangers else None,
        )


def _margins(answers: Predictions) -> Array:
    return np.where(answers.eligible, answers.distances / answers.thresholds, np.inf)

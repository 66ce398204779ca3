"""A quick estimate of how well a gallery names its own people."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from facerec.recognition.calibration import rank_within_person
from facerec.recognition.recognizer import Recognizer

MOST_TESTED = 1000


class HeldOut(NamedTuple):
    pictures: int
    right: float  # the share whose nearest person is the right one
    named: float  # the share that are also near enough to get the name


def held_out(recognizer: Recognizer) -> HeldOut | None:
    """Every fourth picture of each person is kept from the LDA and the gallery, and then named."""
    people, decomposition = recognizer.index.people, recognizer.decomposition
    tested = np.flatnonzero(rank_within_person(people) % 4 == 1)[:MOST_TESTED]
    if len(tested) < 5 or people.min() == people.max():
        return None
    kept = np.delete(np.arange(len(people)), tested)
    index = Recognizer.fit(decomposition.rows(kept), people[kept], recognizer.settings).index
    vectors = index.space.place(decomposition.projected[tested])
    answers = replace(recognizer, index=index).decide(vectors, np.zeros(len(tested), bool))
    right = answers.people == people[tested]
    return HeldOut(len(tested), float(right.mean()), float((right & answers.named).mean()))

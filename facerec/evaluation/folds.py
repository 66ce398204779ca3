"""Splitting a dataset so that nothing that is tested was learned from."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from facerec.arrays import Array, rows_of
from facerec.errors import FacerecError
from facerec.evaluation.dataset import Dataset
from facerec.notices import count, log

FOLDS, SEED = 5, 0  # the defaults


class Split(NamedTuple):
    train: Array
    test: Array


def splits(data: Dataset, folds: int, seed: int) -> list[Split]:
    """The test source's one split, or else stratified folds. A person with one picture is only ever trained on."""
    rows, originals = np.arange(len(data.people)), data.originals
    if data.training < len(rows):
        if copies := int((originals[data.training :] < data.training).sum()):
            log.warning(
                "The test source holds %s of training pictures, which flatters the result.",
                count(copies, "copy", "copies"),
            )
        return [Split(rows[: data.training], rows[data.training :])]
    if folds < 2:
        raise FacerecError(f"--folds must be at least 2, not {folds}")
    random, fold_of, dealt = np.random.default_rng(seed), np.full(len(rows), -1), 0
    for own in rows_of(data.people):
        distinct = random.permutation(own[originals[own] == own])
        if len(distinct) > 1:
            fold_of[distinct] = (dealt + np.arange(len(distinct))) % folds
            dealt += len(distinct)
    fold_of = fold_of[originals]
    if not dealt:
        raise FacerecError("cross-validation needs someone with two different pictures; add some, or give --test")
    return [Split(rows[fold_of != fold], rows[fold_of == fold]) for fold in range(min(folds, dealt))]


def stranger_splits(data: Dataset, seed: int) -> Iterator[Split]:
    """Splits that each hold out another fifth of the people."""
    rows, people = np.arange(data.training), data.people[: data.training]
    everyone = np.random.default_rng(seed).permutation(people.max() + 1)
    for held in np.array_split(everyone, min(5, len(everyone))) if len(everyone) > 1 else []:
        out = np.isin(people, held)
        yield Split(rows[~out], rows[out])

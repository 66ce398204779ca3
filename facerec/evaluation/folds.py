"""Splitting a dataset so that nothing that is tested was learned from."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from facerec.arrays import Array, blocks, unit_rows
from facerec.errors import FacerecError
from facerec.evaluation.dataset import Dataset, rows_of
from facerec.filters import pooled
from facerec.notices import count, log
from facerec.recognition import neighbors

FOLDS, SEED = 5, 0  # the defaults
COPY_DISTANCE = 0.003  # one minus the correlation of two thumbnails, under which one is a copy of the other


class Split(NamedTuple):
    train: Array
    test: Array


def splits(data: Dataset, folds: int, seed: int) -> list[Split]:
    """The test source's one split, or else stratified folds. A person with one picture is only ever trained on."""
    rows, originals = np.arange(len(data.people)), originals_of(data.faces, data.people)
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


def originals_of(faces: Array, people: Array) -> Array:
    """For each face, the first of that person's faces that it is a resized or recompressed copy of, or else itself."""
    small = np.concatenate([pooled(faces[block].astype(np.float32), 20, 20) for block in blocks(len(faces), 256)])
    small = small.reshape(len(faces), -1)
    small = unit_rows(small - small.mean(axis=1, keepdims=True))
    originals = np.arange(len(faces))

    def root(row: int) -> int:
        while originals[row] != row:
            row = originals[row]
        return row

    for own in (own for own in rows_of(people) if len(own) > 1):
        distances, indices = neighbors.nearest(small[own], small[own], "cosine", 8)
        for row, column in zip(*np.nonzero(distances < COPY_DISTANCE), strict=True):
            first, second = sorted((root(own[row]), root(own[indices[row, column]])))
            originals[second] = first
    return np.array([root(row) for row in range(len(faces))])

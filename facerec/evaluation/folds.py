"""Splitting a dataset so that nothing that is tested was learned from."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from facerec.arrays import Array, rank_within, rows_of
from facerec.errors import FacerecError
from facerec.evaluation.dataset import Dataset
from facerec.notices import count, log

FOLDS, SEED = 5, 0  # the defaults
ALL, MOST_FOLDS = "all", 2000


class Split(NamedTuple):
    train: Array
    test: Array


class Protocol(NamedTuple):
    """How to split, unless there is a test source."""

    folds: int | str = FOLDS
    train_first: int | None = None
    seed: int = SEED

    def described(self, data: Dataset, folds: int) -> str:
        """`folds` is how many there were, which is fewer than was asked if the pictures are."""
        if data.training < len(data.people):
            return "test set"
        if self.train_first:
            return f"first {self.train_first} of each person train"
        return "leave one out" if self.folds == ALL else f"{folds} stratified folds"


def splits(data: Dataset, protocol: Protocol) -> list[Split]:
    """A person with too few pictures is only ever trained on."""
    rows = np.arange(len(data.people))
    if data.training < len(rows):
        return [_checked(data, rows < data.training)]
    if protocol.train_first:
        if (training := rank_within(data.people, rows) < protocol.train_first).all():
            raise FacerecError(f"--train-first {protocol.train_first} leaves nothing to test, since no one has more")
        return [_checked(data, training)]
    random, places, dealt = np.random.default_rng(protocol.seed), np.full(len(rows), -1), 0
    for own in rows_of(data.people):
        distinct = random.permutation(own[data.originals[own] == own])
        if len(distinct) > 1:
            places[distinct] = dealt + np.arange(len(distinct))
            dealt += len(distinct)
    if not dealt:
        raise FacerecError("cross-validation needs someone with two different pictures; add some, or give --test")
    folds = dealt if isinstance(protocol.folds, str) else min(protocol.folds, dealt)
    if folds > MOST_FOLDS:
        raise FacerecError(f"{folds:,} folds would each be a training, and {MOST_FOLDS:,} is the most; try --folds 10")
    fold_of = np.where(places < 0, -1, places % folds)[data.originals]
    return [Split(rows[fold_of != fold], rows[fold_of == fold]) for fold in range(folds)]


def _checked(data: Dataset, training: Array) -> Split:
    if copies := int(training[data.originals[~training]].sum()):
        log.warning(
            "The test pictures hold %s of training pictures, as one sitting may give. That flatters the result.",
            count(copies, "near-copy", "near-copies"),
        )
    return Split(np.flatnonzero(training), np.flatnonzero(~training))


def stranger_splits(data: Dataset, seed: int) -> Iterator[Split]:
    """Splits that each hold out another fifth of the people."""
    rows, people = np.arange(data.training), data.people[: data.training]
    everyone = np.random.default_rng(seed).permutation(people.max() + 1)
    for held in np.array_split(everyone, min(5, len(everyone))) if len(everyone) > 1 else []:
        out = np.isin(people, held)
        yield Split(rows[~out], rows[out])

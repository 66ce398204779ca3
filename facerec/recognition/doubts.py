"""Labels that the faces do not bear out: a photo under the wrong name, or one person under two."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from facerec.arrays import Array, rows_of, spread_over
from facerec.recognition import neighbors
from facerec.recognition.reference import Reference
from facerec.recognition.strangers import Fold
from facerec.recognition.thresholds import threshold_at

COMPARED = 15  # of a person's faces
FALSE_SUSPECTS, FALSE_DOUBLES = 0.5, 0.1  # at most so many faces of a clean gallery pass the first test by chance
UNLIKE = 0.15  # a face is unlike a person if this share of strangers is as near


class Doubts(NamedTuple):
    suspects: dict[int, int | None]  # row -> the person whom it looks like instead, if anyone
    doubles: list[tuple[int, int]]  # people who look like one person


def find_doubts(folds: list[Fold], distances: Array, thresholds: Array, reference: Reference, embeds: bool) -> Doubts:
    """`distances` are those of all the folds, corrected for crowding. Only an embedding can tell that a face is unlike
    its own person: the other methods too often fail to see the likeness."""
    people, suspects = folds[0].whole.people, dict[int, int | None]()
    members = {int(people[rows[0]]): rows for rows in rows_of(people)}
    close = iter(distances <= threshold_at(thresholds, min(0.01, FALSE_SUSPECTS / len(distances))))
    usual = threshold_at(thresholds, 0.01)
    for fold in folds:
        unlike = threshold_at(reference.pair_thresholds(fold.vectors), UNLIKE) if embeds else np.inf
        for row, vector, nearest, is_close in zip(fold.rows.tolist(), fold.vectors, fold.nearest, close, strict=False):
            own = members[people[row]]
            if len(own) < 2 or not (is_close or (embeds and len(own) > 2)):
                continue
            to_own = _usual_distance(vector, own[own != row], fold)
            if is_close and to_own > max(usual, 1.3 * _usual_distance(vector, members[people[nearest]], fold)):
                suspects[row] = int(people[nearest])
            elif len(own) > 2 and to_own > unlike:
                suspects[row] = None

    rows, nearest = (
        np.concatenate(column) for column in zip(*((fold.rows, fold.nearest) for fold in folds), strict=True)
    )
    trusted = ~np.isin(rows, list(suspects)) & ~np.isin(nearest, list(suspects))
    alike = trusted & (distances <= threshold_at(thresholds, min(0.01, FALSE_DOUBLES / len(distances))))
    asked = np.bincount(people[rows], minlength=people.max() + 1)
    votes = Counter(zip(people[rows[alike]].tolist(), people[nearest[alike]].tolist(), strict=True))
    least = 1 if embeds else 2  # to the other methods, one likeness is as often a lookalike
    doubles = {(min(pair), max(pair)) for pair, count in votes.items() if count >= max(asked[pair[0]] / 2, least)}
    return Doubts(dict(sorted(suspects.items())), sorted(doubles))


def _usual_distance(vector: Array, rows: Array, fold: Fold) -> float:
    gallery = fold.whole.gallery
    if len(rows) > COMPARED:
        rows = spread_over(rows[np.argsort(np.abs(gallery[rows, 0]), kind="stable")], COMPARED)
    # The lower of two middles, so that one stray among a person's three photos does not put the others in doubt.
    return float(np.sort(neighbors.between(vector, gallery[rows], fold.whole.space.metric))[(len(rows) - 1) // 2])

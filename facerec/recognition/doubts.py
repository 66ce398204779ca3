"""Labels that the faces do not bear out: a photo under the wrong name, or one person under two."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from facerec.arrays import Array, rows_of, spread_over
from facerec.recognition import neighbors
from facerec.recognition.reference import Reference
from facerec.recognition.strangers import Fold
from facerec.recognition.thresholds import threshold_at

COMPARED = 16  # of a person's faces
FALSE_SUSPECTS, FALSE_DOUBLES = 0.5, 0.1  # at most so many faces of a clean gallery pass the first test by chance
UNLIKE = 0.15  # a face is unlike a person if this share of strangers is as near
STRAY_RATE = 0.2  # such a face is often another enrolled person's, so a looser match shows whose


class Doubts(NamedTuple):
    suspects: dict[int, int | None]  # row -> the person whom it looks like instead, if anyone
    doubles: list[tuple[int, int]]  # people who look like one person


def find_doubts(folds: list[Fold], distances: Array, thresholds: Array, reference: Reference, embeds: bool) -> Doubts:
    """`distances` are those of all the folds, corrected for crowding. Only an embedding can tell that a face is unlike
    its own person: the other methods too often fail to see the likeness."""
    people, suspects = folds[0].whole.people, dict[int, int | None]()
    members = {int(people[rows[0]]): rows for rows in rows_of(people)}
    close, likely, usual = (
        threshold_at(thresholds, rate) for rate in (min(0.01, FALSE_SUSPECTS / len(distances)), STRAY_RATE, 0.01)
    )
    sizes = np.bincount(people)[people]
    for fold, far in zip(folds, np.split(distances, np.cumsum([len(each.rows) for each in folds])), strict=False):
        is_close = far <= close
        unlike = threshold_at(reference.pair_thresholds(fold.vectors), UNLIKE) if embeds else np.inf
        several = sizes[fold.rows] > 2
        judged = np.flatnonzero((is_close & (sizes[fold.rows] > 1)) | (several & embeds))
        to_own = np.zeros(len(fold.rows))
        for some in (judged[each] for each in rows_of(people[fold.rows[judged]]) if len(each)):
            to_own[some] = _usual_distances(fold, some, members[people[fold.rows[some[0]]]])
        strays = several & (to_own > unlike)
        suspects |= dict.fromkeys(fold.rows[strays].tolist())
        for face in np.flatnonzero((is_close | (strays & (far <= likely))) & (to_own > usual)):
            other = int(people[fold.nearest[face]])
            if to_own[face] > 1.3 * _usual_distances(fold, np.array([face]), members[other])[0]:
                suspects[int(fold.rows[face])] = other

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


def _usual_distances(fold: Fold, faces: Array, rows: Array) -> Array:
    """From each of these faces of the fold to the gallery's rows, other than its own."""
    gallery = fold.whole.gallery
    rows = spread_over(rows[np.argsort(np.abs(gallery[rows, 0]), kind="stable")], COMPARED)
    distances = neighbors.between(fold.vectors[faces, None], gallery[rows], fold.whole.space.metric)
    distances[itself := fold.rows[faces, None] == rows] = np.inf
    # The lower of two middles, so that one stray among a person's three photos does not put the others in doubt.
    return np.asarray(np.sort(distances)[np.arange(len(faces)), (len(rows) - 1 - itself.sum(axis=1)) // 2])

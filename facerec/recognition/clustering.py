"""Grouping faces without labels. A group's number counts from 1, largest first; 0 is no group."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from facerec.arrays import Array, blocks, rank_within, spread_over
from facerec.extras import require
from facerec.recognition import neighbors
from facerec.recognition.linkage import Merge, as_queries, average_linkage, groups_after

STRETCH = 0.15  # how far past its limit merging may go to meet a given count
# Two groups are two people if more than this share of the smaller's pictures show both. Mirrors and collages are rarer.
TOGETHER = 0.1


class Crowd(NamedTuple):
    """A value for each face."""

    points: Array  # as `linkage` defines them
    pictures: Array  # a number for its picture
    originals: Array  # the face that it is a copy of, or else itself
    clear: Array  # whether it is large and sharp enough to found a group


def group(crowd: Crowd, algorithm: str, limit: float, people: int | None) -> Array:
    """The clear faces found the groups, each counted once. The rest join the nearest, and copies follow."""
    rows = np.arange(len(crowd.points))
    distinct = crowd.originals == rows
    founders = next(
        (rows[chosen] for chosen in (distinct & crowd.clear, distinct) if chosen.sum() >= max(people or 0, 2)), rows
    )
    groups = np.zeros(len(rows), np.intp)
    groups[founders] = ALGORITHMS[algorithm](crowd.points[founders], crowd.pictures[founders], limit, people)
    if not groups.any() or (len(founders) == len(rows) and not people and not distinct.all()):
        return np.zeros(len(rows), np.intp)  # no groups, or only one face and its copies
    means = _means(crowd.points, groups)
    distances, nearest = (each[:, 0] for each in neighbors.nearest(as_queries(crowd.points), means, "cosine", 1))
    others = np.setdiff1d(rows, founders)
    groups[others] = np.where(distances[others] <= limit, nearest[others] + 1, 0)
    groups[others] = groups[crowd.originals[others]]
    # Of two faces in one picture, only the nearer can be the group's person.
    own = neighbors.between(as_queries(crowd.points), means[groups - 1], "cosine")
    groups[rank_within(crowd.pictures.astype(np.int64) << 32 | groups, np.argsort(own, kind="stable")) > 0] = 0
    return _numbered(groups, people, groups > 0)


def _means(points: Array, groups: Array) -> Array:
    """Of the groups from 1 up."""
    sums = np.zeros((groups.max() + 1, points.shape[1]), np.float32)
    np.add.at(sums, groups, points)
    return np.asarray(sums[1:] / np.bincount(groups)[1:, None], np.float32)


def _numbered(labels: Array, groups: int | None, grouped: Array | None = None) -> Array:
    """The largest `groups` groups, or else all with more than one member, of the `grouped` rows."""
    result, rows = np.zeros(len(labels), np.intp), slice(None) if grouped is None else grouped
    _, first, members, sizes = np.unique(labels[rows], return_index=True, return_inverse=True, return_counts=True)
    numbers = np.argsort(np.lexsort((first, -sizes))) + 1
    result[rows] = np.where(numbers <= groups if groups else sizes > 1, numbers, 0)[members]
    return result


def agglomerative(points: Array, pictures: Array, limit: float, people: int | None) -> Array:
    merges = _of_one_person(average_linkage(points, limit + (STRETCH if people else 0)), pictures)
    if people:
        merges = merges[: _cut(merges, len(points), people, sum(distance <= limit for distance, _, _ in merges))]
    return _numbered(groups_after(merges, len(points)), people)


def _of_one_person(merges: list[Merge], pictures: Array) -> list[Merge]:
    """Without the merges of groups that are seen together."""
    seen, kept = [{picture} for picture in pictures.tolist()], []
    for merge in merges:
        smaller, larger = sorted((seen[merge[1]], seen[merge[2]]), key=len)
        if len(smaller & larger) <= TOGETHER * len(smaller):
            larger |= smaller
            seen[merge[1]] = larger
            kept.append(merge)
    return kept


def _cut(merges: list[Merge], count: int, people: int, usual: int) -> int:
    """How many merges give so many people. Merging until that many groups remain would spend some on stray faces.

    The groups are judged by the geometric mean of the largest ones' sizes, which falls when two people are joined. The
    cut is the one nearest to the `usual` that scores nearly the best.
    """
    most = min(len(merges), count - people)
    cuts = sorted({*range(0, most, max(most // 1000, 1)), most, min(usual, most)}, key=lambda cut: abs(cut - usual))
    largest = [np.sort(np.bincount(groups_after(merges[:cut], count)))[-people:] for cut in cuts]
    scores = np.array([np.log(sizes).mean() - (sizes[0] == 1) for sizes in largest])
    return cuts[int(np.argmax(scores >= scores.max() - 0.1))]


def k_means(points: Array, pictures: Array, limit: float, people: int | None) -> Array:
    """From the means of the agglomerative groups. It must place every face, so those like no other are set aside."""
    groups = agglomerative(points, pictures, limit, people)
    if grouped := np.flatnonzero(groups).tolist():
        start = _means(points[:, :-2], groups)
        model = require("sklearn.cluster", "cluster").KMeans(len(start), init=start, n_init=1)
        with warnings.catch_warnings(action="ignore"):  # copies of one picture make it warn
            groups[grouped] = _numbered(model.fit_predict(points[grouped, :-2]), people)
    return groups


def mean_shift(points: Array, pictures: Array, limit: float, people: int | None) -> Array:
    """Each mode moves to the mean of the faces whose mean distance to its own is within the limit, nearer first.

    A Euclidean window does not work on unit vectors: their means drift to the origin, which is near to them all.
    """
    modes, queries = spread_over(points, 3000).copy(), as_queries(points)
    support = np.zeros(len(modes))
    for block in blocks(len(modes), 4_000_000 // len(points)):
        for _ in range(10):
            weights = np.maximum(modes[block] @ queries.T - (1 - limit), 0)
            support[block] = weights.sum(axis=1)
            modes[block] = weights @ points / np.maximum(support[block], 1e-9)[:, None]
    kept = [int(support.argmax())]
    for mode in np.argsort(-support, kind="stable")[1:]:
        if (as_queries(modes[[mode]]) @ modes[kept].T).max() < 1 - limit:
            kept.append(int(mode))
    distances, nearest = neighbors.nearest(queries, modes[kept], "cosine", 1)
    return _numbered(nearest[:, 0], None, distances[:, 0] <= limit)


ALGORITHMS: dict[str, Callable[[Array, Array, float, int | None], Array]] = {
    "agglomerative": agglomerative,
    "kmeans": k_means,
    "meanshift": mean_shift,
}

"""Grouping unit vectors without labels. A group's number counts from 1, largest first; 0 is no group."""

import warnings
from collections.abc import Callable

import numpy as np

from facerec.arrays import Array
from facerec.extras import require
from facerec.recognition import neighbors

STRETCH = 0.15  # how far past its limit merging may go to meet a given count
Merge = tuple[float, int, int]  # the mean cosine distance of two groups, and a member of each


def average_linkage(vectors: Array, limit: float) -> list[Merge]:
    """The merges of average-linkage clustering up to the distance `limit`, nearest first.

    The mean cosine between two groups is the dot product of their means, so no table of distances is needed. Groups
    that are each other's nearest would be merged sooner or later, so all such pairs are merged at once.
    """
    # Copies are merged first, since ties would let only one pair merge in each round.
    _, alive, originals, copies = np.unique(vectors, return_index=True, return_inverse=True, return_counts=True, axis=0)
    merges = [(0.0, first, row) for row, first in enumerate(alive[originals.ravel()].tolist()) if first != row]
    means, sizes = vectors.copy(), copies[originals.ravel()].astype(np.float32)
    partner, distance = np.zeros(len(vectors), np.intp), np.zeros(len(vectors))
    stale = alive = np.sort(alive)
    while len(alive) > 1:
        distances, indices = neighbors.nearest(means[stale], means[alive], "cosine", 2)
        other = np.arange(len(stale)), (alive[indices[:, 0]] == stale).astype(int)
        partner[stale], distance[stale] = alive[indices[other]], distances[other]
        close = alive[distance[alive] <= limit]  # merging never brings a group nearer, so the others are finished
        if not len(close):
            break
        kept = close[(partner[partner[close]] == close) & (close < partner[close])]
        kept = kept if len(kept) else close[[distance[close].argmin()]]  # ties can leave no mutual pair
        gone = partner[kept]
        merges += zip(distance[kept].tolist(), kept.tolist(), gone.tolist(), strict=True)
        means[kept] += (means[gone] - means[kept]) * (sizes[gone] / (sizes[kept] + sizes[gone]))[:, None]
        sizes[kept] += sizes[gone]
        alive = np.setdiff1d(np.union1d(close, kept), gone, assume_unique=True)
        stale = alive[np.isin(alive, kept) | np.isin(partner[alive], kept) | ~np.isin(partner[alive], alive)]
    return sorted(merges)


def _after(merges: list[Merge], count: int) -> Array:
    """Each vector's group after these merges, named by one of its members."""
    leaders = np.arange(count)
    for _, kept, gone in merges:
        leaders[gone] = kept
    while (leaders[leaders] != leaders).any():
        leaders = leaders[leaders]
    return leaders


def _numbered(labels: Array, groups: int | None) -> Array:
    """The largest `groups` groups, or else all with more than one member."""
    _, first, members, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    numbers = np.argsort(np.lexsort((first, -sizes))) + 1
    return np.where(numbers <= groups if groups else sizes > 1, numbers, 0)[members]


def agglomerative(vectors: Array, limit: float, people: int | None) -> Array:
    merges = average_linkage(vectors, limit + (STRETCH if people else 0))
    if people:
        merges = merges[: _cut(merges, len(vectors), people, sum(distance <= limit for distance, _, _ in merges))]
    return _numbered(_after(merges, len(vectors)), people)


def _cut(merges: list[Merge], count: int, people: int, usual: int) -> int:
    """How many merges give so many people. Merging until that many groups remain would spend some on stray faces.

    The groups are judged by the geometric mean of the largest ones' sizes, which falls when two people are joined. The
    cut is the one nearest to the `usual` that scores nearly the best.
    """
    most = min(len(merges), count - people)
    cuts = sorted({*range(0, most, max(most // 1000, 1)), most, min(usual, most)}, key=lambda cut: abs(cut - usual))
    largest = [np.sort(np.bincount(_after(merges[:cut], count)))[-people:] for cut in cuts]
    scores = np.array([np.log(sizes).mean() - (sizes[0] == 1) for sizes in largest])
    return cuts[int(np.argmax(scores >= scores.max() - 0.1))]


def k_means(vectors: Array, limit: float, people: int | None) -> Array:
    """k-means must place every vector, so those that are like no other are set aside first."""
    groups = agglomerative(vectors, limit, people)
    if grouped := np.flatnonzero(groups).tolist():
        model = require("sklearn.cluster", "cluster").KMeans(int(groups.max()), n_init=3, random_state=0)
        with warnings.catch_warnings(action="ignore"):  # copies of one picture make it warn
            groups[grouped] = _numbered(model.fit_predict(vectors[grouped]), people)
    return groups


def mean_shift(vectors: Array, limit: float, people: int | None) -> Array:
    # Vectors at a cosine distance d from each other lie about sqrt(d) from their mean.
    seeds = vectors[:: max(len(vectors) // 1500, 1)]
    model = require("sklearn.cluster", "cluster").MeanShift(bandwidth=1.07 * limit**0.5, seeds=seeds, cluster_all=False)
    labels = model.fit_predict(vectors)
    return _numbered(np.where(labels < 0, -1 - np.arange(len(labels)), labels), None)


ALGORITHMS: dict[str, Callable[[Array, float, int | None], Array]] = {
    "agglomerative": agglomerative,
    "kmeans": k_means,
    "meanshift": mean_shift,
}

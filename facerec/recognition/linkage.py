"""Average-linkage clustering, with no table of distances.

A *point* is a unit vector followed by 1 and its crowding. The likeness of two is their cosine less both crowdings. That
is a dot product, so the mean likeness between two groups is the likeness of their means.
"""

import numpy as np

from facerec.arrays import Array
from facerec.recognition import neighbors

Merge = tuple[float, int, int]  # the mean distance of two groups, and a member of each


def as_points(vectors: Array, crowding: Array) -> Array:
    return np.column_stack([vectors, np.ones(len(vectors)), crowding]).astype(np.float32)


def as_queries(points: Array) -> Array:
    """Rows whose dot products with points are likenesses."""
    return np.column_stack([points[:, :-2], -points[:, -1], -points[:, -2]])


def average_linkage(points: Array, limit: float) -> list[Merge]:
    """The merges of average-linkage clustering up to the distance `limit`, nearest first.

    Groups that are each other's nearest would be merged sooner or later, so all such pairs are merged at once.
    """
    # Copies are merged first, since ties would let only one pair merge in each round.
    _, alive, originals, copies = np.unique(points, return_index=True, return_inverse=True, return_counts=True, axis=0)
    merges = [(0.0, first, row) for row, first in enumerate(alive[originals.ravel()].tolist()) if first != row]
    means, sizes = points.copy(), copies[originals.ravel()].astype(np.float32)
    partner, distance = np.zeros(len(points), np.intp), np.zeros(len(points))
    stale = alive = np.sort(alive)
    while len(alive) > 1:
        distances, indices = neighbors.nearest(as_queries(means[stale]), means[alive], "cosine", 2)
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


def groups_after(merges: list[Merge], count: int) -> Array:
    """Each vector's group after these merges, named by one of its members."""
    leaders = np.arange(count)
    for _, kept, gone in merges:
        leaders[gone] = kept
    while (leaders[leaders] != leaders).any():
        leaders = leaders[leaders]
    return leaders

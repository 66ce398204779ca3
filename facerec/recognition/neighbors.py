"""Exact nearest neighbours, in blocks, so that memory does not grow with the gallery."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from facerec.arrays import Array, blocks, squared_lengths

METRICS = ("cosine", "euclidean", "manhattan")
QUERIES, ROWS = 256, 4096  # a block of scores that stays in the cache


def nearest(
    queries: Array, gallery: Array, metric: str, k: int, groups: tuple[Array, Array] | None = None
) -> tuple[Array, Array]:
    """Distances and gallery indices, each (queries, k), nearest first.

    Under "cosine", vectors must have been scaled to length 1. `groups` numbers the queries and the gallery's rows, and
    keeps each query from the rows of its own group. There must be k others.
    """
    k = min(k, len(gallery))
    best = np.full((len(queries), k), np.inf, np.float32)
    indices = np.zeros((len(queries), k), np.intp)
    for rows in blocks(len(gallery), ROWS * max(QUERIES // max(len(queries), 1), 1)):
        for some, scores in _scores(queries, gallery[rows], metric, QUERIES):
            if groups:
                scores[groups[0][some, None] == groups[1][rows]] = np.inf
            _keep_best(best[some], indices[some], scores, rows.start)
    # The products above only rank. Measuring again is exact near zero, and the same however the queries were batched.
    distances = np.stack([between(queries, gallery[column], metric) for column in indices.T], axis=1)
    order = np.argsort(distances, axis=1, kind="stable")
    return np.take_along_axis(distances, order, 1), np.take_along_axis(indices, order, 1)


def nearest_groups(queries: Array, gallery: Array, groups: Array, metric: str, count: int) -> list[Array]:
    """For each query, the nearest gallery row of each of the `count` nearest groups."""
    found = []
    for _, block in _scores(queries, gallery, metric, 16 * QUERIES * ROWS // len(gallery)):
        for scores in block:
            reach, firsts = count, np.empty(0, np.intp)
            while not len(firsts) or (len(firsts) < count and reach < len(scores)):
                reach = min(8 * reach, len(scores))
                rows = np.argpartition(scores, reach - 1)[:reach]
                rows = rows[np.lexsort((rows, scores[rows]))]
                firsts = np.sort(np.unique(groups[rows], return_index=True)[1])
            found.append(rows[firsts[:count]])
    return found


def _scores(queries: Array, gallery: Array, metric: str, at_once: int) -> Iterator[tuple[slice, Array]]:
    """Blocks of (queries, gallery) scores that rank as the distances do."""
    half_lengths = squared_lengths(gallery) / 2 if metric == "euclidean" else None
    for some in blocks(len(queries), at_once):
        if metric == "manhattan":
            scores = np.stack([np.abs(gallery - query).sum(axis=1) for query in queries[some]])
        else:
            scores = -queries[some] @ gallery.T
        if half_lengths is not None:
            scores += half_lengths
        yield some, scores


def _keep_best(best: Array, indices: Array, scores: Array, offset: int) -> None:
    """Merge a block of scores into the sorted `best`. Late in a large gallery, few queries find anything better."""
    live = np.arange(len(best))
    for _ in range(best.shape[1]):
        columns = scores.argmin(axis=1)
        lowest = scores[np.arange(len(live)), columns]
        better = lowest < best[live, -1]
        live, columns = live[better], columns[better]
        best[live, -1], indices[live, -1] = lowest[better], columns + offset
        if best.shape[1] == 1 or not len(live):
            return
        order = np.argsort(best[live], axis=1, kind="stable")
        best[live], indices[live] = (np.take_along_axis(values[live], order, 1) for values in (best, indices))
        scores = scores if better.all() else scores[better]
        scores[np.arange(len(live)), columns] = np.inf


def between(a: Array, b: Array, metric: str) -> Array:
    """Distances between matching rows."""
    difference = a.astype(np.float64) - b
    if metric == "manhattan":
        return np.asarray(np.abs(difference).sum(axis=-1))
    if metric == "cosine":
        return np.asarray(np.maximum(1 - np.einsum("...i,...i->...", a, b, dtype=np.float64), 0))
    return np.asarray(np.sqrt(squared_lengths(difference)))


def vote(people: list[int]) -> tuple[int, int]:
    """Of neighbours' people, nearest first: where the commonest first stands, and its votes. The nearer wins ties."""
    winner, votes = Counter(people).most_common(1)[0]
    return people.index(winner), votes

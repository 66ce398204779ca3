"""View-based eigenspaces (Pentland, Moghaddam and Starner, 1994): a face space for each view of the head.

The paper's pictures were sorted by pose. Here the views are found from the pictures, by k-means.
"""

from collections.abc import Callable, Sequence

import numpy as np

from facerec.arrays import Array, blocks, rows_of, squared_lengths
from facerec.errors import FacerecError
from facerec.recognition.pca import Subspace, leading_eigenvectors, pca

SORTED_IN, SORTING_AXES = 60, 4  # the components in which faces are sorted, and the axes of a view while they are
STARTS, ROUNDS, FOLDS, SETTLING = 8, 20, 5, 4


def find_views(rows: Array, people: Array, count: int, space_of: Callable[[Array], Subspace]) -> tuple[Subspace, ...]:
    """The spaces, that of the most pictures first. Each is padded with axes of zeros to the size of the widest."""
    points = pca(rows, SORTED_IN)[1][:, :-1].astype(float)
    order = np.argsort(points.sum(axis=1), kind="stable")  # by what the rows hold, so that their order does not matter
    points, people = points[order], people[order]
    own_means = np.zeros_like(points)
    for own in rows_of(people):
        own_means[own] = points[own].mean(axis=0)
    # Less its person's mean, a picture shows its pose and not who it is; but a set may have each person in one view.
    tries = [
        _k_means(each, count, np.random.default_rng(seed))
        for each in (points - own_means, points)
        for seed in range(STARTS)
    ]
    if not (tries := [each for each in tries if np.bincount(each, minlength=count).min() > 1]):
        raise FacerecError(f"these {len(rows):,} pictures do not give {count} views of two or more; lower --views")
    # One view of nearly everything rebuilds strangers well, and is no sorting.
    tries = [each for each in tries if np.bincount(each).min() * count * 4 >= len(rows)] or tries
    _, firsts, numbers = np.unique(people, return_index=True, return_inverse=True)
    folds = np.argsort(np.argsort(firsts))[numbers] % FOLDS
    best = min(tries, key=lambda each: _held_out_misfits(points, each, folds).min(axis=0).sum())
    views = best[np.argsort(order)]
    for _ in range(SETTLING):  # a picture should be learned in the space that it will be projected onto
        spaces = _padded([space_of(rows[views == view]) for view in range(count)])
        sizes, projected = np.bincount(views), project_best(spaces, rows)[0]
        if np.array_equal(views, projected) or np.bincount(projected, minlength=count).min() < 2:
            break
        views = projected
    return tuple(spaces[view] for view in np.argsort(-sizes, kind="stable"))


def _padded(spaces: list[Subspace]) -> list[Subspace]:
    widest = max(len(space.axes) for space in spaces)
    return [
        Subspace(mean, np.pad(axes, ((0, widest - len(axes)), (0, 0))), np.pad(values, (0, widest - len(axes))), total)
        for mean, axes, values, total in spaces
    ]


def _k_means(points: Array, count: int, random: np.random.Generator) -> Array:
    def distances(centres: Array) -> Array:
        return np.asarray(squared_lengths(points)[:, None] - 2 * points @ centres.T + squared_lengths(centres))

    centres = points[[random.integers(len(points))]]
    views: Array = np.empty(0)
    while len(centres) < count:  # k-means++ (Arthur and Vassilvitskii, 2007)
        far = distances(centres).min(axis=1).clip(1e-12)
        centres = np.vstack([centres, points[random.choice(len(points), p=far / far.sum())]])
    for _ in range(ROUNDS):
        last, views = views, distances(centres).argmin(axis=1)
        if np.array_equal(last, views):
            break
        members = views == np.arange(count)[:, None]
        centres = members @ points / np.maximum(members.sum(axis=1, keepdims=True), 1)
    return views


def _held_out_misfits(points: Array, views: Array, folds: Array) -> Array:
    """(views, pictures): how badly a small space of each view rebuilds each picture, if it is learned without that
    person. Views that only sort the people would rebuild their own pictures best, and no one else's."""
    misfits = np.full((views.max() + 1, len(points)), np.inf)
    for out in (folds == fold for fold in np.unique(folds)):
        for view in np.unique(views[~out]):
            own = points[~out & (views == view)]
            centred, offsets = own - own.mean(axis=0), points[out] - own.mean(axis=0)
            axes = leading_eigenvectors(centred.T @ centred, SORTING_AXES)[1]
            misfits[view, out] = squared_lengths(offsets) - squared_lengths(offsets @ axes)
    return misfits


def project_best(spaces: Sequence[Subspace], rows: Array) -> tuple[Array, Array]:
    """The space that rebuilds each row best, and the row's projection onto it."""
    projected = np.stack([space.project(rows) for space in spaces])
    views = projected[..., -1].argmin(axis=0)
    return views, projected[views, np.arange(len(rows))]


def rebuilt(spaces: Sequence[Subspace], views: Array, coordinates: Array) -> Array:
    rows = np.empty((len(views), len(spaces[0].mean)), np.float32)
    for view, space in enumerate(spaces):
        rows[views == view] = space.reconstruct(coordinates[views == view])
    return rows


def joint(spaces: Sequence[Subspace]) -> Subspace:
    """One space that holds them all. In it, two faces of one view are as far apart as in that view's space."""
    return pca(np.concatenate([part for space in spaces for part in (space.mean[None], space.mean + space.axes)]))[0]


def project_jointly(spaces: Sequence[Subspace], whole: Subspace, rows: Array) -> Array:
    """Each row as its view rebuilds it, in the joint space; then its residual."""
    parts = []
    for block in blocks(len(rows), 512):
        views, projected = project_best(spaces, rows[block])
        coordinates = (rebuilt(spaces, views, projected[:, :-1]) - whole.mean) @ whole.axes.T
        parts.append(np.column_stack([coordinates, projected[:, -1]]))
    return np.concatenate(parts)

"""How near a stranger comes, and so where to draw the line between a name and `unknown`."""

import json
import os
from typing import NamedTuple

import numpy as np

from facerec.arrays import Array
from facerec.recognition import neighbors
from facerec.recognition.index import Index, build_index
from facerec.recognition.pca import pca
from facerec.recognition.settings import Settings
from facerec.recognition.space import Decomposition, Space
from facerec.recognition.thresholds import RATES, tail_quantiles

LEAST_PEOPLE = 12  # with fewer, the gallery's own figures are noisier than those measured for the method
FOLDS, ENOUGH_STRANGERS, PICTURES_EACH = 5, 1000, 10
MEASURED = os.path.join(os.path.dirname(__file__), "measured_thresholds.json")


class Calibration(NamedTuple):
    thresholds: Array  # at RATES, for naming a face
    pair_thresholds: Array | None  # at RATES, for `verify`; None when the gallery was too small to calibrate on

    @property
    def from_gallery(self) -> bool:
        return self.pair_thresholds is not None


def calibrate(decomposition: Decomposition, index: Index, settings: Settings) -> Calibration:
    """Hold out whole people, learn without them, and see how near they come."""
    people = index.people
    everyone = np.flatnonzero(index.counts)
    if len(everyone) < LEAST_PEOPLE:
        return Calibration(measured_thresholds(len(everyone), settings) * scale_of(decomposition, index), None)
    folds = max(FOLDS, len(everyone) // ENOUGH_STRANGERS)
    asked = rank_within_person(people) < PICTURES_EACH  # so that no one person's pictures swamp the rest
    distances, pairs, tried, shares = [], [], [], []
    for held in (everyone[fold::folds] for fold in range(folds)):
        out = np.isin(people, held)
        strangers = np.flatnonzero(out & asked)[:ENOUGH_STRANGERS]
        without, projected = _unlearned(decomposition, ~out, strangers, settings)
        rest = build_index(without, people[~out], settings)
        distances.append(neighbors.nearest(rest.space.place(projected), rest.gallery, settings.metric, 1)[0][:, 0])
        pairs.append(_pair_distances(rest.space, projected, people[strangers]))
        tried.append(people[strangers])
        shares.append(1 - len(held) / len(everyone))
        if sum(map(len, distances)) >= 0.8 * ENOUGH_STRANGERS:
            break
    # A stranger had fewer people to be taken for than the whole gallery offers.
    rates = 1 - (1 - np.array(RATES)) ** np.mean(shares)
    nearest = np.concatenate(distances)
    trials = _independent_trials(nearest, np.concatenate(tried))
    return Calibration(
        tail_quantiles(nearest, rates, trials), tail_quantiles(np.concatenate(pairs), np.array(RATES), 2 * trials)
    )


def _unlearned(whole: Decomposition, kept: Array, held: Array, settings: Settings) -> tuple[Decomposition, Array]:
    """The decomposition of the `kept` rows, and the `held` rows' projection onto it, much as a new PCA would give them.

    A PCA that keeps many axes, but not all, spends some on the held-out faces themselves. The LDA would stretch those,
    and the faces would seem farther away than real strangers do. A second, small PCA drops them.
    """
    rest, projected = whole.rows(kept), whole.projected[held]
    axes = len(whole.basis.axes) if whole.basis else 0
    if settings.traits.shrinkage is None or not axes + 1 < len(kept) < 6 * axes:
        return rest, projected
    basis = pca(rest.projected[:, :-1], max(round(axes * kept.mean()), 1))[0]

    def again(rows: Array) -> Array:
        result = basis.project(rows[:, :-1])
        result[:, -1] = np.hypot(result[:, -1], rows[:, -1])
        return result

    return Decomposition(basis, again(rest.projected)), again(projected)


def _independent_trials(distances: Array, people: Array) -> float:
    """A person's studio pictures all fare alike, and count as one trial; their snapshots vary, and count as more."""
    _, people, counts = np.unique(people, return_inverse=True, return_counts=True)
    if counts.max() == 1 or distances.var() == 0:
        return len(counts)
    own_means = np.bincount(people, distances) / counts
    within = ((distances - own_means[people]) ** 2).sum() / (len(people) - len(counts))
    alike = max(1 - within / distances.var(ddof=1), 0)  # the intraclass correlation, in Kish's design effect
    return float(len(people) / (1 + ((counts**2).sum() / len(people) - 1) * alike))


def rank_within_person(people: Array) -> Array:
    """0 for each person's first row, 1 for the second, and so on."""
    order = np.argsort(people, kind="stable")
    ranks = np.empty(len(people), np.intp)
    ranks[order] = np.arange(len(people)) - np.searchsorted(people[order], people[order])
    return ranks


def _pair_distances(space: Space, projected: Array, people: Array) -> Array:
    # Steps of the golden ratio spread the pairs evenly over all that there are.
    places = np.arange(min(len(people) ** 2, 500)) * 0.6180339887 % 1
    pairs = np.array(np.divmod((places * len(people) ** 2).astype(int), len(people)))
    projected = projected[pairs[:, people[pairs[0]] != people[pairs[1]]]]
    if not space.basis:
        return space.pair_distances(projected, projected[..., :0])
    # Only the residuals' lengths are kept. Two people's residuals are close to perpendicular.
    return space.pair_distances(projected[..., :-1], projected[..., -1:] * np.eye(2, dtype=np.float32)[:, None])


def usual_length(vectors: Array, metric: str) -> float:
    return 1.0 if metric == "cosine" else float(neighbors.between(vectors, np.zeros(1), metric).mean())


def scale_of(decomposition: Decomposition, index: Index) -> float:
    """The unit of the measured thresholds. Cosines need none; otherwise it is the usual distance to another person."""
    space = index.space
    if space.metric == "cosine" or np.count_nonzero(index.counts) == 1:
        return usual_length(index.gallery, space.metric)
    some = decomposition.projected[:: max(len(index.people) // 200, 1)]
    return float(np.mean([ranked[1][1] for ranked in index.ranked(space.place(some), 2)]))


def measured_thresholds(people: int, settings: Settings) -> Array:
    """Thresholds at RATES for a gallery too small to calibrate on, from those that held on public face sets."""
    with open(MEASURED, encoding="utf-8") as file:
        table = json.load(file)[f"{settings.method} {settings.metric}"]
    sizes, rows = [int(size) for size in table], np.array(list(table.values()))
    return np.array([np.interp(people, sizes, column) for column in rows.T])

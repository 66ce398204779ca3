"""How near a stranger comes, and so where to draw the line between a name and `unknown`."""

import json
import math
import os
from typing import Any, NamedTuple

import numpy as np

from facerec.arrays import Array
from facerec.recognition import neighbors
from facerec.recognition.pca import pca
from facerec.recognition.recognizer import Decomposition, Recognizer, Space, learn
from facerec.recognition.settings import Settings

# Thresholds are kept at these rates. Between and beyond them, log distance is taken as linear in the rate's z-score.
RATES = (1e-4, 1e-3, 0.003, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 0.9)
LEAST_PEOPLE = 12  # with fewer, the gallery's own figures are noisier than those measured for the method
FOLDS, ENOUGH_STRANGERS, PICTURES_EACH = 5, 1000, 10
MEASURED = os.path.join(os.path.dirname(__file__), "measured_thresholds.json")


class Calibration(NamedTuple):
    thresholds: Array  # at RATES, for naming a face
    pair_thresholds: Array | None  # at RATES, for `verify`; None when the gallery was too small to calibrate on

    @property
    def from_gallery(self) -> bool:
        return self.pair_thresholds is not None


def _z(rates: Any) -> Array:
    from statistics import NormalDist

    return np.asarray(np.vectorize(NormalDist().inv_cdf)(rates))


def threshold_at(thresholds: Array, rate: float) -> float:
    if rate >= 1:
        return float(np.finfo(np.float32).max)
    if rate in RATES:
        return max(float(thresholds[RATES.index(rate)]), 1e-12)
    z, knots, logs = _z(rate), _z(RATES), np.log(np.maximum(thresholds, 1e-12))
    slope = (logs[1] - logs[0]) / (knots[1] - knots[0])
    return float(np.exp(np.interp(z, knots, logs) + slope * min(z - knots[0], 0)))


def calibrate(decomposition: Decomposition, recognizer: Recognizer, settings: Settings) -> Calibration:
    """Hold out whole people, learn without them, and see how near they come."""
    people = recognizer.people
    everyone = np.flatnonzero(recognizer.counts)
    if len(everyone) < LEAST_PEOPLE:
        return Calibration(measured_thresholds(len(everyone), settings) * scale_of(decomposition, recognizer), None)
    folds = max(FOLDS, len(everyone) // ENOUGH_STRANGERS)
    asked = rank_within_person(people) < PICTURES_EACH  # so that no one person's pictures swamp the rest
    distances, pairs, tried, shares = [], [], [], []
    for held in (everyone[fold::folds] for fold in range(folds)):
        out = np.isin(people, held)
        strangers = np.flatnonzero(out & asked)[:ENOUGH_STRANGERS]
        without, projected = _unlearned(decomposition, ~out, strangers, settings)
        rest = learn(without, people[~out], settings)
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
    if settings.recipe.shrinkage is None or not axes + 1 < len(kept) < 6 * axes:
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


def tail_quantiles(distances: Array, rates: Array, trials: float) -> Array:
    """The distances that new strangers would undercut at `rates`, given a sample worth so many independent `trials`.

    One pair of lookalikes yields many small distances, so the sample's own tail is trusted only as far out as about
    thirty trials reach. Past that comes a line fitted to the quantiles before it. A few people seldom include the rare
    close lookalike, so each rate is first made stricter, by as much as it took to meet 1% with 12 to 80 people.
    """
    logs, shares = np.sort(np.log(np.maximum(distances, 1e-9))), np.linspace(0, 1, len(distances))
    trusted = min(30 / trials, 0.12)
    fitted = np.linspace(trusted / 2, min(8 * trusted, 0.8), 30)
    line = np.polyfit(_z(fitted), np.interp(fitted, shares, logs), 1)
    z = _z(rates)
    z = z * (1 + z**2 / (1.3 * trials**0.5))
    sampled = np.interp([math.erfc(-each / 2**0.5) / 2 for each in z], shares, logs)
    return np.asarray(np.exp(np.sort(np.where(z < _z(trusted), np.polyval(line, z), sampled))))


def usual_length(vectors: Array, metric: str) -> float:
    return 1.0 if metric == "cosine" else float(neighbors.between(vectors, np.zeros(1), metric).mean())


def scale_of(decomposition: Decomposition, recognizer: Recognizer) -> float:
    """The unit of the measured thresholds. Cosines need none; otherwise it is the usual distance to another person."""
    space = recognizer.space
    if space.metric == "cosine" or np.count_nonzero(recognizer.counts) == 1:
        return usual_length(recognizer.gallery, space.metric)
    some = decomposition.projected[:: max(len(recognizer.people) // 200, 1)]
    return float(np.mean([ranked[1][1] for ranked in recognizer.ranked(space.place(some), 2)]))


def measured_thresholds(people: int, settings: Settings) -> Array:
    """Thresholds at RATES for a gallery too small to calibrate on, from those that held on public face sets."""
    with open(MEASURED, encoding="utf-8") as file:
        table = json.load(file)[f"{settings.method} {settings.metric}"]
    sizes, rows = [int(size) for size in table], np.array(list(table.values()))
    return np.array([np.interp(people, sizes, column) for column in rows.T])


class HeldOut(NamedTuple):
    pictures: int
    right: float  # the share whose nearest person is the right one
    named: float  # the share that are also near enough to get the name


def held_out(decomposition: Decomposition, people: Array, settings: Settings, threshold: float) -> HeldOut | None:
    """A quick estimate: every fourth picture of each person is kept from the LDA and the gallery, and then named."""
    ranks = rank_within_person(people)
    tested = np.flatnonzero(ranks % 4 == 1)[:1000]
    if len(tested) < 5 or people.min() == people.max():
        return None
    kept = np.delete(np.arange(len(people)), tested)
    rest = learn(decomposition.rows(kept), people[kept], settings)
    votes = rest.vote(rest.space.place(decomposition.projected[tested]), settings.k)
    right = votes.people == people[tested]
    return HeldOut(len(tested), float(right.mean()), float((right & votes.accepted(threshold)).mean()))

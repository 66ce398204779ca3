"""How near a stranger comes, and so where to draw the line between a name and `unknown`."""

import json
import os
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from facerec import neighbors
from facerec.arrays import Array
from facerec.recognizer import Decomposition, Recognizer, Space, learn
from facerec.settings import Settings

# Thresholds are kept at these rates. Between and beyond them, log distance is taken as linear in the rate's z-score.
RATES = (1e-4, 1e-3, 0.003, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 0.9)
LEAST_PEOPLE = 12  # with fewer, the gallery's own figures are noisier than those measured for the method
FOLDS, ENOUGH_STRANGERS, PICTURES_EACH = 5, 1500, 10
MEASURED = os.path.join(os.path.dirname(__file__), "measured_thresholds.json")
_z = np.vectorize(NormalDist().inv_cdf)


@dataclass(frozen=True, eq=False)
class Calibration:
    thresholds: Array  # at RATES, for naming a face
    pair_thresholds: Array | None  # at RATES, for `verify`; None when the gallery was too small to calibrate on

    @property
    def from_gallery(self) -> bool:
        return self.pair_thresholds is not None


def threshold_at(thresholds: Array, rate: float) -> float:
    if rate >= 1:
        return float(np.finfo(np.float32).max)
    z, knots, logs = _z(rate), _z(RATES), np.log(np.maximum(thresholds, 1e-12))
    slope = (logs[1] - logs[0]) / (knots[1] - knots[0])
    return float(np.exp(np.interp(z, knots, logs) + slope * min(z - knots[0], 0)))


def calibrate(decomposition: Decomposition, recognizer: Recognizer, settings: Settings) -> Calibration:
    """Hold out whole people, learn without them, and see how near they come."""
    people = recognizer.people
    everyone = np.random.default_rng(0).permutation(np.flatnonzero(recognizer.counts))
    if len(everyone) < LEAST_PEOPLE:
        return Calibration(measured_thresholds(recognizer.gallery, len(everyone), settings), None)
    folds = max(FOLDS, len(everyone) // (ENOUGH_STRANGERS // 2))
    asked = rank_within_person(people) < PICTURES_EACH  # so that no one person's pictures swamp the rest
    distances, pairs, tried, shares = [], [], 0, []
    for held in np.array_split(everyone, folds):
        out = np.isin(people, held)
        rest = learn(decomposition.rows(~out), people[~out], settings)
        strangers = np.flatnonzero(out & asked)[:ENOUGH_STRANGERS]
        projected = decomposition.projected[strangers]
        distances.append(neighbors.nearest(rest.space.place(projected), rest.gallery, settings.metric, 1)[0][:, 0])
        pairs.append(_pair_distances(rest.space, projected, people[strangers]))
        tried += len(set(people[strangers].tolist()))
        shares.append(1 - len(held) / len(everyone))
        if sum(map(len, distances)) >= ENOUGH_STRANGERS:
            break
    # A stranger had fewer people to be taken for than the whole gallery offers.
    rates = 1 - (1 - np.array(RATES)) ** np.mean(shares)
    return Calibration(
        tail_quantiles(np.concatenate(distances), rates, tried),
        tail_quantiles(np.concatenate(pairs), np.array(RATES), 2 * tried),
    )


def rank_within_person(people: Array) -> Array:
    """0 for each person's first row, 1 for the second, and so on."""
    order = np.argsort(people, kind="stable")
    ranks = np.empty(len(people), np.intp)
    ranks[order] = np.arange(len(people)) - np.searchsorted(people[order], people[order])
    return ranks


def _pair_distances(space: Space, projected: Array, people: Array) -> Array:
    pairs = np.random.default_rng(0).integers(len(people), size=(2, min(len(people) ** 2, 500)))
    projected = projected[pairs[:, people[pairs[0]] != people[pairs[1]]]]
    if not space.basis:
        return space.pair_distances(projected, projected[..., :0])
    # Only the residuals' lengths are kept. Two people's residuals are close to perpendicular.
    return space.pair_distances(projected[..., :-1], projected[..., -1:] * np.eye(2, dtype=np.float32)[:, None])


def tail_quantiles(distances: Array, rates: Array, people: int) -> Array:
    """The distances that new strangers would undercut at `rates`, given those of so many `people`.

    One pair of lookalikes yields many small distances, so the sample's own tail is trusted only as far out as about
    ten people reach. Past that it is extended, with Student's allowance for the uncertain slope.
    """
    logs = np.log(np.maximum(distances, 1e-9))
    anchor = min(10 / people, 0.12)
    edge, middle = np.quantile(logs, [anchor, min(anchor * 8, 0.5)])
    slope = (middle - edge) / (_z(min(anchor * 8, 0.5)) - _z(anchor))
    z = _z(rates)
    extended = edge + slope * (z * (1 + (z**2 + 1) / (4 * people)) - _z(anchor))
    return np.asarray(np.exp(np.where(rates < anchor, extended, np.quantile(logs, rates))))


def scale_of(gallery: Array, metric: str) -> float:
    """The unit of the measured thresholds: the usual length of a gallery vector under the metric."""
    return 1.0 if metric == "cosine" else float(neighbors.between(gallery, np.zeros(1), metric).mean())


def measured_thresholds(gallery: Array, people: int, settings: Settings) -> Array:
    """Thresholds at RATES for a gallery too small to calibrate on, from those that held on public face sets."""
    with open(MEASURED, encoding="utf-8") as file:
        table = json.load(file)[f"{settings.method} {settings.metric}"]
    sizes, rows = [int(size) for size in table], np.array(list(table.values()))
    return np.array([np.interp(people, sizes, column) for column in rows.T]) * scale_of(gallery, settings.metric)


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
    return HeldOut(
        len(tested), float(right.mean()), float((right & votes.agreed & (votes.distances <= threshold)).mean())
    )

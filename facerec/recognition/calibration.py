"""Where to draw the line between a name and `unknown`: what the gallery shows, blended with the method's reference."""

from typing import NamedTuple

import numpy as np

from facerec.arrays import Array, rank_within
from facerec.recognition.doubts import Doubts, find_doubts
from facerec.recognition.index import Index
from facerec.recognition.reference import reference_for
from facerec.recognition.settings import Settings
from facerec.recognition.space import Decomposition
from facerec.recognition.strangers import as_strangers
from facerec.recognition.thresholds import RATES, middle_quantiles, tail_quantiles

PICTURES_EACH = 10  # so that no one person's pictures swamp the rest
SOON = 11 / 3  # people, beyond two, from whom the usual stranger's distance counts for half


class Calibration(NamedTuple):
    thresholds: Array  # at RATES, for a usual face
    set_aside: Array  # rows that are so clearly someone else that they get no vote
    doubts: Doubts | None = None  # a saved model does not keep them


def tightening(first: Array, second: Array) -> Array:
    """By two faces' crowding. Faces that are far from the whole reference may be of a kind it lacks, so that loosens
    nothing."""
    return np.asarray(np.maximum(first + second, 0))


def gallery_share(people: int, settings: Settings) -> float:
    """How much of the thresholds comes from the gallery's own people, and not from the reference."""
    evidence = (max(people - 2, 0) / reference_for(settings).worth) ** 2.5
    return float(evidence / (evidence + 1))


def _blended(prior: Array, own: Array, people: int, settings: Settings) -> Array:
    """A few people say little of the rare lookalike, but soon show if the usual stranger is nearer than expected."""
    prior, middle, share = np.maximum(prior, 1e-9), RATES.index(0.5), gallery_share(people, settings)
    sooner = max((people - 2) / (people - 2 + SOON) - share, 0)
    return np.asarray(prior * (own / prior) ** share * min(own[middle] / prior[middle], 1) ** sooner)


def calibrate(decomposition: Decomposition, index: Index, settings: Settings) -> Calibration:
    reference, people, embeds = reference_for(settings), index.people, settings.traits.embeds
    prior, folds = reference.thresholds(index, decomposition), list(as_strangers(decomposition, index, settings))
    if not folds:
        return Calibration(prior, np.empty(0, np.intp), Doubts({}, []))
    rows, nearest = np.concatenate([fold.rows for fold in folds]), np.concatenate([fold.nearest for fold in folds])
    crowding = np.zeros(len(people))
    involved = np.flatnonzero(np.bincount(np.concatenate([rows, nearest])))
    crowding[involved] = reference.crowding(index.gallery[involved])
    found = np.concatenate([fold.distances for fold in folds])
    distances = reference.moved(found, tightening(crowding[rows], crowding[nearest]))

    # A stranger had fewer people to be taken for than the whole gallery offers.
    rates = 1 - (1 - np.array(RATES)) ** np.mean([fold.share for fold in folds])

    def blended(own: Array) -> Array:
        return _blended(prior, own, index.headcount, settings)

    # A wrong label makes one person seem to be two strangers who look alike, so those faces say nothing.
    rough = blended(middle_quantiles(distances, rates))
    # Measured thresholds are strict enough for any set of faces, however many of these labels are wrong.
    doubts = find_doubts(folds, distances, rough if embeds else np.maximum(rough, prior), reference, embeds)
    kept = ~np.isin(rows, list(doubts.suspects)) & ~np.isin(nearest, list(doubts.suspects))
    pairs = np.sort([people[rows], people[nearest]], axis=0).astype(np.int64)
    kept &= ~np.isin(pairs[0] << 32 | pairs[1], [first << 32 | second for first, second in doubts.doubles])
    ranks, counts = rank_within(people[rows], np.arange(len(rows))), np.bincount(people[rows])[people[rows]]
    kept &= ranks * PICTURES_EACH % counts < PICTURES_EACH  # evenly spread, if there are more
    if embeds and doubts.suspects:  # they would make their two people seem alike
        trusted = np.delete(np.arange(len(people)), list(doubts.suspects))
        prior = (
            reference.thresholds(Index(index.space, index.gallery[trusted], people[trusted]), decomposition)
            if len(trusted)
            else prior
        )
    thresholds = prior
    if kept.sum() > 2:
        thresholds = blended(
            tail_quantiles(distances[kept], rates, _independent_trials(distances[kept], people[rows[kept]]))
        )
    misfiled = [row for row, person in doubts.suspects.items() if embeds and person is not None]
    return Calibration(thresholds, np.array(misfiled, np.intp), doubts)


def _independent_trials(distances: Array, people: Array) -> float:
    """A person's studio pictures all fare alike, and count as one trial; their snapshots vary, and count as more."""
    _, people, counts = np.unique(people, return_inverse=True, return_counts=True)
    if counts.max() == 1 or distances.var() == 0:
        return len(counts)
    own_means = np.bincount(people, distances) / counts
    within = ((distances - own_means[people]) ** 2).sum() / (len(people) - len(counts))
    alike = max(1 - within / distances.var(ddof=1), 0)  # the intraclass correlation, in Kish's design effect
    return float(len(people) / (1 + ((counts**2).sum() / len(people) - 1) * alike))

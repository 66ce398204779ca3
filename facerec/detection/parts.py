"""Choosing the eyes, nose and mouth corners of one face from the peaks of their templates' responses."""

import math
from typing import NamedTuple

import numpy as np

from facerec.arrays import Array
from facerec.geometry import UNIT_LANDMARKS, fit_similarity

PEAKS = 3
PEAK_RADIUS = 0.12  # in faces, like every length here
SLACK = 0.11  # how far the step from one part to another usually is from the unit face's
MISSING = 3.5  # the cost of doing without a part


class Peak(NamedTuple):
    place: complex
    cost: float  # minus the log of its share of the response


def peaks(logits: Array, places: Array) -> list[list[Peak]]:
    """The strongest peaks of each part. Both arrays are (cells, parts): each cell's response, and where it points."""
    shares = np.exp(logits - logits.max(axis=0))
    shares /= shares.sum(axis=0)
    parts = np.arange(shares.shape[1])
    found: list[list[Peak]] = [[] for _ in parts]
    for _ in range(PEAKS):
        votes = shares * (np.abs(places - places[shares.argmax(axis=0), parts]) < PEAK_RADIUS)
        for part, share, place in zip(found, votes.sum(axis=0), (votes * places).sum(axis=0), strict=True):
            if share > math.exp(-MISSING):
                part.append(Peak(complex(place / share), -math.log(share)))
        shares = shares - votes
        if shares.sum(axis=0).max() < math.exp(-MISSING):
            break
    return found


def assign(candidates: list[list[Peak]]) -> Array:
    """The five landmarks that best trade response against a face's geometry. A part left out is placed by the rest.

    Branch and bound: a cost only grows as parts are added, so a branch ends once it is dearer than the best so far.
    """
    expected: list[complex] = UNIT_LANDMARKS.tolist()
    best: dict[int, complex] = {}
    best_cost = math.inf

    def extend(part: int, chosen: dict[int, complex], cost: float) -> None:
        nonlocal best, best_cost
        if cost >= best_cost:
            return
        if part == len(expected):
            best, best_cost = chosen, cost
            return
        for place, own in candidates[part]:
            strain = sum(abs(place - expected[part] - at + expected[other]) ** 2 for other, at in chosen.items())
            extend(part + 1, {**chosen, part: place}, cost + own + strain / (len(expected) * SLACK**2))
        extend(part + 1, chosen, cost + MISSING)

    extend(0, {}, 0)
    landmarks, parts, places = UNIT_LANDMARKS.copy(), list(best), np.array(list(best.values()))
    if 2 < len(best) < len(expected):
        centre, axis = fit_similarity(UNIT_LANDMARKS[parts], places)
        landmarks = centre + axis * landmarks
    landmarks[parts] = places
    return landmarks

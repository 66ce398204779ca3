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
DEPTHS = np.array([-0.04, -0.04, 0.15, -0.04, -0.04])  # of the landmarks, toward the camera
# Their places when the head faces the camera, and when it is turned by 60 degrees either way.
VIEWS = [
    UNIT_LANDMARKS + (math.cos(turn) - 1) * UNIT_LANDMARKS.real + math.sin(turn) * DEPTHS for turn in (0, 1.05, -1.05)
]
TURNED = 0.3  # the cost of taking a head to be turned


class Peak(NamedTuple):
    place: complex
    cost: float  # minus the log of its share of the response


def peaks(logits: Array, places: Array) -> list[list[list[Peak]]]:
    """The strongest peaks of each part of each face.

    Both arrays are (faces, parts, cells): each cell's response, the best being 0, and where it points.
    """
    shares, least = np.exp(np.ascontiguousarray(logits)), math.exp(-MISSING)
    shares /= shares.sum(axis=2, keepdims=True)
    found: list[list[list[Peak]]] = [[[] for _ in face] for face in shares]
    faces, parts = np.indices(shares.shape[:2]).reshape(2, -1)
    shares, places = shares.reshape(len(faces), -1), places.reshape(len(faces), -1)
    for _ in range(PEAKS):
        votes = shares * (np.abs(places - places[np.arange(len(places)), shares.argmax(axis=1), None]) < PEAK_RADIUS)
        totals, middles = votes.sum(axis=1).tolist(), (votes * places).sum(axis=1).tolist()
        for face, part, share, place in zip(faces, parts, totals, middles, strict=True):
            if share > least:
                found[face][part].append(Peak(place / share, -math.log(share)))
        shares = shares - votes
        left = shares.sum(axis=1) > least
        faces, parts, shares, places = faces[left], parts[left], shares[left], places[left]
    return found


def assign(candidates: list[list[Peak]]) -> Array:
    """The five landmarks that best trade response against a face's geometry. A part left out is placed by the rest.

    Branch and bound: a cost only grows as parts are added, so a branch ends once it is dearer than the best so far.
    """
    usual = VIEWS[0]
    best: dict[int, complex] = {}
    best_cost = math.inf

    def extend(expected: list[complex], part: int, chosen: dict[int, complex], cost: float) -> None:
        nonlocal best, best_cost, usual
        if cost >= best_cost:
            return
        if part == len(expected):
            best, best_cost, usual = chosen, cost, np.array(expected)
            return
        for place, own in candidates[part]:
            strain = sum(abs(place - expected[part] - at + expected[other]) ** 2 for other, at in chosen.items())
            extend(expected, part + 1, {**chosen, part: place}, cost + own + strain / (len(expected) * SLACK**2))
        extend(expected, part + 1, chosen, cost + MISSING)

    for number, view in enumerate(VIEWS):
        extend(view.tolist(), 0, {}, TURNED if number else 0)
    landmarks, parts, places = usual.copy(), list(best), np.array(list(best.values()))
    if 2 < len(best) < len(usual):
        centre, axis = fit_similarity(usual[parts], places)
        landmarks = centre + axis * landmarks
    landmarks[parts] = places
    return np.asarray(landmarks)

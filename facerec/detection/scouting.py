"""Quick looks by the learned search, which say where any detector's further work may pay."""

import math

import numpy as np
from PIL import Image

from facerec.arrays import Array
from facerec.detection import search
from facerec.detection.verifying import first_looks
from facerec.detection.weights import load_weights
from facerec.geometry import Sampler, corrected, merged

SPECK = 10  # the side at which a face is suspected reliably
SUSPECTED, LIKELY = -1.7, 0.0  # the search's logits
HOPELESS, PLAUSIBLE = -4, 0.5  # the verifier's
MOST_SIGHTINGS, COARSE_PIXELS = 4000, 60_000


def suspects(small: Image.Image, largest: float, fine: Image.Image) -> Array:
    """The centres, in the small copy, of what may be faces from a speck up to this side. The verifier has a look at
    each in the fine copy, since foliage and gravel are full of specks."""
    weights, zoom = load_weights("learned"), fine.width / small.width
    (seen,) = search.sightings([[np.asarray(small.convert("L"))]], weights)
    logits = np.where(np.abs(seen.poses[:, 1]) < largest, seen.logits.max(axis=1), -np.inf)
    best = np.argsort(-logits, kind="stable")[: min(np.count_nonzero(logits > SUSPECTED), MOST_SIGHTINGS)]
    if not len(best):
        return np.empty(0, complex)
    poses, sampler = merged(seen.poses[best], logits[best])[0] * zoom, Sampler(fine.convert("L"))
    for least in (HOPELESS, PLAUSIBLE):  # a speck's pose is rough, so the second look is the better
        verdicts = first_looks([sampler] * len(poses), poses, weights)
        poses = corrected(poses, verdicts[:, 1:5])[verdicts[:, 0] > least]
    return np.asarray(poses[:, 0] / zoom)


def likely_turn(image: Image.Image) -> int:
    """The quarter turn, in degrees clockwise, at which a reduced copy best shows a face; 0 if no other does better."""
    factor = min(max(math.sqrt(image.width * image.height / COARSE_PIXELS), 1.7), 4)
    size = math.ceil(image.width / factor), math.ceil(image.height / factor)
    small = image.resize(size, Image.Resampling.BILINEAR, reducing_gap=1.5).convert("L")

    def best(degrees: int) -> float:
        levels = search.octaves(Sampler(small.rotate(degrees, expand=True)))
        (seen,) = search.sightings([levels], load_weights("learned"))
        return float(seen.logits[:, 0].max(initial=LIKELY))

    logit, degrees = max((best(degrees), degrees) for degrees in (90, 180, 270))
    return degrees if logit > LIKELY and logit > best(0) else 0

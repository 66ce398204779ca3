"""Who a face is, and whether two faces are one person."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from typing import Any, NamedTuple, Unpack

import numpy as np

from facerec.api.results import Candidate, Classification, results
from facerec.arrays import Array
from facerec.errors import FacerecError
from facerec.extraction.reading import ReadOptions, Seen, features_of, workers_for
from facerec.files import Path, Paths, as_strings
from facerec.inputs.walk import find_pictures
from facerec.model.model import Model
from facerec.parallel.blas import one_thread
from facerec.recognition import neighbors
from facerec.recognition.calibration import measured_thresholds, threshold_at, usual_length
from facerec.recognition.pca import as_floats
from facerec.recognition.recognizer import Space
from facerec.recognition.settings import check_rate

LARGE_GALLERY = 5_000_000  # values; searching more takes longer than reading the pictures
BLANK = 2  # grey levels from the darkest pixel to the lightest


def classify(
    model: Model,
    pictures: Paths,
    *,
    top: int | None = None,
    false_accept: float | None = None,
    threshold: float | None = None,
    **options: Unpack[ReadOptions],
) -> Iterator[Classification]:
    """Name each face in `pictures` (files and folders), in order. A face that is like no one is `unknown`."""
    _check_threshold(threshold, false_accept)
    limit = model.threshold(false_accept) if threshold is None else threshold
    large = model.recognizer.gallery.size > LARGE_GALLERY
    reader = model.optics.reader(model.settings.method, options)
    batches = reader.read(find_pictures(as_strings(pictures)), workers_for(options), gather=neighbors.QUERIES * large)

    def named(batch: list[Seen]) -> list[list[dict[str, Any]]]:
        with nullcontext() if large else one_thread():
            return [[fields] for fields in _named(model, batch, limit, top)]

    return (row for batch in batches for row in results(Classification, batch, partial(named, batch)))


def _check_threshold(threshold: float | None, false_accept: float | None) -> None:
    if threshold is not None and false_accept is not None:
        raise FacerecError("give --false-accept or --threshold, not both")
    if threshold is not None and not 0 <= threshold < np.inf:
        raise FacerecError(f"--threshold must be a number from 0 up, not {threshold}")


def _named(model: Model, batch: list[Seen], threshold: float, top: int | None) -> Iterator[dict[str, Any]]:
    recognizer = model.recognizer
    vectors = recognizer.space.locate(features_of(batch))
    votes = recognizer.vote(vectors, model.settings.k)
    matches = votes.accepted(threshold) & ~_blank(model, batch)
    ranked = recognizer.ranked(vectors, top) if top else None
    for index, (person, distance) in enumerate(zip(votes.people.tolist(), votes.distances.tolist(), strict=True)):
        yield {
            "status": "match" if matches[index] else "unknown",
            "label": model.names[person] if matches[index] else None,
            "nearest": model.names[person],
            "distance": distance,
            "threshold": threshold,
            "top": ranked and [Candidate(model.names[each], far) for each, far in ranked[index]],
        }


def _blank(model: Model, batch: list[Seen]) -> Array:
    """A blank picture shows no one, though it may lie nearer to every face than a stranger does."""
    pixels = np.stack([face for seen in batch for face in seen.pixels])
    return np.asarray((np.ptp(pixels, axis=(1, 2)) <= BLANK) & model.settings.recipe.needs_contrast)


class Verdict(NamedTuple):
    same: bool
    distance: float
    threshold: float


def verify(
    model: Model,
    first: Path,
    second: Path,
    *,
    false_accept: float | None = None,
    threshold: float | None = None,
    **options: Unpack[ReadOptions],
) -> Verdict:
    """Whether two pictures show one person, who need not be in the model. The rate is for one pair of strangers."""
    _check_threshold(threshold, false_accept)
    rate = model.settings.false_accept if false_accept is None else false_accept
    check_rate(rate)
    reader = model.optics.reader(model.settings.method, options, subject_only=True)
    pair = reader.batch([*as_strings([first, second])], "")
    for seen in pair:
        if seen.error or len(seen.faces) != 1:
            shown = f"{len(seen.faces)} faces; crop it to one" if seen.faces else "no face that could be found"
            raise FacerecError(seen.error or f"{seen.path} shows {shown}")
    features, space, thresholds = (
        as_floats(features_of(pair)),
        model.recognizer.space,
        model.calibration.pair_thresholds,
    )
    if thresholds is None:
        # A few people's space says little about others, so compare as a gallery of one picture would.
        vectors = Space(space.metric).place(features)
        distance = float(neighbors.between(vectors[0], vectors[1], space.metric))
        thresholds = measured_thresholds(1, model.settings) * usual_length(vectors, space.metric)
    else:
        coordinates = space.basis.project(features)[:, :-1] if space.basis else features
        residuals = features - space.basis.reconstruct(coordinates) if space.basis else features[:, :0]
        distance = float(space.pair_distances(coordinates[:, None], residuals[:, None])[0])
    limit = threshold_at(thresholds, rate) if threshold is None else threshold
    return Verdict(distance <= limit and not _blank(model, pair).any(), distance, limit)

"""Grouping the faces in unlabelled photos by person."""

from dataclasses import replace
from importlib.util import find_spec
from typing import Unpack

import numpy as np

from facerec.api.keywords import checked
from facerec.api.rows import Grouping, rows_of
from facerec.arrays import Array, unit_rows
from facerec.errors import FacerecError, check_choice
from facerec.extraction.options import ReadOptions, workers_for
from facerec.extraction.plan import choose_plan
from facerec.extraction.records import FaceRecord, PictureRecord, faces_in, features_of
from facerec.extras import require
from facerec.features.methods import DEFAULT_METHOD
from facerec.inputs.listing import list_pictures
from facerec.inputs.memory import Pictures
from facerec.notices import count, log
from facerec.recognition.clustering import ALGORITHMS
from facerec.recognition.pca import pca
from facerec.recognition.settings import Settings

COMPONENTS = 128


@checked
def cluster(
    pictures: Pictures,
    method: str | None = None,
    *,
    people: int | None = None,
    algorithm: str = "agglomerative",
    threshold: float | None = None,
    **options: Unpack[ReadOptions],
) -> list[Grouping]:
    """A row for each face, with the number of its group. The method is `deep` if that is installed."""
    check_choice("--algorithm", algorithm, tuple(ALGORITHMS))
    if people and (threshold is not None or algorithm == "meanshift"):
        raise FacerecError("--people cannot go with --threshold or meanshift, which decide the count themselves")
    if algorithm != "agglomerative":
        require("sklearn", "cluster")
    method = method or ("deep" if find_spec("onnxruntime") and find_spec("onnx") else DEFAULT_METHOD)
    traits = Settings(method).traits
    log.info("Using --method %s.%s", method, "" if traits.embeds else " The deep method groups photos far better.")
    listed_pictures = list_pictures(pictures)
    # In a collection with few faces, the rest is scenery rather than objects to be grouped.
    _, extractor = choose_plan(listed_pictures, method, None, options, maybe_objects=not traits.for_faces)
    everything, features = list[PictureRecord](), []
    for batch in extractor.extract(listed_pictures, workers_for(options)):
        features += [features_of(faces_in(batch))] if faces_in(batch) else []
        everything += [replace(each, faces=[FaceRecord(f.geometry, f.whole) for f in each.faces]) for each in batch]
    faces = sum(map(len, features))
    if people is not None and not 1 <= people <= faces:
        raise FacerecError(f"--people {people} does not fit: the pictures show {count(faces, 'face')}")
    groups, limit = [], traits.group_limit if threshold is None else max(threshold, 1e-6)
    if features:
        vectors = np.concatenate(features) if traits.embeds else _distinctive(np.concatenate(features))
        groups = ALGORITHMS[algorithm](vectors, limit, people).tolist()
    return list(rows_of(Grouping, everything, lambda _: ([{"group": group or None}] for group in groups)))


def _distinctive(features: Array) -> Array:
    """Classical features are mostly what all faces share, then pose and light. Take away the one and damp the other."""
    space, projected = pca(features, COMPONENTS)
    if not len(space.axes):
        return np.ones((len(features), 1), np.float32)  # all the faces are the same
    return unit_rows(projected[:, :-1] / space.eigenvalues.astype(np.float32) ** 0.25)

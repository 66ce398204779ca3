"""Grouping the faces in unlabelled photos by person."""

from importlib.util import find_spec
from typing import Unpack

import numpy as np

from facerec.api.results import Grouping, results
from facerec.arrays import Array, unit_rows
from facerec.errors import FacerecError, check_choice
from facerec.extraction.optics import choose_optics
from facerec.extraction.reading import ReadOptions, Seen, features_of, workers_for
from facerec.extras import require
from facerec.features.methods import DEFAULT_METHOD, METHODS
from facerec.files import Paths, as_strings
from facerec.inputs.walk import find_pictures
from facerec.notices import count, log
from facerec.recognition.clustering import ALGORITHMS
from facerec.recognition.pca import pca

# Groups stop merging at this mean cosine distance.
DEEP_LIMIT, CLASSICAL_LIMIT = 0.62, 0.8
COMPONENTS = 128


def cluster(
    pictures: Paths,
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
    check_choice("--method", method, tuple(METHODS))
    deep = bool(METHODS[method].network)
    log.info("Using --method %s.%s", method, "" if deep else " The deep method groups photos far better.")
    paths = [path for path in find_pictures(as_strings(pictures)) if path is not None]
    # In a collection with few faces, the rest is scenery rather than objects to be grouped.
    _, reader = choose_optics(paths, method, None, options, maybe_objects=not METHODS[method].needs_contrast)
    everything, features = list[Seen](), []
    for batch in reader._replace(subject_only=False).read(paths, workers_for(options)):
        features += [features_of(batch)] if any(seen.faces for seen in batch) else []
        everything += [Seen(seen.path, seen.size, seen.faces, error=seen.error) for seen in batch]
    faces = sum(map(len, features))
    if people is not None and not 1 <= people <= faces:
        raise FacerecError(f"--people {people} does not fit: the pictures show {count(faces, 'face')}")
    groups, limit = [], (DEEP_LIMIT if deep else CLASSICAL_LIMIT) if threshold is None else max(threshold, 1e-6)
    if features:
        vectors = np.concatenate(features) if deep else _distinctive(np.concatenate(features))
        groups = ALGORITHMS[algorithm](vectors, limit, people).tolist()
    return list(results(Grouping, everything, lambda: ([{"group": group or None}] for group in groups)))


def _distinctive(features: Array) -> Array:
    """Classical features are mostly what all faces share, then pose and light. Take away the one and damp the other."""
    space, projected = pca(features, COMPONENTS)
    if not len(space.axes):
        return np.ones((len(features), 1), np.float32)  # all the faces are the same
    return unit_rows(projected[:, :-1] / space.eigenvalues.astype(np.float32) ** 0.25)

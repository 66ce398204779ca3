"""Grouping the faces in unlabelled photos by person."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Unpack

import numpy as np

from facerec.api.classify import predicted
from facerec.api.keywords import checked
from facerec.api.rows import Result, results_of
from facerec.api.storage import ModelOrPath, opened
from facerec.arrays import Array, unit_rows
from facerec.errors import FacerecError, check_choice
from facerec.extraction.options import ReadOptions, workers_for
from facerec.extraction.plan import choose_plan
from facerec.extraction.records import PictureRecord, faces_in, features_of, pictures_of, pixels_of
from facerec.extras import require
from facerec.features.likeness import BLURRED, sharpness, thumbnails
from facerec.features.methods import AUTO, FOR_FACES
from facerec.inputs.listing import list_pictures
from facerec.inputs.memory import Pictures
from facerec.model.model import Model
from facerec.notices import count, log
from facerec.recognition.clustering import ALGORITHMS, Crowd, group
from facerec.recognition.copies import originals_of
from facerec.recognition.linkage import as_points
from facerec.recognition.pca import pca
from facerec.recognition.recognizer import Bar
from facerec.recognition.reference import reference_for
from facerec.recognition.settings import Settings

COMPONENTS = 128
LEAST_FOUNDER = 32  # the side, in pixels, of a face that may found a group


@dataclass(kw_only=True, eq=False)
class Grouping(Result):
    """Which faces go with this one."""

    group: int | None = None  # from 1, largest first; None for a face that is like no other
    copy: bool = False  # of an earlier face: from a backup, an edit or a burst


@checked
def cluster(
    pictures: Pictures,
    method: str | None = None,
    *,
    model: ModelOrPath | None = None,
    every: float | None = None,
    people: int | None = None,
    algorithm: str = "agglomerative",
    threshold: float | None = None,
    **options: Unpack[ReadOptions],
) -> list[Grouping]:
    """A row for each face, with the number of its group. The method is `deep` if that is installed.

    With a `model`, only the faces that it does not know are grouped, by its own method.
    """
    check_choice("--algorithm", algorithm, tuple(ALGORITHMS))
    if people and (threshold is not None or algorithm == "meanshift"):
        raise FacerecError("--people cannot go with --threshold or meanshift, which decide the count themselves")
    if algorithm == "kmeans":
        require("sklearn", "cluster")
    known = None if model is None else opened(model)
    if known:
        if method not in (None, AUTO, known.settings.method):
            raise FacerecError(f"--method {method} cannot go with --model, whose method is {known.settings.method}")
        method = known.settings.method
    elif method is None or method == AUTO:
        method = "deep" if find_spec("onnxruntime") and find_spec("onnx") else FOR_FACES
    traits = Settings(method).traits
    log.info(
        "Using --method %s.%s",
        method,
        "" if traits.embeds else " The learned and deep methods group photos far better.",
    )
    listed_pictures = list_pictures(pictures, every)
    extractor = known.plan.extractor(options) if known else choose_plan(listed_pictures, method, None, options)[1]
    everything, parts = list[PictureRecord](), []
    for batch in extractor.extract(listed_pictures, workers_for(options)):
        batch = _strangers_only(known, batch) if known and faces_in(batch) else batch
        if found := faces_in(batch):
            pixels = pixels_of(found)
            parts.append((features_of(found), thumbnails(pixels), sharpness(pixels)))
        everything += [replace(each, faces=[face.placed_only() for face in each.faces]) for each in batch]
    faces = faces_in(everything)
    if people is not None and not 1 <= people <= len(faces):
        raise FacerecError(f"--people {people} does not fit: the pictures show {count(len(faces), 'face')}")
    rows, limit = [], traits.group_limit if threshold is None else max(threshold, 1e-6)
    if faces:
        features, small, sharp = map(np.concatenate, zip(*parts, strict=True))
        vectors = features if traits.embeds else _distinctive(features)
        large = np.array([face.whole or face.geometry.side >= LEAST_FOUNDER for face in faces])
        crowd = Crowd(
            points=as_points(vectors, reference_for(Settings(method)).crowding_together(vectors)),
            pictures=pictures_of(faces),
            originals=originals_of(small) if traits.for_faces else np.arange(len(faces)),
            clear=(large & (sharp >= BLURRED)) | (not traits.for_faces),
        )
        groups, copies = group(crowd, algorithm, limit, people), crowd.originals != np.arange(len(faces))
        rows = [[{"group": int(each) or None, "copy": bool(copy)}] for each, copy in zip(groups, copies, strict=True)]
    return list(results_of(Grouping, everything, lambda _: rows))


def _strangers_only(model: Model, batch: list[PictureRecord]) -> list[PictureRecord]:
    """A picture in which the model knows everyone gives no row."""
    named = iter(predicted(model, faces_in(batch), Bar()).named.tolist())
    rest = [replace(each, faces=[face for face in each.faces if not next(named)]) for each in batch]
    return [left for left, whole in zip(rest, batch, strict=True) if left.faces or not whole.faces]


def _distinctive(features: Array) -> Array:
    """Classical features are mostly what all faces share, then pose and light. Take away the one and damp the other.

    With nearly as many components as faces, every face would be at right angles to all the rest.
    """
    space, projected = pca(features, min(max(len(features) // 4, 2), COMPONENTS))
    if not len(space.axes):
        return np.ones((len(features), 1), np.float32)  # all the faces are the same
    return unit_rows(projected[:, :-1] / space.eigenvalues.astype(np.float32) ** 0.25)

"""Faces as coordinates."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from facerec.api.keywords import checked
from facerec.api.rows import Fields, Result, results_of
from facerec.api.storage import ModelOrPath, opened
from facerec.arrays import Array
from facerec.errors import FacerecError, check_choice
from facerec.extraction.options import ReadOptions, workers_for
from facerec.extraction.records import FaceRecord, features_of
from facerec.inputs.listing import stream_pictures
from facerec.inputs.memory import Pictures
from facerec.model.faceness import Faceness
from facerec.model.model import Model
from facerec.parallel.blas import one_thread
from facerec.recognition.pca import shortened
from facerec.recognition.views import project_best

SPACES = "face", "identity"


@dataclass(kw_only=True, eq=False)
class Projection(Result):
    """A face as coordinates."""

    residual: float | None = None
    coordinates: Array | None = None
    view: int | None = None
    is_face: bool | None = None  # these two only if a verdict is asked for
    threshold: float | None = None


def dimensions(model: Model, space: str, components: int | None = None) -> int:
    """How many coordinates a face has in that space."""
    check_choice("--space", space, SPACES)
    if space == "face":
        most = len(model.face_spaces[0].axes)
    else:
        most = model.recognizer.index.gallery.shape[1] - bool(model.recognizer.index.space.basis)
    if components is not None and not 0 <= components <= most:
        raise FacerecError(f"--components {components} is too many: the model's {space} space has {most}")
    return most if components is None else int(components)


@checked
def project(
    model: ModelOrPath,
    pictures: Pictures,
    *,
    components: int | None = None,
    space: str = "face",
    verdict: bool = False,
    threshold: float | None = None,
    **options: Unpack[ReadOptions],
) -> Iterator[Projection]:
    """Each face's coordinates on the eigenfaces, or in the space where the model compares faces, and the rest.

    With `verdict`, each row says whether it is near enough to face space to be a face: as near as the model's own
    faces are, or else within `threshold`.
    """
    if threshold is not None and not (verdict and threshold >= 0):
        raise FacerecError("--threshold is a distance of 0 or more, and goes with --verdict")
    if verdict and space != "face":
        raise FacerecError("--verdict is by the distance from face space, so it cannot go with --space identity")
    model = opened(model)
    kept, extractor = dimensions(model, space, components), model.plan.extractor(options, space == "identity")
    spaces = tuple(each.first(kept) for each in model.face_spaces) if space == "face" else ()
    faceness = Faceness(np.empty(0), threshold) if threshold is not None else None
    faceness = faceness or (Faceness.of(model, kept) if verdict else None)

    def projected(faces: list[FaceRecord]) -> list[list[Fields]]:
        features = features_of(faces)
        with one_thread():
            if spaces:
                views, rows = project_best(spaces, features)
            else:
                views, rows = model.views_of(features), shortened(model.recognizer.transform(features), kept)
        fields: list[Fields] = [
            {"coordinates": row[:-1], "residual": float(row[-1]), "view": model.view_number(view)}
            for row, view in zip(rows, views, strict=True)
        ]
        if faceness:
            for each, is_face in zip(fields, faceness.verdicts(spaces, features).tolist(), strict=True):
                each.update(is_face=is_face, threshold=faceness.threshold)
        return [[each] for each in fields]

    batches = extractor.extract(stream_pictures(pictures), workers_for(options))
    return (row for batch in batches for row in results_of(Projection, batch, projected))

"""Faces as coordinates."""

from collections.abc import Iterator
from typing import Unpack

from facerec.api.keywords import checked
from facerec.api.rows import Fields, Projection, rows_of
from facerec.api.storage import ModelOrPath, opened
from facerec.errors import FacerecError, check_choice
from facerec.extraction.options import ReadOptions, workers_for
from facerec.extraction.records import FaceRecord, features_of
from facerec.inputs.listing import stream_pictures
from facerec.inputs.memory import Pictures
from facerec.model.model import Model
from facerec.parallel.blas import one_thread
from facerec.recognition.pca import shortened

SPACES = "face", "identity"


def dimensions(model: Model, space: str, components: int | None = None) -> int:
    """How many coordinates a face has in that space."""
    check_choice("--space", space, SPACES)
    if space == "face":
        most = len(model.face_space.axes)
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
    **options: Unpack[ReadOptions],
) -> Iterator[Projection]:
    """Each face's coordinates on the eigenfaces, or in the space where the model compares faces, and the rest."""
    model = opened(model)
    kept, extractor = dimensions(model, space, components), model.plan.extractor(options, space == "identity")

    def projected(faces: list[FaceRecord]) -> list[list[Fields]]:
        with one_thread():
            if space == "face":
                rows = model.face_space.first(kept).project(features_of(faces))
            else:
                rows = shortened(model.recognizer.transform(features_of(faces)), kept)
        return [[{"coordinates": row[:-1], "residual": float(row[-1])}] for row in rows]

    batches = extractor.extract(stream_pictures(pictures), workers_for(options))
    return (row for batch in batches for row in rows_of(Projection, batch, projected))

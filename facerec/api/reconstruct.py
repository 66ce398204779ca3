"""Coordinates as faces."""

from collections.abc import Iterable, Iterator
from typing import Unpack

import numpy as np

from facerec.api.keywords import checked
from facerec.api.project import dimensions
from facerec.api.rows import Fields, Reconstruction, rows_of
from facerec.api.storage import ModelOrPath, opened
from facerec.extraction.options import ReadOptions, workers_for
from facerec.extraction.records import FaceRecord, pixels_of
from facerec.inputs.listing import stream_pictures
from facerec.inputs.memory import Pictures
from facerec.parallel.blas import one_thread
from facerec.recognition.pca import as_floats


@checked
def reconstruct(
    model: ModelOrPath,
    pictures: Pictures,
    *,
    components: int | Iterable[int] | None = None,
    **options: Unpack[ReadOptions],
) -> Iterator[Reconstruction]:
    """Each face rebuilt from the eigenfaces: a row for each count of `components`."""
    model, asked = opened(model), components if isinstance(components, Iterable) else [components]
    counts, space = [dimensions(model, "face", each) for each in asked], model.face_space

    def rebuilt(faces: list[FaceRecord]) -> list[list[Fields]]:
        originals = as_floats(pixels_of(faces))
        with one_thread():
            coordinates = space.project(originals.reshape(len(faces), -1))
            versions = [space.reconstruct(coordinates[:, :kept]).reshape(originals.shape) for kept in counts]
        return [
            [
                {
                    "components": kept,
                    "rmse": float(np.sqrt(np.mean((face - original) ** 2))),
                    "original": original,
                    "rebuilt": face,
                }
                for kept, face in zip(counts, own, strict=True)
            ]
            for original, *own in zip(originals, *versions, strict=True)
        ]

    extractor = model.plan.extractor(options, describing=False)
    batches = extractor.extract(stream_pictures(pictures), workers_for(options))
    return (row for batch in batches for row in rows_of(Reconstruction, batch, rebuilt))

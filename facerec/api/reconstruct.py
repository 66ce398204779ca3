"""Coordinates as faces."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from facerec.api.keywords import checked
from facerec.api.project import dimensions
from facerec.api.rows import Fields, Result, results_of
from facerec.api.storage import ModelOrPath, opened
from facerec.arrays import Array
from facerec.extraction.options import ReadOptions, workers_for
from facerec.extraction.records import FaceRecord, pixels_of
from facerec.inputs.listing import stream_pictures
from facerec.inputs.memory import Pictures
from facerec.parallel.blas import one_thread
from facerec.recognition.pca import as_floats
from facerec.recognition.views import project_best, rebuilt


@dataclass(kw_only=True, eq=False)
class Reconstruction(Result):
    """`original` and `rebuilt` are (height, width) grey values from 0 to 1; `rebuilt` is not clipped."""

    components: int | None = None
    rmse: float | None = None
    original: Array | None = None
    rebuilt: Array | None = None
    view: int | None = None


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
    counts, spaces = [dimensions(model, "face", each) for each in asked], model.face_spaces

    def described(faces: list[FaceRecord]) -> list[list[Fields]]:
        originals = as_floats(pixels_of(faces))
        rows: list[list[Fields]] = [[] for _ in faces]
        for kept in counts:
            with one_thread():
                views, projected = project_best(
                    [space.first(kept) for space in spaces], originals.reshape(len(faces), -1)
                )
                versions = rebuilt(spaces, views, projected[:, :-1]).reshape(originals.shape)
            for own, original, face, view in zip(rows, originals, versions, views, strict=True):
                rmse, number = float(np.sqrt(np.mean((face - original) ** 2))), model.view_number(view)
                own.append({"components": kept, "rmse": rmse, "original": original, "rebuilt": face, "view": number})
        return rows

    extractor = model.plan.extractor(options, describing=False)
    batches = extractor.extract(stream_pictures(pictures), workers_for(options))
    return (row for batch in batches for row in results_of(Reconstruction, batch, described))

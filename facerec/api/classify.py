"""Who a face is."""

from collections.abc import Iterator
from contextlib import nullcontext
from typing import Unpack

import numpy as np

from facerec.api.keywords import DecideOptions, checked
from facerec.api.rows import Candidate, Classification, Fields, results_of
from facerec.api.storage import ModelOrPath, opened
from facerec.errors import FacerecError
from facerec.extraction.options import ReadOptions, workers_for
from facerec.extraction.records import FaceRecord, PictureRecord, blanks_of, features_of, pictures_of
from facerec.inputs.listing import stream_pictures
from facerec.inputs.memory import Pictures
from facerec.model.model import Model
from facerec.parallel.blas import one_thread
from facerec.recognition import neighbors
from facerec.recognition.recognizer import Bar, Predictions

LARGE_GALLERY = 5_000_000  # values; searching more takes longer than reading the pictures


@checked
def classify(
    model: ModelOrPath,
    pictures: Pictures,
    *,
    top: int | None = None,
    every: float | None = None,
    **options: Unpack[DecideOptions],
) -> Iterator[Classification]:
    """Name each face in `pictures`, in order. A face that is like no one is `unknown`."""
    if top is not None and top < 1:
        raise FacerecError(f"--top must be at least 1, not {top}")
    model, bar = opened(model), Bar(options.get("false_accept"), options.get("threshold"))
    batches = faces_for(model, pictures, every, options)
    return (row for batch in batches for row in classified(model, batch, bar, top))


def faces_for(
    model: Model, pictures: Pictures, every: float | None, options: ReadOptions
) -> Iterator[list[PictureRecord]]:
    gather = neighbors.QUERIES * _is_large(model)
    return model.plan.extractor(options).extract(
        stream_pictures(pictures, every), workers_for(options), gather, pixels=False
    )


def _is_large(model: Model) -> bool:
    return bool(model.recognizer.index.gallery.size > LARGE_GALLERY)


def predicted(model: Model, faces: list[FaceRecord], bar: Bar) -> Predictions:
    with nullcontext() if _is_large(model) else one_thread():
        return model.recognizer.predict(features_of(faces), blanks_of(faces), bar, pictures_of(faces))


def classified(model: Model, batch: list[PictureRecord], bar: Bar, top: int | None = None) -> Iterator[Classification]:
    def named(faces: list[FaceRecord]) -> Iterator[list[Fields]]:
        answers = predicted(model, faces, bar)
        ranked = model.recognizer.voters[0].ranked(answers.vectors, top) if top else None
        columns = answers.people, answers.named, answers.distances, answers.thresholds, model.gallery.ids[answers.rows]
        views = model.views_of(features_of(faces))
        for index, (person, match, distance, threshold, face) in enumerate(
            zip(*map(np.ndarray.tolist, columns), strict=True)
        ):
            yield [
                {
                    "status": "match" if match else "unknown",
                    "label": model.names[person] if match else None,
                    "nearest": model.names[person],
                    "distance": distance,
                    "threshold": threshold,
                    "top": ranked and [Candidate(model.names[each], far) for each, far in ranked[index]],
                    "face": face,
                    "view": model.view_number(views[index]),
                }
            ]

    return results_of(Classification, batch, named)

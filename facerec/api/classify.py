"""Who a face is."""

from collections.abc import Iterator
from contextlib import nullcontext
from typing import Unpack

import numpy as np

from facerec.api.keywords import DecideOptions, checked
from facerec.api.rows import Candidate, Classification, Fields, rows_of
from facerec.api.storage import ModelOrPath, opened
from facerec.errors import FacerecError
from facerec.extraction.options import workers_for
from facerec.extraction.records import FaceRecord, features_of, pixels_of
from facerec.inputs.listing import stream_pictures
from facerec.inputs.memory import Pictures
from facerec.model.model import Model
from facerec.parallel.blas import one_thread
from facerec.recognition import neighbors
from facerec.recognition.recognizer import Bar

LARGE_GALLERY = 5_000_000  # values; searching more takes longer than reading the pictures


@checked
def classify(
    model: ModelOrPath, pictures: Pictures, *, top: int | None = None, **options: Unpack[DecideOptions]
) -> Iterator[Classification]:
    """Name each face in `pictures`, in order. A face that is like no one is `unknown`."""
    if top is not None and top < 1:
        raise FacerecError(f"--top must be at least 1, not {top}")
    model, bar = opened(model), Bar(options.get("false_accept"), options.get("threshold"))
    large = model.recognizer.index.gallery.size > LARGE_GALLERY
    extractor = model.plan.extractor(options)
    batches = extractor.extract(stream_pictures(pictures), workers_for(options), gather=neighbors.QUERIES * large)

    def named(faces: list[FaceRecord]) -> list[list[Fields]]:
        with nullcontext() if large else one_thread():
            return [[fields] for fields in _named(model, faces, bar, top)]

    return (row for batch in batches for row in rows_of(Classification, batch, named))


def _named(model: Model, faces: list[FaceRecord], bar: Bar, top: int | None) -> Iterator[Fields]:
    blank, pictures = model.plan.describer.blank(pixels_of(faces)), np.array([face.picture for face in faces])
    answers = model.recognizer.predict(features_of(faces), blank, bar, pictures)
    ranked = model.recognizer.voters[0].ranked(answers.vectors, top) if top else None
    for index, (person, named) in enumerate(zip(answers.people.tolist(), answers.named.tolist(), strict=True)):
        yield {
            "status": "match" if named else "unknown",
            "label": model.names[person] if named else None,
            "nearest": model.names[person],
            "distance": float(answers.distances[index]),
            "threshold": float(answers.thresholds[index]),
            "top": ranked and [Candidate(model.names[each], far) for each, far in ranked[index]],
            "face": int(model.gallery.ids[answers.rows[index]]),
        }

"""Where the faces in pictures are."""

from collections.abc import Iterator
from functools import partial
from typing import Unpack

from facerec.api.keywords import checked
from facerec.api.rows import Detection, Fields, rows_of
from facerec.api.storage import ModelOrPath, opened
from facerec.detection.base import Examples
from facerec.detection.detectors import ALIGNING, DEFAULT_DETECTOR, DEFAULT_WITH_MODEL, finder_for
from facerec.detection.finder import FaceFinder
from facerec.errors import FacerecError
from facerec.extraction.extractor import FaceExtractor
from facerec.extraction.options import ReadOptions, cache_path, workers_for
from facerec.extraction.records import FaceRecord
from facerec.inputs.listing import stream_pictures
from facerec.inputs.memory import Pictures
from facerec.model.model import Model

LANDMARKS = "left_eye", "right_eye", "nose", "mouth"


@checked
def detect(
    pictures: Pictures, model: ModelOrPath | None = None, *, every: float | None = None, **options: Unpack[ReadOptions]
) -> Iterator[Detection]:
    """Find the faces in `pictures`: with the built-in detector, or, given a model, by distance from its face space."""
    if options.get("faces") not in (None, "auto", "detect"):
        raise FacerecError(f"detect always looks for faces, so faces cannot be {options['faces']!r}")
    extractor = FaceExtractor(
        chosen_finder(None if model is None else opened(model), options), cache=cache_path(options)
    )
    batches = extractor.extract(stream_pictures(pictures, every), workers_for(options))
    return (row for batch in batches for row in rows_of(Detection, batch, partial(map, _described)))


def chosen_finder(model: Model | None, options: ReadOptions) -> FaceFinder:
    if model is None:
        return finder_for(options.get("detector") or DEFAULT_DETECTOR, options)
    if options.get("detector") in ALIGNING:
        raise FacerecError(f"--model cannot apply to --detector {options['detector']}, which has weights of its own")
    return finder_for(
        options.get("detector") or DEFAULT_WITH_MODEL,
        options,
        lambda: Examples(model.face_space.mean, model.face_space.axes, model.gallery.faces),
    )


def _described(record: FaceRecord) -> list[Fields]:
    face, landmarks = record.geometry, None
    if face.landmarks is not None:
        points = [*face.landmarks[:3].tolist(), complex(face.landmarks[3:].mean())]
        landmarks = {name: (round(at.real, 1), round(at.imag, 1)) for name, at in zip(LANDMARKS, points, strict=True)}
    return [{"score": round(face.score, 4), "angle": round(face.angle, 1) + 0.0, "landmarks": landmarks}]

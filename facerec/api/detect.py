"""Where the faces in pictures are."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Unpack

import numpy as np

from facerec.api.keywords import checked
from facerec.api.rows import Fields, Result, results_of
from facerec.api.storage import ModelOrPath, opened
from facerec.detection.base import Examples
from facerec.detection.detectors import ALIGNING, DEFAULT_DETECTOR, DEFAULT_WITH_MODEL, chosen, finder_for
from facerec.detection.finder import FaceFinder
from facerec.errors import FacerecError
from facerec.extraction.extractor import FaceExtractor
from facerec.extraction.options import ReadOptions, cache_path, workers_for
from facerec.extraction.records import FaceRecord, PictureRecord
from facerec.inputs.listing import stream_pictures
from facerec.inputs.memory import Pictures
from facerec.model.model import Model

LANDMARKS = "left_eye", "right_eye", "nose", "mouth"


@dataclass(kw_only=True, eq=False)
class Detection(Result):
    """Where a face is."""

    score: float | None = None
    angle: float | None = None  # degrees, clockwise
    landmarks: dict[str, tuple[float, float]] | None = None  # left_eye, right_eye, nose, mouth


@checked
def detect(
    pictures: Pictures,
    model: ModelOrPath | None = None,
    *,
    threshold: float | None = None,
    top: int | None = None,
    every: float | None = None,
    **options: Unpack[ReadOptions],
) -> Iterator[Detection]:
    """Find the faces in `pictures`: with the built-in detector, or, given a model, by distance from its face space.

    `threshold` is the least score of a face, from 0 to 1, and `top` keeps only so many of each picture's best.
    """
    if options.get("faces") not in (None, "auto", "detect"):
        raise FacerecError(f"detect always looks for faces, so faces cannot be {options['faces']!r}")
    if top is not None and top < 1:
        raise FacerecError(f"--top must be at least 1, not {top}")
    if threshold is not None and not 0 <= threshold <= 1:
        raise FacerecError(f"--threshold is a score from 0 to 1, not {threshold}")
    finder = chosen_finder(None if model is None else opened(model), options)
    finder = finder if threshold is None else replace(finder, detector=finder.detector.at(threshold))
    batches = FaceExtractor(finder, cache=cache_path(options)).extract(
        stream_pictures(pictures, every), workers_for(options)
    )
    best = ([_best(picture, top) for picture in batch] if top else batch for batch in batches)
    return (row for batch in best for row in results_of(Detection, batch, partial(map, _described)))


def chosen_finder(model: Model | None, options: ReadOptions) -> FaceFinder:
    if model is None:
        return finder_for(chosen(options, DEFAULT_DETECTOR), options)
    if options.get("detector") in ALIGNING:
        raise FacerecError(f"--model cannot apply to --detector {options['detector']}, which has weights of its own")
    framing = model.plan.framing
    examples = Examples(model.gallery.faces, np.array(framing.landmarks), aligned=framing.mode == "detect")
    return finder_for(options.get("detector") or DEFAULT_WITH_MODEL, options, examples)


def _best(picture: PictureRecord, count: int) -> PictureRecord:
    best = set(sorted(picture.faces, key=lambda face: -face.geometry.score)[:count])
    return replace(picture, faces=[face for face in picture.faces if face in best])


def _described(record: FaceRecord) -> list[Fields]:
    face, landmarks = record.geometry, None
    if face.landmarks is not None:
        points = [*face.landmarks[:3].tolist(), complex(face.landmarks[3:].mean())]
        landmarks = {name: (round(at.real, 1), round(at.imag, 1)) for name, at in zip(LANDMARKS, points, strict=True)}
    return [{"score": round(face.score, 4), "angle": round(face.angle, 1) + 0.0, "landmarks": landmarks}]

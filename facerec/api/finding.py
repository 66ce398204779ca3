"""Where the faces in pictures are."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from facerec.api.results import Detection, results
from facerec.detection.search import Search
from facerec.errors import FacerecError, PictureError
from facerec.extraction.reading import ReadOptions, Seen, search_with, workers_for
from facerec.files import Paths, as_strings
from facerec.inputs.pictures import Picture
from facerec.inputs.walk import find_pictures

if TYPE_CHECKING:
    from facerec.model.model import Model

LANDMARKS = "left_eye", "right_eye", "nose", "mouth"
MODEL_DETECTORS = "average", "eigenfaces"


def detect(pictures: Paths, model: "Model | None" = None, **options: Unpack[ReadOptions]) -> Iterator[Detection]:
    """Find the faces in `pictures`: with the built-in detector, or, given a model, by distance from its face space."""
    search = search_for(model, options)
    paths = find_pictures(as_strings(pictures))
    batches = workers_for(options).map(partial(_found, search), paths, threads=options.get("detector") == "deep")
    return (row for batch in batches for row in results(Detection, batch, partial(_described, batch)))


def search_for(model: "Model | None", options: ReadOptions) -> Search:
    name = options.get("detector") or ("eigenfaces" if model else "template")
    if name not in MODEL_DETECTORS:
        return search_with(name, options)
    if not model:
        raise FacerecError(f"--detector {name} needs --model, whose faces it looks for")
    from facerec.detection.matching import MatchingDetector

    detector = MatchingDetector.of(*model.face_space[:2], model.size, model.arrays["faces"], name == "eigenfaces")
    return search_with(detector, options)


def _found(search: Search, paths: list[str], folder: str) -> list[Seen]:
    batch = []
    for path in paths:
        try:
            with Picture(path, search.detector.colour, folder) as picture:
                batch.append(Seen(path, picture.size, [*search.faces(picture)]))
        except PictureError as error:
            batch.append(Seen(path, error=str(error)))
    return batch


def _described(batch: list[Seen]) -> Iterator[list[dict[str, Any]]]:
    for face in (face for seen in batch for face in seen.faces if face):
        landmarks = None
        if face.landmarks is not None:
            points = [*face.landmarks[:3].tolist(), complex(face.landmarks[3:].mean())]
            landmarks = {
                name: (round(at.real, 1), round(at.imag, 1)) for name, at in zip(LANDMARKS, points, strict=True)
            }
        yield [{"score": round(face.score, 4), "angle": round(face.angle, 1) + 0.0, "landmarks": landmarks}]

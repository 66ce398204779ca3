"""Faces as coordinates, and coordinates as faces."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, Unpack

import numpy as np

from facerec.api.results import Projection, Reconstruction, results
from facerec.errors import FacerecError, check_choice
from facerec.extraction.reading import ReadOptions, Seen, features_of, workers_for
from facerec.files import Paths, as_strings
from facerec.inputs.walk import find_pictures
from facerec.model.model import Model
from facerec.parallel.blas import one_thread
from facerec.recognition.pca import as_floats, shortened

SPACES = "face", "identity"


def dimensions(model: Model, space: str, components: int | None = None) -> int:
    """How many coordinates a face has in that space."""
    check_choice("--space", space, SPACES)
    if space == "face":
        most = len(model.arrays["eigenvalues"])
    else:
        most = model.recognizer.gallery.shape[1] - bool(model.recognizer.space.basis)
    if components is not None and not 0 <= components <= most:
        raise FacerecError(f"--components {components} is too many: the model's {space} space has {most}")
    return most if components is None else components


def project(
    model: Model, pictures: Paths, *, components: int | None = None, space: str = "face", **options: Unpack[ReadOptions]
) -> Iterator[Projection]:
    """Each face's coordinates on the eigenfaces, or in the space where the model compares faces, and the rest."""
    count = dimensions(model, space, components)
    reader = model.optics.reader(model.settings.method if space == "identity" else None, options)

    def projected(batch: list[Seen]) -> list[list[dict[str, Any]]]:
        with one_thread():
            if space == "face":
                rows = model.face_space.first(count).project(features_of(batch))
            else:
                rows = shortened(model.recognizer.space.locate(features_of(batch)), count)
        return [[{"coordinates": row[:-1], "residual": float(row[-1])}] for row in rows]

    batches = reader.read(find_pictures(as_strings(pictures)), workers_for(options))
    return (row for batch in batches for row in results(Projection, batch, partial(projected, batch)))


def reconstruct(
    model: Model, pictures: Paths, *, components: int | Iterable[int] | None = None, **options: Unpack[ReadOptions]
) -> Iterator[Reconstruction]:
    """Each face rebuilt from the eigenfaces: a row for each count of `components`."""
    asked = components if isinstance(components, Iterable) else [components]
    counts, space = [dimensions(model, "face", count) for count in asked], model.face_space

    def rebuilt(batch: list[Seen]) -> list[list[dict[str, Any]]]:
        originals = as_floats(features_of(batch))
        shape = len(originals), *model.size[::-1]
        with one_thread():
            coordinates = space.project(originals)
            versions = [space.reconstruct(coordinates[:, :count]).reshape(shape) for count in counts]
        return [
            [
                {
                    "components": count,
                    "rmse": float(np.sqrt(np.mean((face - original) ** 2))),
                    "original": original,
                    "rebuilt": face,
                }
                for count, face in zip(counts, faces, strict=True)
            ]
            for original, *faces in zip(originals.reshape(shape), *versions, strict=True)
        ]

    batches = model.optics.reader(None, options).read(find_pictures(as_strings(pictures)), workers_for(options))
    return (row for batch in batches for row in results(Reconstruction, batch, partial(rebuilt, batch)))

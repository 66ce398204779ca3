"""From enrolled faces to a model, and from one model to the next when its gallery changes."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from facerec.arrays import Array
from facerec.errors import FacerecError
from facerec.extraction.optics import Optics
from facerec.model.model import FACE_SPACE, FEATURE_SPACE, Model
from facerec.notices import count
from facerec.recognition.calibration import calibrate, held_out
from facerec.recognition.pca import Subspace
from facerec.recognition.recognizer import Decomposition, decompose, learn, principal
from facerec.recognition.settings import Settings

EIGENFACES = 100  # of a face space that is not also where faces are compared
# A PCA learned from this many pictures suits newcomers too, until they are this share of the gallery.
SETTLED_PICTURES, NEWCOMERS = 2500, 0.1


@dataclass(frozen=True, eq=False)
class Enrolled:
    labels: list[str]
    faces: Array  # grey bytes (n, height, width)
    features: Array

    def numbered(self) -> tuple[list[str], Array]:
        """The names, and the number of each face's person."""
        numbers: dict[str, int] = {}
        people = np.array([numbers.setdefault(label, len(numbers)) for label in self.labels], np.int32)
        return list(numbers), people

    def joined(self, other: "Enrolled") -> "Enrolled":
        faces, features = np.concatenate([self.faces, other.faces]), np.concatenate([self.features, other.features])
        return Enrolled(self.labels + other.labels, faces, features)

    @classmethod
    def of(cls, model: Model, rows: Array | slice = slice(None)) -> Self:
        """A model's own faces. Features that grey pixels do not determine are in the model too."""
        faces, recipe = model.arrays["faces"][rows], model.settings.recipe
        features = model.arrays["features"][rows] if recipe.colour else recipe.describe_many(faces)
        return cls(model.arrays["names"][model.arrays["labels"][rows]].tolist(), faces, features)


def check_components(settings: Settings, pictures: int, values: int | None = None) -> None:
    most = min(pictures - 1, values or pictures)
    if settings.components and settings.components > most:
        cause = count(pictures, "picture") if most == pictures - 1 else f"faces of {values} values"
        raise FacerecError(f"--components {settings.components} is too many: {cause} can give at most {most}")


def fit(enrolled: Enrolled, settings: Settings, optics: Optics) -> Model:
    recipe, (_, people) = settings.recipe, enrolled.numbered()
    decomposition = decompose(enrolled.features, people, settings)
    if decomposition.basis and not recipe.features:
        arrays = _subspace_arrays(FACE_SPACE, decomposition.basis)
    else:
        pixels = enrolled.faces.reshape(len(people), -1)
        arrays = _subspace_arrays(FACE_SPACE, principal(pixels, settings, EIGENFACES)[0])
        if decomposition.basis:
            arrays |= _subspace_arrays(FEATURE_SPACE, decomposition.basis)
    model = _with_gallery(Model(settings, optics, arrays), enrolled, decomposition)
    return replace(model, held_out=held_out(decomposition, people, settings, model.threshold()))


def extended(model: Model, newcomers: Enrolled) -> Model:
    """The model with more faces: as a new training would make it, but a large model keeps its PCA for a while."""
    pictures, unseen = len(model.arrays["labels"]), model.unseen + len(newcomers.labels)
    if pictures < SETTLED_PICTURES or unseen > NEWCOMERS * pictures or len(model.names) == 1:
        return fit(Enrolled.of(model).joined(newcomers), model.settings, model.optics)
    basis, projected = model.decomposition
    projected = np.concatenate([projected, model.recognizer.space.project(newcomers.features)])
    labels = model.arrays["names"][model.arrays["labels"]].tolist()
    features = model.arrays.get("features", newcomers.features[:0])  # only those that a model keeps are needed
    everyone = Enrolled(labels, model.arrays["faces"], features).joined(newcomers)
    return _with_gallery(replace(model, unseen=unseen), everyone, Decomposition(basis, projected))


def _with_gallery(model: Model, enrolled: Enrolled, decomposition: Decomposition) -> Model:
    settings, (names, people) = model.settings, enrolled.numbered()
    recognizer = learn(decomposition, people, settings)
    calibration = calibrate(decomposition, recognizer, settings)
    arrays = {name: model.arrays.get(name) for name in FACE_SPACE + FEATURE_SPACE} | {
        "names": np.array(names),
        "labels": people,
        "gallery": recognizer.gallery,
        "faces": enrolled.faces,
        "features": enrolled.features if settings.recipe.colour else None,
        "coordinates": decomposition.projected if decomposition.basis else None,
        "whitening": recognizer.space.whitening,
        "discriminants": recognizer.space.discriminants,
        "thresholds": calibration.thresholds,
        "pair_thresholds": calibration.pair_thresholds,
    }
    return replace(model, arrays={name: array for name, array in arrays.items() if array is not None})


def _subspace_arrays(names: tuple[str, ...], subspace: Subspace) -> dict[str, Array]:
    arrays = subspace.mean, subspace.axes, subspace.eigenvalues, np.array(subspace.total_variance)
    return dict(zip(names, arrays, strict=True))

"""From a gallery to a model, and from one model to the next when its gallery grows."""

from dataclasses import replace

import numpy as np

from facerec.errors import FacerecError
from facerec.extraction.plan import ExtractionPlan
from facerec.model.gallery import Gallery
from facerec.model.model import Model
from facerec.notices import count
from facerec.recognition.estimate import held_out
from facerec.recognition.recognizer import Recognizer
from facerec.recognition.settings import Settings
from facerec.recognition.space import principal

EIGENFACES = 100  # of a face space that is not also where faces are compared
# A PCA learned from this many pictures suits newcomers too, until they are this share of the gallery.
SETTLED_PICTURES, NEWCOMERS = 2500, 0.1


def check_settings(settings: Settings, pictures: int, values: int | None = None) -> None:
    if settings.k > pictures:
        raise FacerecError(f"-k {settings.k} is too many neighbours for {count(pictures, 'picture')}")
    most = min(pictures - 1, values or pictures)
    skipped = settings.skip_components
    if (settings.components or bool(skipped)) + skipped > most:
        cause = count(pictures, "picture") if most == pictures - 1 else f"faces of {values} values"
        asked = {"--components": settings.components, "--skip-components": skipped}
        options = " with ".join(f"{option} {value}" for option, value in asked.items() if value)
        raise FacerecError(f"{options} is too many: {cause} can give at most {most}")


def learn(gallery: Gallery, settings: Settings, plan: ExtractionPlan) -> Model:
    recognizer = Recognizer.fit(gallery.features, gallery.people, settings)
    basis, pixels = recognizer.decomposition.basis, gallery.faces.reshape(len(gallery), -1)
    return Model(
        settings=settings,
        plan=plan,
        gallery=_as_kept(gallery, plan),
        face_space=(basis if basis and not settings.own_basis else lambda: principal(pixels, settings, EIGENFACES)[0]),
        recognizer=recognizer,
        held_out=lambda: held_out(recognizer, gallery.faces),
    )


def extended(model: Model, newcomers: Gallery) -> Model:
    """The model with more faces: as a new training would make it, but a large model keeps its PCA for a while."""
    gallery, added = model.gallery.joined(newcomers), model.added_since_pca + len(newcomers)
    if len(model.gallery) < SETTLED_PICTURES or added > NEWCOMERS * len(model.gallery) or len(model.names) == 1:
        return learn(gallery, model.settings, model.plan)
    decomposition = model.recognizer.decomposition
    projected = np.concatenate([decomposition.projected, model.recognizer.index.space.project(newcomers.features)])
    recognizer = Recognizer.fit(decomposition._replace(projected=projected), gallery.people, model.settings)
    return replace(model, gallery=_as_kept(gallery, model.plan), recognizer=recognizer, added_since_pca=added)


def _as_kept(gallery: Gallery, plan: ExtractionPlan) -> Gallery:
    return gallery if plan.describer.traits.stored else gallery.described_by(plan.describer.describe_many)

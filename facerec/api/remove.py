"""Taking people and faces out of a model."""

from collections.abc import Iterable

import numpy as np

from facerec.api.keywords import checked
from facerec.api.storage import ModelOrPath, opened
from facerec.errors import FacerecError
from facerec.model.learning import learn
from facerec.model.model import Model


@checked
def remove(model: ModelOrPath, *people: str, face: int | Iterable[int] = ()) -> Model:
    """The model learned afresh without these people, and the faces with these ids, so that nothing of them is left."""
    model = opened(model)
    kept = ~np.isin(model.gallery.people, [model.gallery.number_of(name) for name in people])
    kept &= ~model.gallery.having(face if isinstance(face, Iterable) else [face])
    if not kept.any():
        raise FacerecError("that would leave no one in the model; delete the file instead")
    return learn(model.gallery.rows(kept), model.settings, model.plan)

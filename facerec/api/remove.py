"""Taking people out of a model."""

import numpy as np

from facerec.api.keywords import checked
from facerec.api.storage import ModelOrPath, opened
from facerec.errors import FacerecError
from facerec.model.learning import learn
from facerec.model.model import Model


@checked
def remove(model: ModelOrPath, *people: str) -> Model:
    """The model learned afresh without these people, so that nothing of their faces is left in it."""
    model = opened(model)
    kept = ~np.isin(model.gallery.people, [model.gallery.number_of(name) for name in people])
    if not kept.any():
        raise FacerecError("that would leave no one in the model; delete the file instead")
    return learn(model.gallery.rows(kept), model.settings, model.plan)

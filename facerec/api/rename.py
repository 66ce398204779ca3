"""Renaming and merging people."""

from dataclasses import replace

from facerec.api.keywords import checked
from facerec.api.storage import ModelOrPath, opened
from facerec.errors import FacerecError
from facerec.inputs import names
from facerec.model.learning import learn
from facerec.model.model import Model


@checked
def rename(model: ModelOrPath, old: str, new: str, *, merge: bool = False) -> Model:
    """The model with `old` called `new`. With `merge`, `new` may be in it already, and the two become one."""
    model = opened(model)
    old, new = model.names[model.gallery.number_of(old)], names.tidy(new)
    if not new:
        raise FacerecError("the new name is empty")
    same = {name for name in model.names if name == old or names.key(name) == names.key(new)}
    if len(same) == 1:
        return replace(model, gallery=model.gallery.renamed(old, new))
    if not merge:
        raise FacerecError(f"{new} is in the model already. If the two are one person, add --merge.")
    labels = [new if label in same else label for label in model.gallery.labels]
    return learn(model.gallery.relabelled(labels), model.settings, model.plan)

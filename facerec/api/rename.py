"""Renaming and merging people."""

from facerec.api.keywords import checked
from facerec.api.storage import ModelOrPath, opened
from facerec.errors import FacerecError
from facerec.inputs import names
from facerec.model.learning import learn
from facerec.model.model import Model


@checked
def rename(model: ModelOrPath, old: str | int, new: str, *, merge: bool = False) -> Model:
    """The model with `old` called `new`. With `merge`, `new` may be in it already, and the two become one.

    If `old` is a face's id, only that face gets the name.
    """
    model, new = opened(model), names.tidy(new)
    if not new:
        raise FacerecError("the new name is empty")
    if not isinstance(old, str):
        new = next((name for name in model.names if names.key(name) == names.key(new)), new)
        moved = zip(model.gallery.having([old]), model.gallery.labels, strict=True)
        return learn(
            model.gallery.relabelled([new if move else own for move, own in moved]), model.settings, model.plan
        )
    old = model.names[model.gallery.number_of(old)]
    same = {name for name in model.names if name == old or names.key(name) == names.key(new)}
    if len(same) == 1:
        return model.changed(gallery=model.gallery.renamed(old, new))
    if not merge:
        raise FacerecError(f"{new} is in the model already. If the two are one person, add --merge.")
    labels = [new if label in same else label for label in model.gallery.labels]
    return learn(model.gallery.relabelled(labels), model.settings, model.plan)

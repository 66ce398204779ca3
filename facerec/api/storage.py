"""Saving, opening and editing a model's file."""

from collections.abc import Callable

from facerec.api.keywords import checked
from facerec.errors import WrongTypeError
from facerec.files import Path
from facerec.model.model import Model
from facerec.model.storage import files

type ModelOrPath = Model | Path


@checked
def save(model: Model, path: Path) -> None:
    """Write the model to `path`. Whatever goes wrong, a file that was there stays whole."""
    files.save(model, path)


@checked
def load(path: Path) -> Model:
    """Open a saved model. Its shapes are checked now, and each array is read when it is first needed."""
    return files.load(path)


@checked
def edit(path: Path, change: Callable[[Model], Model]) -> Model:
    """Replace a saved model by `change(model)`. Edits of one file by several processes take turns."""

    def changed(model: Model) -> Model:
        if not isinstance(result := change(model), Model):
            raise WrongTypeError(f"edit(): change must return a Model, not {type(result).__name__}")
        return result

    return files.edit(path, changed)


def opened(model: ModelOrPath) -> Model:
    return model if isinstance(model, Model) else files.load(model)

"""Saving, opening and editing model files of any format."""

import json
import os
import zipfile
from collections.abc import Callable
from typing import Any

import numpy as np

from facerec.audience import Audience
from facerec.errors import FacerecError
from facerec.files import Path, locked, replacing
from facerec.model.model import Model
from facerec.model.storage import format_1, format_2
from facerec.model.storage.archive import Archive

READERS = {1: format_1.read, 2: format_2.read}
FORMAT = max(READERS)


def save(model: Model, path: Path) -> None:
    with locked(path):
        _write(model, path)


def edit(path: Path, change: Callable[[Model], Model]) -> Model:
    with locked(path):
        model = load(path)
        changed = change(model)
        if changed is not model:
            _write(changed, path)
    return changed


def _write(model: Model, path: Path) -> None:
    header = {"format_version": np.array(FORMAT), "settings": np.array(json.dumps(format_2.record_of(model)))}
    arrays: dict[str, Any] = {**header, **model.arrays}
    with replacing(path, model.gallery.audience, durable=True) as file:
        np.savez(file, **arrays)


def load(path: Path) -> Model:
    path = os.fspath(path)
    not_a_model = FacerecError(f"{path} is not a facerec model, or is cut short. 'facerec train' makes one.")
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            raise not_a_model
        archive = Archive(path)
        if not {"format_version", "settings"} <= archive.keys():
            raise not_a_model
    except OSError as error:
        raise FacerecError(f"cannot read the model {path}: {error.strerror or error}") from None
    except zipfile.BadZipFile:
        raise not_a_model from None
    except FacerecError:
        raise
    except Exception as error:  # zipfile, zlib and numpy each have their own
        raise FacerecError(f"{path} is not a usable facerec model: {error}") from None
    try:
        version = int(archive["format_version"].item())
        if version < min(READERS):
            raise ValueError(f"there is no format {version}")
        if version <= FORMAT:
            model = READERS[version](json.loads(archive["settings"].item()), archive)
            return model.changed(gallery=model.gallery.changed(audience=Audience.of([path])))
    except (FacerecError, ArithmeticError, LookupError, RecursionError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise FacerecError(cause if cause.startswith(path) else f"{path} is damaged: {cause}") from None
    raise FacerecError(f"{path} has format {version}, and this facerec reads up to {FORMAT}. Upgrade facerec.")

"""Saving and loading models. docs/model-format.md describes the file."""

import json
import os
import zipfile
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from facerec.arrays import Array
from facerec.errors import FacerecError, check_choice
from facerec.extraction.framing import Framing
from facerec.extraction.optics import Optics
from facerec.extraction.reading import DETECTORS
from facerec.files import Path, locked, replacing
from facerec.model.model import FEATURE_SPACE, Model
from facerec.model.storage.archive import Archive, Header
from facerec.recognition.calibration import RATES, HeldOut
from facerec.recognition.settings import Settings

FORMAT = 1
# name: (numpy's kind, the names of its axes). Axes with one name have one length.
ARRAYS = {
    "mean": ("f", "pixels"),
    "eigenfaces": ("f", "eigenfaces pixels"),
    "eigenvalues": ("f", "eigenfaces"),
    "total_variance": ("f", ""),
    "names": ("U", "people"),
    "labels": ("i", "pictures"),
    "gallery": ("f", "pictures vector"),
    "faces": ("u", "pictures height width"),
    "thresholds": ("f", "rates"),
    "pair_thresholds": ("f", "rates"),
    "features": ("f", "pictures features"),
    "feature_mean": ("f", "features"),
    "feature_axes": ("f", "components features"),
    "feature_eigenvalues": ("f", "components"),
    "feature_total_variance": ("f", ""),
    "coordinates": ("f", "pictures projection"),
    "whitening": ("f", "components components"),
    "discriminants": ("f", "components discriminants"),
}
ALWAYS = tuple(ARRAYS)[:9]


def save(model: Model, path: Path) -> None:
    """Write the model to `path`. Whatever goes wrong, a file that was there stays whole."""
    with locked(path):
        _write(model, path)


def edit(path: Path, change: Callable[[Model], Model]) -> Model:
    """Replace a saved model by `change(model)`. Edits of one file by several processes take turns."""
    with locked(path):
        model = load(path)
        archive = model.arrays
        model = replace(model, arrays=dict(archive))
        assert isinstance(archive, Archive)
        archive.close()  # Windows cannot replace a file that is open
        changed = change(model)
        if changed is not model:
            _write(changed, path)
    return changed


def _write(model: Model, path: Path) -> None:
    framing = model.optics.framing
    record = asdict(model.settings) | {
        "faces": framing.mode,
        "size": framing.size,
        "crop_size": framing.crop_size,
        "landmarks": [(point.real, point.imag) for point in framing.landmarks],
        "detector": model.optics.detector,
        "network": model.optics.network,
        "unseen": model.unseen,
        "held_out": model.held_out and model.held_out._asdict(),
    }
    arrays: dict[str, Any] = {name: model.arrays[name] for name in ARRAYS if name in model.arrays}
    with replacing(path) as file:
        np.savez(file, format_version=np.array(FORMAT), settings=np.array(json.dumps(record)), **arrays)
        file.flush()
        os.fsync(file.fileno())


def load(path: Path) -> Model:
    """Open a saved model. Its shapes are checked now, and each array is read when it is first needed."""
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
        if version <= FORMAT:
            return _checked(_model(json.loads(archive["settings"].item()), archive), archive.headers)
    except (FacerecError, ArithmeticError, LookupError, RecursionError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise FacerecError(cause if cause.startswith(path) else f"{path} is damaged: {cause}") from None
    raise FacerecError(f"{path} has format {version}, and this facerec reads up to {FORMAT}. Upgrade facerec.")


def _model(record: dict[str, Any], archive: Archive) -> Model:
    settings = Settings(**{name: record[name] for name in asdict(Settings())})
    landmarks = tuple(complex(x, y) for x, y in record["landmarks"])
    crop = record["crop_size"]
    framing = Framing(record["faces"], tuple(record["size"]), landmarks, crop and (int(crop[0]), int(crop[1])))
    check_choice("its detector", record["detector"], tuple(DETECTORS))
    figures = record["held_out"]
    held_out = HeldOut(int(figures["pictures"]), float(figures["right"]), float(figures["named"])) if figures else None
    network = str(record["network"]) if settings.recipe.network else None
    return Model(settings, Optics(framing, record["detector"], network), archive, int(record["unseen"]), held_out)


def _checked(model: Model, headers: dict[str, Header]) -> Model:
    recipe, (width, height) = model.settings.recipe, model.size
    required = [*ALWAYS, *(["features"] if recipe.colour else [])]
    if "coordinates" in headers and recipe.features:
        required += FEATURE_SPACE
    if "whitening" in headers or "discriminants" in headers:
        required += ["coordinates", "whitening", "discriminants"]
    lengths = {"pixels": width * height, "width": width, "height": height, "rates": len(RATES)}
    lengths["features"] = recipe.width(model.size)
    for name, (kind, axes) in ARRAYS.items():
        if name in headers or name in required:
            shape, dtype = headers[name]
            fits = len(shape) == len(axes.split()) and all(
                lengths.setdefault(axis, length) == length for axis, length in zip(axes.split(), shape, strict=True)
            )
            if not fits or dtype.kind != kind or (kind == "u" and dtype.itemsize != 1):
                raise ValueError(f"{name} is {dtype} {shape}, which does not fit the rest")
    vector = lengths["features"]
    if "coordinates" in headers:
        components = lengths["components" if recipe.features else "eigenfaces"]
        if lengths["projection"] != components + 1 or lengths.get("components", components) != components:
            raise ValueError("its coordinates do not fit its axes")
        vector = lengths.get("discriminants", components) + 1
    if lengths["vector"] != vector or not _uses_each(model.arrays["labels"], lengths["people"]):
        raise ValueError("its gallery does not fit its names or axes")
    return model


def _uses_each(labels: Array, people: int) -> bool:
    return bool(len(labels) and labels.min() == 0 and labels.max() == people - 1 and np.bincount(labels).all())

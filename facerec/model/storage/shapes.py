"""The arrays of a model file, and the check that they fit each other."""

from collections.abc import Mapping

import numpy as np

from facerec.arrays import Array
from facerec.features.describer import Describer
from facerec.model.model import FEATURE_SPACE, VIEW_SPACES
from facerec.model.storage.archive import Header
from facerec.recognition.settings import Settings
from facerec.recognition.thresholds import RATES

# name: (numpy's kind, the names of its axes). Axes with one name have one length.
ALWAYS = {
    "mean": ("f", "pixels"),
    "eigenfaces": ("f", "eigenfaces pixels"),
    "eigenvalues": ("f", "eigenfaces"),
    "total_variance": ("f", ""),
    "names": ("U", "people"),
    "labels": ("i", "pictures"),
    "ids": ("i", "pictures"),
    "sources": ("U", "pictures"),
    "gallery": ("f", "pictures vector"),
    "faces": ("u", "pictures height width"),
    "thresholds": ("f", "rates"),
    "set_aside": ("i", "doubted"),
}
SOMETIMES = {
    "features": ("f", "pictures features"),
    "feature_mean": ("f", "features"),
    "feature_axes": ("f", "components features"),
    "feature_eigenvalues": ("f", "components"),
    "feature_total_variance": ("f", ""),
    "coordinates": ("f", "pictures projection"),
    "whitening": ("f", "compared compared"),
    "discriminants": ("f", "compared discriminants"),
    "deviations": ("f", "deviations"),
    "view_means": ("f", "views pixels"),
    "view_axes": ("f", "views view_axes pixels"),
    "view_eigenvalues": ("f", "views view_axes"),
    "view_total_variances": ("f", "views"),
}


def check_shapes(headers: Mapping[str, Header], labels: Array, describer: Describer, settings: Settings) -> None:
    """Raises ValueError or KeyError if the arrays cannot be a model of that method."""
    traits, (width, height) = describer.traits, describer.context.frame.size
    required = [*ALWAYS, *(["features"] if traits.stored else [])]
    if "coordinates" in headers and settings.own_basis:
        required += FEATURE_SPACE + VIEW_SPACES * (settings.views > 1)
    if "whitening" in headers or "discriminants" in headers:
        required += ["coordinates", "whitening", "discriminants"]
    lengths = {"pixels": width * height, "width": width, "height": height, "rates": len(RATES), "views": settings.views}
    if not traits.shipped:  # other weights may have given another number
        lengths["features"] = describer.width()
    for name, (kind, axes) in (ALWAYS | SOMETIMES).items():
        if name in headers or name in required:
            shape, dtype = headers[name]
            fits = len(shape) == len(axes.split()) and all(
                lengths.setdefault(axis, length) == length for axis, length in zip(axes.split(), shape, strict=True)
            )
            if not fits or dtype.kind != kind or (kind == "u" and dtype.itemsize != 1):
                raise ValueError(f"{name} is {dtype} {shape}, which does not fit the rest")
    vector = lengths["features"]
    if "coordinates" in headers:
        components = lengths["components" if settings.own_basis else "eigenfaces"]
        compared = max(components - settings.skip_components, 0)
        vector = lengths.get("discriminants", compared) + 1
        expected = {"projection": components + 1, "compared": compared, "deviations": vector - 1}
        if any(lengths.get(axis, length) != length for axis, length in expected.items()):
            raise ValueError("its coordinates do not fit its axes")
    if lengths["vector"] != vector or not _uses_each(labels, lengths["people"]):
        raise ValueError("its gallery does not fit its names or axes")


def _uses_each(labels: Array, people: int) -> bool:
    return bool(len(labels) and labels.min() == 0 and labels.max() == people - 1 and np.bincount(labels).all())

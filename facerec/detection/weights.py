"""The weights of the built-in detectors: those that ship, or a file of the user's."""

import os
from functools import cache

import numpy as np

from facerec.arrays import Array
from facerec.detection import verifier
from facerec.errors import FacerecError
from facerec.files import Path

SHIPPED = os.path.join(os.path.dirname(__file__), "weights.npz")
_OF_ONE_SEARCH = {"template": ("template", "judge"), "learned": ("search", "gate")}  # how its arrays' names start


def load_weights(detector: str | None, path: str = SHIPPED) -> dict[str, Array]:
    """Those of the verifier, and of one detector's search if any."""
    return _part(detector, path) | _part(None, path) if detector else _part(None, path)


@cache
def _part(detector: str | None, path: str) -> dict[str, Array]:
    def owner(array: str) -> str | None:
        return next((name for name, starts in _OF_ONE_SEARCH.items() if array.startswith(starts)), None)

    with np.load(path, allow_pickle=False) as stored:
        return {name: stored[name].astype(np.float32) for name in stored if name != "about" and owner(name) == detector}


def checked(detector: str, path: Path) -> str:
    """The full path of a user's file, if it has the shipped layers. Its verifier may be of other widths."""
    if not _fits(detector, path):
        raise FacerecError(f"{path} does not hold the weights of --detector {detector}; 'make detector' writes them")
    return os.path.abspath(path)


def detector_of(path: Path, preferred: str) -> str:
    return next((name for name in (preferred, *_OF_ONE_SEARCH) if _fits(name, path)), preferred)


def _fits(detector: str, path: Path) -> bool:
    shipped, shared = load_weights(detector), load_weights(None)
    try:
        theirs = load_weights(detector, os.path.abspath(path))
        features = verifier.trunk(np.zeros((1, verifier.PATCH, verifier.PATCH), np.float32), theirs)
        verifier.part_responses(features, theirs)
        outputs = verifier.verdicts(features, theirs).shape[1]
        return outputs >= 5 and all(theirs[name].shape == shipped[name].shape for name in shipped.keys() - shared)
    except Exception:  # numpy and zipfile raise many kinds of error on foreign files
        return False

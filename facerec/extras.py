"""Importing what a plain install lacks."""

import importlib
from types import ModuleType

from facerec.errors import FacerecError


def require(module: str, extra: str) -> ModuleType:
    """Import a module that an optional extra provides."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise FacerecError(
            f"this needs {module}, which the '{extra}' extra provides. "
            f"In facerec's source folder, run: pip install '.[{extra}]'. A wheel can stand for the dot."
        ) from error

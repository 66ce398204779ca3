"""The errors that users are meant to read, and the logger for notices."""

import importlib
import logging
from collections.abc import Iterable
from types import ModuleType

log = logging.getLogger("facerec")
log.addHandler(logging.NullHandler())


class FacerecError(Exception):
    """Something that the user can put right. The message names the file or value, and the remedy."""


class PictureError(FacerecError):
    """One picture cannot be used; the others still can."""


def require(module: str, extra: str) -> ModuleType:
    """Import a module that an optional extra provides."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise FacerecError(
            f"this needs {module}, which the '{extra}' extra provides. "
            f"In facerec's source folder, run: pip install '.[{extra}]'"
        ) from error


def count(number: int, one: str, many: str | None = None) -> str:
    """`count(2, "picture")` is "2 pictures"."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def listed(items: Iterable[str], most: int = 5) -> str:
    """`a, b, c and 7 more`."""
    items = list(items)
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")

"""The logger for notices, and the wording that messages share."""

import logging
from collections.abc import Iterable

log = logging.getLogger("facerec")
log.addHandler(logging.NullHandler())


def count(number: int, one: str, many: str | None = None) -> str:
    """`count(2, "picture")` is "2 pictures"."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def listed(items: Iterable[str], most: int = 5) -> str:
    """`a, b, c and 7 more`."""
    items = list(items)
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")

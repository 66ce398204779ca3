"""Array helpers that every layer shares."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Size: TypeAlias = tuple[int, int]  # width, height


def blocks(total: int, size: int) -> Iterator[slice]:
    """Consecutive slices of at most `size` that cover `range(total)`."""
    size = max(size, 1)
    return (slice(start, min(start + size, total)) for start in range(0, total, size))


def squared_lengths(rows: Array) -> Array:
    lengths: Array = np.einsum("...i,...i->...", rows, rows)
    return lengths


def unit_rows(rows: Array) -> Array:
    """Rows scaled to length 1. A zero row stays zero."""
    scaled: Array = rows / np.sqrt(np.maximum(squared_lengths(rows), 1e-24))[..., None]
    return scaled


def sigmoid(logits: Array) -> Array:
    chances: Array = 0.5 + 0.5 * np.tanh(logits / 2)  # cannot overflow, unlike exp
    return chances

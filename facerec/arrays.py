"""Array helpers that every layer shares."""

from collections.abc import Iterator
from typing import Any

import numpy as np

type Array = np.ndarray[Any, np.dtype[Any]]
type Size = tuple[int, int]  # width, height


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


def quantiles(values: Array, shares: Array | float) -> Array:
    """As `np.quantile` gives, without the hundredth of a second that it spends importing masked arrays."""
    return np.asarray(np.interp(shares, np.linspace(0, 1, len(values)), np.sort(values)))


def spread_over(values: Array, most: int) -> Array:
    """At most so many of the values, evenly spaced."""
    return values if len(values) <= most else values[np.arange(most) * len(values) // most]


def rows_of(groups: Array) -> list[Array]:
    """The rows of each group that has any."""
    order = np.argsort(groups, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)


def rank_within(groups: Array, order: Array) -> Array:
    """0 for the row of each group that comes first in `order`, 1 for the second, and so on."""
    order = order[np.argsort(groups[order], kind="stable")]
    ranks = np.empty(len(groups), np.intp)
    ranks[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return ranks


def digest(*arrays: Array) -> str:
    import hashlib

    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()

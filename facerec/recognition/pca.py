"""Principal components by SVD. Samples are rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from facerec.arrays import Array, blocks, squared_lengths, unit_rows

EXACT_UP_TO = 1000  # the shorter side of the data up to which the exact route is always quick enough
BLOCK = 6_000_000  # values converted to floats at a time; the whole matrix never is


class Subspace(NamedTuple):
    mean: Array  # (d,)
    axes: Array  # (k, d), orthonormal rows, each with its largest entry positive
    eigenvalues: Array  # (k,), s^2 / n, falling
    total_variance: float

    def first(self, count: int) -> Subspace:
        return Subspace(self.mean, self.axes[:count], self.eigenvalues[:count], self.total_variance)

    def project(self, rows: Array) -> Array:
        """(n, k + 1): each row's coordinates, then its residual, the length of what they leave out."""
        projected = np.empty((len(rows), len(self.axes) + 1), np.float32)
        for block in blocks(len(rows), BLOCK // rows.shape[1]):
            centred = as_floats(rows[block])
            centred -= self.mean
            coordinates, lengths = centred @ self.axes.T, squared_lengths(centred)
            left = lengths - squared_lengths(coordinates)
            # Pythagoras spares a product, but loses a small residual to rounding.
            if len(small := np.flatnonzero(left < 0.01 * lengths)):
                left[small] = squared_lengths(centred[small] - coordinates[small] @ self.axes)
            projected[block, :-1], projected[block, -1] = coordinates, np.sqrt(left)
        return projected

    def reconstruct(self, coordinates: Array) -> Array:
        rows: Array = self.mean + coordinates @ self.axes[: coordinates.shape[-1]]
        return rows

    @property
    def variance_kept(self) -> float:
        return min(float(self.eigenvalues.sum()) / self.total_variance, 1.0) if self.total_variance else 1.0


def as_floats(rows: Array) -> Array:
    """Bytes are grey values, and run from 0 to 1."""
    return (
        np.multiply(rows, np.float32(1 / 255), dtype=np.float32) if rows.dtype == np.uint8 else rows.astype(np.float32)
    )


def shortened(projected: Array, count: int) -> Array:
    """What `project` would have given with only the first `count` axes."""
    return np.column_stack([projected[:, :count], np.sqrt(squared_lengths(projected[:, count:]))])


def pca(rows: Array, components: int | None = None, variance: float | None = None) -> tuple[Subspace, Array]:
    """The principal subspace of `rows` (n, d), and their projection onto it.

    It has `components` axes, or the fewest that reach the share `variance`, and never more than the data's rank.
    """
    count, width = rows.shape
    # Bytes are worked on as they are, and the results scaled at the end.
    unit, exact_sum = (np.float32(1 / 255), np.uint32) if rows.dtype == np.uint8 else (np.float32(1), np.float64)
    sums = (rows[block].sum(axis=0, dtype=exact_sum) / count for block in blocks(count, 2**20))
    mean = np.asarray(sum(sums), np.float32)
    wanted = components or (64 if variance else min(count, width))
    while True:
        exact = _exact_is_affordable(min(count, width), max(count, width), wanted)
        if exact:
            route = _by_row_gram if count <= width else _by_covariance
            axes = route(rows, mean, components)
        else:
            axes = by_range_finder(rows, mean, wanted)
        parts = [(centred @ axes.T, squared_lengths(centred)) for centred in _centred(rows, mean)]
        coordinates, lengths = map(np.concatenate, zip(*parts, strict=True))
        del parts
        if not exact:  # the range finder gives a span; the best axes within it come from the coordinates
            _, turn = leading_eigenvectors(coordinates.T @ coordinates, wanted)
            axes, coordinates = turn.T @ axes, coordinates @ turn
        total = float(lengths.mean(dtype=float))
        eigenvalues = np.einsum("ij,ij->j", coordinates, coordinates, dtype=float) / count
        if exact or not variance or len(axes) < wanted or eigenvalues.sum() >= variance * total:
            break
        wanted *= 2
    if variance:
        kept = int(np.searchsorted(np.cumsum(eigenvalues), variance * total * (1 - 1e-6))) + 1
        axes, coordinates, eigenvalues = axes[:kept], coordinates[:, :kept], eigenvalues[:kept]
    signs = np.where(axes.max(axis=1) >= -axes.min(axis=1), 1, -1).astype(np.float32)
    residuals = np.sqrt(np.maximum(lengths - squared_lengths(coordinates), 0))
    subspace = Subspace(mean * unit, axes * signs[:, None], eigenvalues * unit**2, total * float(unit) ** 2)
    return subspace, np.column_stack([coordinates * signs, residuals]) * unit


def _exact_is_affordable(shorter: int, longer: int, components: int) -> bool:
    """Compares the routes' multiply-adds, with the Gram matrix's eigenvectors weighted by their measured cost."""
    return shorter <= max(EXACT_UP_TO, 3 * components) or shorter * (0.5 + 8 * shorter / longer) < 7 * components


def _centred(rows: Array, mean: Array, chosen: Array | None = None) -> Iterator[Array]:
    for block in blocks(len(rows if chosen is None else chosen), BLOCK // rows.shape[1]):
        centred = rows[block if chosen is None else chosen[block]].astype(np.float32)
        centred -= mean
        yield centred


def leading_eigenvectors(gram: Array, count: int | None) -> tuple[Array, Array]:
    """A Gram matrix's largest eigenvalues and their vectors (columns), less those that are only rounding error."""
    values, vectors = np.linalg.eigh(gram.astype(np.float64))
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    # Single-precision products leave errors of about 1e-7 of the largest eigenvalue.
    rank = int(np.count_nonzero(values > max(values.max(initial=0) * 1e-6, 1e-9)))
    return values[:rank].astype(np.float32), vectors[:, :rank].astype(np.float32)


def _by_row_gram(rows: Array, mean: Array, count: int | None) -> Array:
    """Xc Xc^T = U S^2 U^T, and then V = Xc^T U / S."""
    strips = list(blocks(rows.shape[1], BLOCK // len(rows)))

    def centred(strip: slice) -> Array:
        return np.asarray(rows[:, strip] - mean[strip], np.float32)

    values, u = leading_eigenvectors(np.asarray(sum(part @ part.T for part in map(centred, strips))), count)
    return np.concatenate([(u / np.sqrt(values)).T @ centred(strip) for strip in strips], axis=1)


def _by_covariance(rows: Array, mean: Array, count: int | None) -> Array:
    """Xc^T Xc = V S^2 V^T."""
    _, v = leading_eigenvectors(np.asarray(sum(centred.T @ centred for centred in _centred(rows, mean))), count)
    return v.T.copy()


def by_range_finder(rows: Array, mean: Array, count: int) -> Array:
    """Subspace iteration (Halko, Martinsson and Tropp, 2011), started from a seeded choice of the rows themselves."""
    # The choice goes by the rows' content, so that their order does not matter.
    sums = rows[:, :: max(rows.shape[1] // 256, 1)].sum(axis=1, dtype=float)
    order = np.argsort(sums, kind="stable")[np.random.default_rng(0).permutation(len(rows))]
    width = count + max(count // 4, 20)
    # Each start is the mean of a share of the rows, so that none of the data's directions is missed.
    basis = np.stack([rows[order[start::width]].mean(axis=0, dtype=np.float32) - mean for start in range(width)])
    # Early passes over some of the rows do nearly as much as whole ones. They must not lose a direction.
    basis = unit_rows(basis)
    for some in (order[::4], order[1::2]):
        product, _ = _times_scatter(basis, rows, mean, np.sort(some))
        basis = _orthonormal(product + basis * (1e-4 * np.abs(product).max(initial=1)))
    product, inner = _times_scatter(basis, rows, mean)
    # Shifting the unwanted eigenvalues to either side of zero makes them fade faster.
    return _orthonormal(product - basis * (min(np.linalg.eigvalsh(inner), default=0) / 2))


def _times_scatter(basis: Array, rows: Array, mean: Array, chosen: Array | None = None) -> tuple[Array, Array]:
    """B Xc^T Xc, and B Xc^T Xc B^T."""
    product, inner = np.zeros_like(basis), np.zeros((len(basis), len(basis)), np.float32)
    for centred in _centred(rows, mean, chosen):
        coordinates = basis @ centred.T
        product += coordinates @ centred
        inner += coordinates @ coordinates.T
    return product, inner


def _orthonormal(basis: Array) -> Array:
    """Orthonormal rows with the same span. Double precision, because the Gram matrix squares the rows' spread."""
    precise = basis.astype(np.float64)
    values, vectors = np.linalg.eigh(precise @ precise.T)
    kept = values > values.max(initial=0) * 1e-13
    return np.asarray((vectors[:, kept] / np.sqrt(values[kept])).T @ precise, np.float32)

"""The learned detector's search: a small convolutional network, run once on each octave of a picture.

Its convolutions describe every cell of 16 pixels, and a gate discards nearly all of them. Three dense layers judge the
rest, and say for each quarter of the cell whether a face is there, and its pose.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from facerec.arrays import Array, blocks
from facerec.geometry import Sampler, merged
from facerec.networks.layers import Convolution, convolve, dense

BLOCK, CELL = 4, 16  # pixels
LAYERS = {
    "search1": Convolution(BLOCK * BLOCK, 24, kernel=2),
    "search2": Convolution(24, 40, stride=2),
    "search3": Convolution(40, 80, stride=2),
    "search4": Convolution(80, 80),
}
SPECK, SMALLEST, LARGEST = 7, 15, 42  # sides: from SPECK to SMALLEST, a face can only be suspected
USUAL = 24  # the side that a size is given against
QUARTERS = np.array([-1 - 1j, 1 - 1j, -1 + 1j, 1 + 1j]) * CELL / 4  # from a cell's centre
OUTPUTS = 6  # for each quarter: the logits of a face and of a speck; its shift x and y, log size and tilt
TILE = 28  # the cells along a part that is searched at once, which then fits the cache


class Sightings(NamedTuple):
    poses: Array  # (n, 2)
    logits: Array  # (n, 2): of a face, and of a speck


class _Gated(NamedTuple):
    cells: Array  # of one level, that pass the gate: column + i row
    near: Array  # the features of each and of its eight neighbours


def prepared(grey: Array) -> Array:
    """Bytes (n, height, width), in whole cells -> (n, rows, columns, the pixels of a block)."""
    count, height, width = grey.shape
    runs = np.ascontiguousarray(grey).view(np.uint32).reshape(count, height // BLOCK, BLOCK, width // BLOCK)
    values = np.ascontiguousarray(runs.swapaxes(2, 3)).view(np.uint8).astype(np.float32)
    np.sqrt(values, out=values)  # opens up the shadows
    values -= 11
    return values


def octaves(grey: Sampler) -> list[Array]:
    """The picture halved again and again, until a face that fills it has been in reach."""
    levels = [grey.planes(0)[0]]
    while min(levels[-1].shape) > 0.75 * LARGEST:
        levels.append(grey.planes(len(levels))[0])
    return levels


def verdicts(level: Array, weights: Mapping[str, Array]) -> tuple[Array, Array]:
    """The centres of the quarters that pass the gate, and their outputs (n, OUTPUTS)."""
    return _judged(_gated([level], weights), weights)


def sightings(pictures: list[list[Array]], weights: Mapping[str, Array]) -> list[Sightings]:
    """Every quarter that passes the gate, in any of a picture's octaves. Only the first octave has specks."""
    gated, seen = iter(_gated([level for levels in pictures for level in levels], weights)), []
    for levels in pictures:
        own = list(islice(gated, len(levels)))
        centres, outputs = _judged(own, weights)
        pixels = np.repeat(2 ** np.arange(len(own)), [len(QUARTERS) * len(cells) for cells, _ in own])
        shift, turn = outputs[:, 2:].clip(-1.5, 1.5).astype(np.float64).view(np.complex128).T
        outputs[pixels > 1, 1] = -np.inf
        poses = np.stack([centres + USUAL * shift, USUAL * np.exp(turn)], axis=1)
        seen.append(Sightings(poses * pixels[:, None], outputs[:, :2]))
    return seen


def _judged(gated: list[_Gated], weights: Mapping[str, Array]) -> tuple[Array, Array]:
    cells, values = map(np.concatenate, zip(*gated, strict=True))
    for layer in ("search5", "search6"):
        values = np.maximum(dense(values, layer, weights), 0)
    return (cells[:, None] * CELL + QUARTERS).ravel(), dense(values, "search7", weights).reshape(-1, OUTPUTS)


def _gated(levels: list[Array], weights: Mapping[str, Array]) -> list[_Gated]:
    """Small levels of one size go through the convolutions together, since each call costs more than their pixels."""
    alike, gated, steps = defaultdict[tuple[int, int], list[int]](list), {}, np.arange(3)
    for number, level in enumerate(levels):
        alike[-(-level.shape[0] // CELL), -(-level.shape[1] // CELL)].append(number)
    for (rows, columns), numbers in alike.items():
        for some in (numbers[block] for block in blocks(len(numbers), TILE**2 // (rows * columns))):
            padded = _described([levels[number] for number in some], rows, columns, weights)
            gates = dense(padded.reshape(len(some), -1, padded.shape[3]), "gate", weights).reshape(padded.shape[:3])
            owner, row, column = np.nonzero(gates[:, 1:-1, 1:-1] > weights["gate_threshold"])
            near = padded[owner[:, None, None], row[:, None, None] + steps[:, None], column[:, None, None] + steps]
            cells, near = column + 1j * row, near.reshape(len(row), 9 * padded.shape[3])
            for number, own in zip(some, pairwise(owner.searchsorted(range(len(some) + 1))), strict=True):
                gated[number] = _Gated(cells[slice(*own)], near[slice(*own)])
    return [gated[number] for number in range(len(levels))]


def _described(levels: list[Array], rows: int, columns: int, weights: Mapping[str, Array]) -> Array:
    """The features of each level's cells, within a border of one empty cell."""
    grey = np.full((len(levels), rows * CELL, columns * CELL), 121, np.uint8)
    for canvas, level in zip(grey, levels, strict=True):
        canvas[: level.shape[0], : level.shape[1]] = level
    padded = np.zeros((len(levels), rows + 2, columns + 2, len(weights["gate"])), np.float32)
    for down in _parts(rows):
        for across in _parts(columns):
            top, left = max(down.start - 2, 0), max(across.start - 2, 0)
            part = grey[:, top * CELL : (down.stop + 1) * CELL, left * CELL : (across.stop + 1) * CELL]
            padded[:, 1:, 1:][:, down, across] = convolve(prepared(part), LAYERS, weights)[
                :, down.start - top : down.stop - top, across.start - left : across.stop - left
            ]
    return padded


def _parts(cells: int) -> Iterator[slice]:
    return blocks(cells, -(-cells // -(-cells // TILE)))


def candidates(seen: Sightings, least_logit: float) -> tuple[Array, Array]:
    """Poses (n, 2) that may be faces, one for each cluster of sightings, and their logits; likeliest first."""
    kept = seen.logits[:, 0] > least_logit
    return merged(seen.poses[kept], seen.logits[kept, 0])

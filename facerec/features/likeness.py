"""What a face's pixels say with no method: whether it is sharp, and whether it is a copy of another."""

import numpy as np

from facerec.arrays import Array, blocks, squared_lengths, unit_rows
from facerec.filters import blurred, pooled

SIDE = 24  # of a thumbnail
BLURRED = 0.2  # the sharpness that 99% of news photos pass, and a blur of a fifteenth of the eyes' distance fails


def thumbnails(faces: Array) -> Array:
    """Grey faces (n, height, width) -> bytes (n, SIDE, SIDE)."""
    parts = blocks(len(faces), 256)
    return np.concatenate(
        [np.rint(pooled(faces[part].astype(np.float32), SIDE, SIDE)).astype(np.uint8) for part in parts]
    )


def sharpness(faces: Array) -> Array:
    """Fine detail against coarse, in the middle of each grey face."""
    small = pooled(faces.astype(np.float32), 48, 40)
    fine, coarse = small - blurred(small, 0.8), blurred(small, 1.5) - blurred(small, 4.0)
    fine, coarse = (np.abs(each[:, 10:-6, 7:-7]).mean(axis=(1, 2)) for each in (fine, coarse))
    return np.asarray(fine / (coarse + 0.1))


def outlines(small: Array) -> Array:
    """Unit rows that a picture shares with its copies, mirrored ones too."""
    both = pooled(small.astype(np.float32) + small[:, :, ::-1], SIDE // 2, SIDE // 2)[:, :, : SIDE // 4]
    rows = both.reshape(len(small), -1)
    return unit_rows(rows - rows.mean(axis=1, keepdims=True))


def unexplained(first: Array, second: Array) -> Array:
    """For matching thumbnails, the share of the second's detail that is not the first's, even if that is mirrored,
    nudged, turned a little or given other tones."""
    first, second = blurred(first.astype(np.float32), 0.7) / 128, blurred(second.astype(np.float32), 0.7) / 128
    return np.asarray(np.minimum(_left_over(first, second), _left_over(first[:, :, ::-1], second)))


def _left_over(first: Array, second: Array) -> Array:
    # A small motion adds multiples of the gradients (Lucas and Kanade, 1981).
    down, across = np.gradient((first + second) / 2, axis=(1, 2))
    x = np.linspace(-1, 1, SIDE, dtype=np.float32)
    motions = [across, down, x * across + x[:, None] * down, x * down - x[:, None] * across]
    planes = np.stack([first, first**2, *motions, second], axis=1)
    detail = (planes - blurred(planes, 3.0))[..., 2:-2, 2:-2].reshape(len(first), len(motions) + 3, -1)
    causes, wanted = detail[:, :-1], detail[:, -1]
    gram = causes @ causes.transpose(0, 2, 1) + 1e-4 * np.eye(causes.shape[1], dtype=np.float32)
    fitted = np.linalg.solve(gram, causes @ wanted[..., None]).transpose(0, 2, 1) @ causes
    return np.asarray(squared_lengths(wanted - fitted[:, 0]) / (squared_lengths(wanted) + 1e-6))

"""The best low-rank approximation of one picture."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from facerec.api.keywords import checked
from facerec.errors import FacerecError
from facerec.geometry import to_pixels
from facerec.inputs.listing import Numbering
from facerec.inputs.memory import OnePicture, each_given
from facerec.recognition.low_rank import best_of_rank

MAX_SHORTER_SIDE = 8192  # the work grows with its cube


class Compressed(NamedTuple):
    image: Image.Image
    storage_ratio: float  # the picture's values for each value of the truncated SVD
    rmse: float  # on the scale 0 to 1, before clipping


@checked
def compress(path: OnePicture, rank: int) -> Compressed:
    """Keep the `rank` largest singular values of each colour channel."""
    with Numbering().picture(*each_given([path])).open(colour=True) as picture:
        width, height = picture.size
        if min(width, height) > MAX_SHORTER_SIDE:
            raise FacerecError(
                f"{picture.name} is {width}x{height}; scale it down until one side is at most {MAX_SHORTER_SIDE}"
            )
        if not 1 <= rank <= min(width, height):
            raise FacerecError(f"--rank must be from 1 to {min(width, height)} for {picture.name}, not {rank}")
        channels = [np.asarray(channel) for channel in picture.scaled(1).split()]
    if all(np.array_equal(channels[0], channel) for channel in channels[1:]):
        channels = channels[:1]
    approximations, errors = [], []
    for channel in channels:
        approximation = best_of_rank(channel, rank)
        errors.append(np.mean((approximation - channel) ** 2, dtype=float))
        approximations.append(Image.fromarray(to_pixels(approximation)))
    image = Image.merge("RGB" if len(channels) == 3 else "L", approximations)
    return Compressed(image, width * height / (rank * (width + height + 1)), float(np.sqrt(np.mean(errors)) / 255))

"""What features may depend on, besides the faces' pixels."""

from typing import NamedTuple

from facerec.arrays import Size
from facerec.networks.published import NetworkFile


class Frame(NamedTuple):
    size: Size
    landmarks: tuple[complex, ...]  # where a face's landmarks lie in a picture of that size


class Context(NamedTuple):
    frame: Frame
    aligned: bool = False  # whether each face was placed by its own landmarks, and not only cropped
    network: NetworkFile | None = None

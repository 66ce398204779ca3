"""The per-picture work: decode, find and cut out the faces, and describe them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

import numpy as np
from PIL import Image

from facerec.arrays import Array
from facerec.detection.base import Detector
from facerec.detection.search import Search
from facerec.detection.template import TemplateDetector
from facerec.errors import PictureError, check_choice
from facerec.extraction.framing import Framing, subject
from facerec.features.methods import METHODS
from facerec.files import Path
from facerec.geometry import Face
from facerec.inputs.pictures import Picture
from facerec.networks.published import YUNET, NetworkFile, locate
from facerec.parallel.workers import BATCH, Workers


class ReadOptions(TypedDict, total=False):
    """Keyword arguments of every function that reads pictures. All but `progress` are the options of the same name."""

    faces: str | None
    detector: str | None
    detector_weights: Path | None
    min_size: float | None
    any_angle: bool
    networks: Path | None
    jobs: int | None
    scheduler: str | None
    progress: Callable[[int, int | None], None] | None


def _yunet(options: ReadOptions) -> Detector:
    from facerec.detection.yunet import YuNet

    return YuNet(locate(YUNET, options.get("networks")))


# The detectors that place landmarks, and so can align faces.
DETECTORS: dict[str, Callable[[ReadOptions], Detector]] = {
    "template": lambda options: TemplateDetector.of(options.get("detector_weights")),
    "deep": _yunet,
}


def search_with(detector: str | Detector, options: ReadOptions) -> Search:
    if isinstance(detector, str):
        check_choice("--detector", detector, tuple(DETECTORS))
        detector = DETECTORS[detector](options)
    return Search(detector, options.get("min_size"), options.get("any_angle", False))


def workers_for(options: ReadOptions) -> Workers:
    return Workers(options.get("jobs"), options.get("scheduler"), options.get("progress"))


@dataclass(eq=False)
class Seen:
    """What one picture held."""

    path: str
    size: tuple[int, int] = (0, 0)
    faces: list[Face | None] = field(default_factory=list)  # None: the whole picture
    pixels: list[Array] = field(default_factory=list)
    features: list[Array] = field(default_factory=list)
    others: int = 0  # faces left out because they are not the subject
    error: str | None = None


class Reader(NamedTuple):
    framing: Framing
    search: Search
    method: str | None = None  # None: no features are wanted
    network: NetworkFile | None = None
    colour: bool = False  # whether to give the faces' pixels in colour
    subject_only: bool = False

    def read(self, paths: Iterable[str | None], workers: Workers, gather: int = 0) -> Iterator[list[Seen]]:
        # The networks release the interpreter's lock, and threads spare loading them again.
        if self.network:
            return workers.map(self.batch, paths, max(gather, 4), threads=True)
        light = self.framing.mode != "detect" and not (self.method and METHODS[self.method].features)
        return workers.map(self.batch, paths, max(gather, BATCH * (4 if light else 1)))

    def batch(self, paths: list[str], folder: str) -> list[Seen]:
        method = METHODS[self.method] if self.method else None
        colour = self.colour or bool(method and method.colour) or self.search.detector.colour
        batch = [self._cut(path, folder, colour) for path in paths]
        faces = [pixels for seen in batch for pixels in seen.pixels]
        if method and method.features and faces:
            stack = np.stack(faces)
            rows = iter(method.describe(stack if method.colour else in_grey(stack), self.network))
            for seen in batch:
                seen.features = [next(rows) for _ in seen.pixels]
        for seen in batch:
            if colour and not self.colour and seen.pixels:
                seen.pixels = list(in_grey(np.stack(seen.pixels)))
        return batch

    def _cut(self, path: str, folder: str, colour: bool) -> Seen:
        try:
            with Picture(path, colour, folder) as picture:
                faces, pixels = self.framing.cut(picture, self.search)
        except PictureError as error:
            return Seen(path, error=str(error))
        if self.subject_only and len(faces) > 1:
            index = subject([face for face in faces if face], picture.size)
            if index is not None:
                return Seen(path, picture.size, [faces[index]], [pixels[index]], others=len(faces) - 1)
        return Seen(path, picture.size, faces, pixels)


def in_grey(faces: Array) -> Array:
    """A stack of faces, grey or RGB, as grey."""
    if faces.ndim == 3:
        return faces
    return np.asarray(Image.fromarray(faces.reshape(-1, *faces.shape[2:])).convert("L")).reshape(faces.shape[:3])


def features_of(batch: list[Seen]) -> Array:
    """The features of a batch's faces as rows. A method without features of its own uses the pixels."""
    return np.stack([row.ravel() for seen in batch for row in seen.features or seen.pixels])

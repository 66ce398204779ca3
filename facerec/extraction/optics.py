"""How a model sees pictures: everything that must be the same when it is trained and when it is used."""

from dataclasses import replace
from typing import NamedTuple

from facerec.arrays import Size
from facerec.errors import FacerecError
from facerec.extraction.framing import Framing, check_size, choose_framing
from facerec.extraction.reading import Reader, ReadOptions, search_with
from facerec.features import sface
from facerec.features.methods import METHODS
from facerec.networks.published import locate
from facerec.notices import log

CHOICES = {
    "whole": "No faces were found in a sample of the pictures, so each is used whole (--faces whole).",
    "crops": "The pictures are face crops, so each is used whole.",
    "detect": "The pictures are photos, so their faces are found and aligned (--faces detect).",
}


class Optics(NamedTuple):
    framing: Framing
    detector: str
    network: str | None = None  # the SHA-256 of the embedding network

    def reader(self, method: str | None, options: ReadOptions, subject_only: bool = False) -> Reader:
        """Reads pictures in this way, unless `options` choose other faces or another detector."""
        framing, faces = self.framing, options.get("faces")
        if faces and faces != "auto":
            framing = replace(framing, mode=faces)
        elif faces and framing.mode == "whole":
            framing = replace(framing, mode="crops")
        needed = METHODS[method].network if method else None
        network = locate(needed, options.get("networks"), self.network) if needed else None
        search = search_with(options.get("detector") or self.detector, options)
        return Reader(framing, search, method, network, subject_only=subject_only)


def choose_optics(
    paths: list[str], method: str, size: Size | None, options: ReadOptions, maybe_objects: bool = True
) -> tuple[Optics, Reader]:
    """The optics that suit a training set, and a reader for it."""
    needed, faces = METHODS[method].network, options.get("faces") or "auto"
    detector = options.get("detector") or ("deep" if needed else "template")
    network = locate(needed, options.get("networks")) if needed else None
    search = search_with(detector, options)
    if size:
        check_size(size)
    if not network:
        framing = choose_framing(paths, faces, size, search)
        if faces == "auto":
            if framing.mode == "whole" and not maybe_objects:
                framing = choose_framing(paths, "detect", size, search)
            log.info(CHOICES[framing.mode])
    elif size in (None, sface.SIZE):
        # The network needs its own alignment, even of crops.
        framing = Framing("detect" if faces == "auto" else faces, sface.SIZE, tuple(sface.LANDMARKS.tolist()))
    else:
        raise FacerecError(f"--method {method} always sees faces at 112x112; leave out --size")
    optics = Optics(framing, detector, network.sha256 if network else None)
    return optics, Reader(framing, search, method, network, subject_only=True)

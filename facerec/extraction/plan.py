"""How a model sees pictures: everything that must be the same when it is trained and when it is used."""

from dataclasses import replace
from typing import NamedTuple

from facerec.arrays import Size
from facerec.detection.detectors import chosen, finder_for
from facerec.errors import FacerecError, check_choice
from facerec.extraction.choosing import choose_framing
from facerec.extraction.extractor import FaceExtractor
from facerec.extraction.framing import Framing, check_size, usual_frame
from facerec.extraction.options import ReadOptions, cache_path
from facerec.features.base import Context
from facerec.features.describer import Describer
from facerec.features.methods import AUTO, FOR_FACES, FOR_OTHER_PICTURES, METHODS
from facerec.inputs.pictures import Picture
from facerec.networks.published import locate
from facerec.notices import log

CHOICES = {
    "whole": "No faces were found in a sample of the pictures, so each is used whole (--faces whole).",
    "crops": "The pictures are face crops, so each is used whole.",
    "detect": "The pictures are photos, so their faces are found and aligned (--faces detect).",
}


class ExtractionPlan(NamedTuple):
    method: str
    framing: Framing
    detector: str
    network: str | None = None  # the SHA-256 of the network that describes faces

    @property
    def describer(self) -> Describer:
        """For faces that are framed already. It lacks a published network's file, which `extractor` finds."""
        return Describer(self.method, Context(self.framing.frame, self.framing.mode == "detect"))

    def extractor(self, options: ReadOptions, describing: bool = True) -> FaceExtractor:
        """Reads pictures in this way, unless `options` choose other faces or another detector."""
        framing, faces = self.framing, _faces(options)
        if faces != "auto":
            framing = replace(framing, mode=faces)
        elif options.get("faces") and framing.mode == "whole":
            framing = replace(framing, mode="crops")
        if framing.mode == "whole":
            _refuse_searching(options, "detector")
        needed = METHODS[self.method].network if describing else None
        network = locate(needed, options.get("networks"), self.network) if needed else None
        finder = finder_for(chosen(options, self.detector), options)
        describer = Describer(self.method, Context(framing.frame, framing.mode == "detect", network))
        return FaceExtractor(finder, framing, describer if describing else None, cache=cache_path(options))


def aligning_plan() -> ExtractionPlan:
    """For when there is no training set to go by."""
    traits = METHODS[FOR_FACES]
    return ExtractionPlan(FOR_FACES, Framing("detect", *(traits.frame or usual_frame(None))), traits.detector)


def choose_plan(
    pictures: list[Picture], method: str, size: Size | None, options: ReadOptions, labels: list[str] | None = None
) -> tuple[ExtractionPlan, FaceExtractor]:
    """The plan that suits a training set, and its extractor. It settles the method `auto`.

    Without labels, pictures with no face are taken for scenery, unless the method is for objects.
    """
    traits, faces = METHODS[FOR_FACES if method == AUTO else method], _faces(options)
    if faces == "whole":
        _refuse_searching(options)
    detector = chosen(options, traits.detector)
    network = locate(traits.network, options.get("networks")) if traits.network else None
    finder = finder_for(detector, options)
    if size is not None:
        check_size(size)
        size = int(size[0]), int(size[1])
    aligned = traits.frame if traits.frame and size in (None, traits.frame.size) else usual_frame(size)
    if traits.own_frame_only:
        if aligned != traits.frame:
            raise FacerecError(f"--method {method} sees faces at its own size only; leave out --size")
        framing = Framing("detect" if faces == "auto" else faces, *aligned, black_border=traits.black_border)
    else:
        # Even for whole pictures, a method that aligns faces must know where they lie.
        looking = faces == "auto" or (faces == "whole" and traits.frame is not None)
        framing = Framing("detect", *aligned)
        if faces != "detect":
            framing = choose_framing(
                pictures, finder if looking else None, size, None if faces == "whole" else aligned, labels
            )
        if framing.mode == "whole" and faces == "auto" and not labels and traits.for_faces:
            framing = Framing("detect", *aligned)
        if faces == "auto":
            log.info(CHOICES[framing.mode])
    if method == AUTO:
        method = FOR_OTHER_PICTURES if framing.mode == "whole" else FOR_FACES
    framing = replace(framing, mode="whole") if faces == "whole" else framing
    shipped = METHODS[method].shipped
    plan = ExtractionPlan(method, framing, detector, network.sha256 if network else shipped and shipped())
    describer = Describer(method, plan.describer.context._replace(network=network))
    return plan, FaceExtractor(finder, framing, describer, cache=cache_path(options))


def _refuse_searching(options: ReadOptions, *also: str) -> None:
    for name in ("min_size", "any_angle", "detector_weights", *also):
        if options.get(name):
            raise FacerecError(
                f"--{name.replace('_', '-')} cannot apply to pictures that are taken whole; add --faces detect"
            )


def _faces(options: ReadOptions) -> str:
    faces = options.get("faces") or "auto"
    check_choice("--faces", faces, ("auto", "whole", "detect"))
    return faces

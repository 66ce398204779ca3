"""The detectors: one row each."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypedDict

from facerec.detection.base import Detector, Examples
from facerec.detection.finder import FaceFinder
from facerec.detection.template import TemplateDetector
from facerec.errors import FacerecError, check_choice
from facerec.files import Path


class FindOptions(TypedDict, total=False):
    detector: str | None
    detector_weights: Path | None
    min_size: float | None
    any_angle: bool | None
    networks: Path | None


class Kind(NamedTuple):
    """A detector that is made from a model's faces places no landmarks, so it cannot align faces for recognition."""

    from_options: Callable[[FindOptions], Detector] | None = None
    from_examples: Callable[[Examples], Detector] | None = None
    threads: bool = False  # whether its work releases the interpreter's lock
    own_weights: bool = False  # whether it takes --detector-weights


def _yunet(options: FindOptions) -> Detector:
    from facerec.detection.yunet import YuNet
    from facerec.networks.published import YUNET, locate

    return YuNet(locate(YUNET, options.get("networks")))


def _matching(examples: Examples, use_eigenfaces: bool) -> Detector:
    from facerec.detection.matching import MatchingDetector

    return MatchingDetector.of(examples, use_eigenfaces)


DETECTORS = {
    "template": Kind(
        from_options=lambda options: TemplateDetector.of(options.get("detector_weights")), own_weights=True
    ),
    "deep": Kind(from_options=_yunet, threads=True),
    "average": Kind(from_examples=partial(_matching, use_eigenfaces=False)),
    "eigenfaces": Kind(from_examples=partial(_matching, use_eigenfaces=True)),
}
DEFAULT_DETECTOR, DEFAULT_WITH_MODEL = "template", "eigenfaces"
ALIGNING = tuple(name for name, kind in DETECTORS.items() if kind.from_options)


def finder_for(name: str, options: FindOptions, examples: Callable[[], Examples] | None = None) -> FaceFinder:
    check_choice("--detector", name, tuple(DETECTORS))
    kind = DETECTORS[name]
    if options.get("detector_weights") and not kind.own_weights:
        raise FacerecError(f"--detector-weights cannot apply to --detector {name}")
    if kind.from_options:
        detector = kind.from_options(options)
    elif kind.from_examples and examples:
        detector = kind.from_examples(examples())
    else:
        raise FacerecError(f"--detector {name} works only in detect, with --model, whose faces it looks for")
    return FaceFinder(detector, options.get("min_size"), bool(options.get("any_angle")), kind.threads)

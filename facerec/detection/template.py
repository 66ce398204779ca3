"""The classic detector: a template of gradients proposes (`scan`), and the verifier judges (`verifying`)."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from facerec.arrays import digest, sigmoid
from facerec.detection import scan
from facerec.detection.base import Response
from facerec.detection.verifying import OTHER_TURNS, USUAL_SCORE, Proposals, verified
from facerec.detection.weights import SHIPPED, load_weights
from facerec.geometry import Face, Sampler

BAR = 2.0  # the verifier's logit


class TemplateDetector(NamedTuple):
    weights_file: str = SHIPPED
    threshold: float = USUAL_SCORE
    smallest: float = scan.FACE
    turn: int = 30
    colour: bool = False

    def at(self, threshold: float) -> Self:
        return self._replace(threshold=threshold)

    def identity(self) -> str:
        return digest(*load_weights("template", self.weights_file).values(), np.array(self.threshold))

    def find(self, image: Image.Image, turned: bool = False) -> list[Face]:
        grey, weights = image.convert("L"), load_weights("template", self.weights_file)
        poses = scan.candidates(grey, weights)
        bars = np.full(len(poses), BAR + OTHER_TURNS * turned)
        return verified([Proposals(Sampler(grey), poses, bars)], self.threshold, weights)[0]

    def responses(self, image: Image.Image) -> Iterator[Response]:
        weights = load_weights("template", self.weights_file)
        for level in scan.levels(image.convert("L"), weights["template"]):
            origin = level.poses(np.zeros(1), np.zeros(1))[0, 0]
            yield Response(sigmoid(level.scores - weights["template_threshold"] - 3), origin, scan.CELL * level.pixel)

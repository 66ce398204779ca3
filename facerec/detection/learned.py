"""The default detector: a small network proposes (`search`), and the verifier judges with it (`verifying`)."""

import math
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from facerec.arrays import digest, sigmoid
from facerec.detection import search
from facerec.detection.base import Response, without_overlaps
from facerec.detection.verifying import OTHER_TURNS, USUAL_SCORE, Proposals, verified
from facerec.detection.weights import SHIPPED, load_weights
from facerec.geometry import Face, Sampler

PROPOSED = -1.3  # the search's logit
# The search sees a face's surroundings, and the verifier its detail. A face's evidence is the verifier's logit plus so
# much of the search's.
SEARCH_WEIGHT, BAR = 0.6, 0.9
SMALL = 150_000  # pixels


class LearnedDetector(NamedTuple):
    weights_file: str = SHIPPED
    threshold: float = USUAL_SCORE
    smallest: float = 20
    turn: int = 45
    colour: bool = False

    def at(self, threshold: float) -> Self:
        return self._replace(threshold=threshold)

    def identity(self) -> str:
        return digest(*load_weights("learned", self.weights_file).values(), np.array(self.threshold))

    def find(self, image: Image.Image, turned: bool = False) -> list[Face]:
        return self.find_in_each([image], turned)[0]

    def find_in_each(self, images: list[Image.Image], turned: bool = False) -> list[list[Face]]:
        greys = [image.convert("L") for image in images]
        samplers = list(map(Sampler, greys))
        found = self._found(samplers, samplers, turned)
        hard = [number for number, faces in enumerate(found) if all(face.score < USUAL_SCORE for face in faces)]
        if hard and not turned:
            again = self._found([_between_octaves(greys[each]) for each in hard], [samplers[each] for each in hard])
            for number, faces in zip(hard, again, strict=True):
                found[number] = without_overlaps(found[number] + faces)
        return found

    def _found(self, copies: list[Sampler], pictures: list[Sampler], turned: bool = False) -> list[list[Face]]:
        weights, proposed = load_weights("learned", self.weights_file), []
        sightings = search.sightings(list(map(search.octaves, copies)), weights)
        for copy, picture, seen in zip(copies, pictures, sightings, strict=True):
            poses, logits = search.candidates(seen, PROPOSED)
            bars = BAR + OTHER_TURNS * turned - SEARCH_WEIGHT * logits
            proposed.append(Proposals(picture, poses * (picture.size[0] / copy.size[0]), bars))
        return verified(proposed, self.threshold, weights)

    def responses(self, image: Image.Image) -> Iterator[Response]:
        step = search.CELL // 2
        for octave, level in enumerate(search.octaves(Sampler(image.convert("L")))):
            centres, outputs = search.verdicts(level, load_weights("learned", self.weights_file))
            values = np.zeros([side // step + 2 for side in level.shape], np.float32)
            places = (centres - search.QUARTERS[0]) / step
            values[places.imag.astype(int), places.real.astype(int)] = sigmoid(outputs[:, 0])
            yield Response(values, search.QUARTERS[0] * 2**octave, step * 2**octave)


def _between_octaves(grey: Image.Image) -> Sampler:
    """A hard face may show better there. In a large picture only the coarse ones are tried."""
    pixel = 2**0.5 * (1 if grey.width * grey.height < SMALL else 2)
    size = math.ceil(grey.width / pixel), math.ceil(grey.height / pixel)
    return Sampler(grey.resize(size, Image.Resampling.BILINEAR))

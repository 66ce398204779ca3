"""The built-in detector: search (`scan`), verify (`verifier`), then place the parts (`parts`)."""

import os
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from facerec.arrays import Array, blocks, sigmoid
from facerec.detection import parts, scan, verifier
from facerec.detection.base import Response, without_overlaps
from facerec.errors import FacerecError
from facerec.files import Path
from facerec.geometry import MIRRORED_LANDMARKS, Face, Sampler, overlap_groups

SHIPPED = os.path.join(os.path.dirname(__file__), "template.npz")
BATCH = 16  # keeps the verifier's matrices in the cache
WORTH_A_SECOND_LOOK, THRESHOLD = -1.5, 1.5  # the verifier's logits


class TemplateDetector(NamedTuple):
    weights_file: str | None = None  # None: the shipped one
    smallest: float = scan.FACE
    turn: int = 30
    colour: bool = False

    @classmethod
    def of(cls, weights_file: Path | None) -> Self:
        return cls(os.path.abspath(weights_file) if weights_file else None)

    def find(self, image: Image.Image, turned: bool = False) -> list[Face]:
        # Twelve orientations give twelve times the chances of a false alarm.
        return find(image.convert("L"), load_weights(self.weights_file), THRESHOLD + (1.0 if turned else 0.0))

    def responses(self, image: Image.Image) -> Iterator[Response]:
        weights = load_weights(self.weights_file)
        for level in scan.levels(image.convert("L"), weights["template"]):
            origin = level.poses(np.zeros(1), np.zeros(1))[0, 0]
            yield Response(sigmoid(level.scores - weights["template_threshold"] - 3), origin, scan.CELL * level.pixel)


@cache
def load_weights(path: str | None) -> dict[str, Array]:
    try:
        with np.load(path or SHIPPED, allow_pickle=False) as stored:
            weights = {name: stored[name].astype(np.float32) for name in stored.files if name != "about"}
        if path and _shapes(weights) != _shapes(load_weights(None)):
            raise ValueError("other arrays than the shipped weights'")
    except Exception as error:  # numpy and zipfile raise many kinds of error on foreign files
        raise FacerecError(f"{path} does not hold a detector's weights; 'make detector' writes them") from error
    return weights


def _shapes(weights: dict[str, Array]) -> dict[str, tuple[int, ...]]:
    return {name: values.shape for name, values in weights.items()}


def find(image: Image.Image, weights: dict[str, Array], threshold: float) -> list[Face]:
    """The faces in a grey picture whose logit passes `threshold`."""
    poses = scan.candidates(image, weights)
    if not len(poses):
        return []
    sampler = Sampler(image)

    def patches(poses: Array) -> Array:
        return sampler.patches(poses * [1, verifier.CONTEXT], (verifier.PATCH, verifier.PATCH))

    first = np.concatenate(
        [verifier.verdicts(verifier.trunk(patches(poses[b]), weights), weights) for b in blocks(len(poses), BATCH)]
    )
    kept = first[:, 0] > WORTH_A_SECOND_LOOK
    poses, logits = scan.corrected(poses[kept], first[kept, 1:]), first[kept, 0]
    leaders = [group[0] for group in overlap_groups(poses[:, 0], np.abs(poses[:, 1]), logits, reach=0.25, ratio=1.45)]
    poses, logits = poses[leaders], logits[leaders]

    # Now that the patch sits on the face, look again, and in a mirror: the three verdicts err differently.
    faces = []
    for block in blocks(len(poses), BATCH // 2):
        seen = patches(poses[block])
        features = verifier.trunk(np.concatenate([seen, seen[..., ::-1]]), weights)
        second = verifier.verdicts(features, weights)[:, 0].reshape(2, -1)
        for index, logit in enumerate((logits[block] + second.sum(axis=0)) / 3):
            if logit > threshold:
                centre, axis = poses[block][index]
                landmarks = _landmarks(features[index :: len(seen)], weights)
                faces.append(Face.from_landmarks(centre + axis * landmarks, float(sigmoid(logit.astype(float) / 2))))
    return without_overlaps(faces)


def _landmarks(features: Array, weights: dict[str, Array]) -> Array:
    """Landmarks on the unit face, from the features of a patch and of its mirror image."""
    responses = verifier.part_responses(features, weights)
    logits = responses[..., 0] - responses[..., 0].max(axis=1, keepdims=True)
    places = verifier.cell_centres()[:, None] + responses[..., 1] + 1j * responses[..., 2]
    logits = np.concatenate([logits[0], logits[1][:, MIRRORED_LANDMARKS]])
    places = np.concatenate([places[0], -places[1][:, MIRRORED_LANDMARKS].conj()])
    return parts.assign(parts.peaks(logits, places))

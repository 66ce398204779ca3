"""The built-in detector: search (`scan`), verify (`verifier`), then place the parts (`parts`)."""

import cmath
import math
import os
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from facerec.arrays import Array, blocks, digest, sigmoid
from facerec.detection import parts, scan, verifier
from facerec.detection.base import Response, without_overlaps
from facerec.errors import FacerecError
from facerec.files import Path
from facerec.geometry import MIRRORED_LANDMARKS, Face, Sampler, overlap_groups, patch_grid, sampled, to_pixels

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

    def identity(self) -> str:
        return digest(*load_weights(self.weights_file).values())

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
    return _verified(Sampler(image), scan.candidates(image, weights), weights, threshold)


def _verified(sampler: Sampler, poses: Array, weights: dict[str, Array], threshold: float) -> list[Face]:
    if not len(poses):
        return []
    first = np.concatenate([_first_look(_patches(sampler, poses[b]), weights) for b in blocks(len(poses), BATCH)])
    kept = first[:, 0] > WORTH_A_SECOND_LOOK
    poses, logits = scan.corrected(poses[kept], first[kept, 1:]), first[kept, 0]
    leaders = [group[0] for group in overlap_groups(poses[:, 0], np.abs(poses[:, 1]), logits, reach=0.25, ratio=1.45)]
    poses, logits, faces = poses[leaders], logits[leaders], list[Face]()
    for b in blocks(len(poses), BATCH // 2):
        faces += filter(None, _second_look(_patches(sampler, poses[b]), poses[b], logits[b], weights, threshold))
    return without_overlaps(faces)


def poses_near(faces: Array, pose: tuple[complex, complex]) -> Array:
    """For each of a stack of smooth grey pictures, the pose of the face that lies about at `pose`; or else `pose`.

    The verifier corrects it twice, once in a mirror. Only a face that it doubts is searched for.
    """
    weights, poses = load_weights(None), np.tile(pose, (len(faces), 1))
    grid = patch_grid((verifier.PATCH, verifier.PATCH)) * verifier.CONTEXT
    poses = scan.corrected(poses, _first_look(sampled(faces, poses, grid), weights)[:, 1:])
    mirrored = _first_look(sampled(faces, poses, grid)[..., ::-1], weights)
    poses = scan.corrected(poses, mirrored[:, 1:] * [-1, 1, 1, -1])
    for row in np.flatnonzero(mirrored[:, 0] < THRESHOLD):
        face = _searched_near(Image.fromarray(to_pixels(faces[row])), pose)
        poses[row] = (face.centre, cmath.rect(face.width, math.radians(face.angle))) if face else pose
    return poses


def _searched_near(image: Image.Image, pose: tuple[complex, complex]) -> Face | None:
    centre, side = pose[0], abs(pose[1])
    pixel = max(side / (1.7 * scan.FACE), 1)
    small = image.resize(
        (max(round(image.width / pixel), 1), max(round(image.height / pixel), 1)), Image.Resampling.BILINEAR
    )
    weights, poses = load_weights(None), scan.candidates(small, load_weights(None))[:3] * pixel
    near = (np.abs(poses[:, 0] - centre) < 0.4 * side) & (np.abs(np.log(np.abs(poses[:, 1]) / side)) < 0.5)
    return next(iter(_verified(Sampler(image), poses[near], weights, THRESHOLD)), None)


def _patches(sampler: Sampler, poses: Array) -> Array:
    return sampler.patches(poses * [1, verifier.CONTEXT], (verifier.PATCH, verifier.PATCH))


def _first_look(patches: Array, weights: dict[str, Array]) -> Array:
    return verifier.verdicts(verifier.trunk(patches, weights), weights)


def _second_look(
    patches: Array, poses: Array, first: Array, weights: dict[str, Array], threshold: float
) -> list[Face | None]:
    """Now that each patch sits on its face, look again, and in a mirror: the three verdicts err differently."""
    features = verifier.trunk(np.concatenate([patches, patches[..., ::-1]]), weights)
    logits = (first + verifier.verdicts(features, weights)[:, 0].reshape(2, -1).sum(axis=0)) / 3
    scores = sigmoid(logits.astype(float) / 2).tolist()
    return [
        Face.from_landmarks(centre + axis * _landmarks(features[index :: len(poses)], weights), scores[index])
        if logits[index] > threshold
        else None
        for index, (centre, axis) in enumerate(poses)
    ]


def _landmarks(features: Array, weights: dict[str, Array]) -> Array:
    """Landmarks on the unit face, from the features of a patch and of its mirror image."""
    responses = verifier.part_responses(features, weights)
    logits = responses[..., 0] - responses[..., 0].max(axis=1, keepdims=True)
    places = verifier.cell_centres()[:, None] + responses[..., 1] + 1j * responses[..., 2]
    logits = np.concatenate([logits[0], logits[1][:, MIRRORED_LANDMARKS]])
    places = np.concatenate([places[0], -places[1][:, MIRRORED_LANDMARKS].conj()])
    return parts.assign(parts.peaks(logits, places))

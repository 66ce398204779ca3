"""Learns the template and the perceptron, on ever harder backgrounds."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import torch

from facerec.arrays import Array, blocks
from facerec.detection import scan
from facerec.geometry import to_pixels
from facerec.notices import log
from training.convolutions import exported_linear
from training.detector import augment
from training.detector.examples import Examples
from training.detector.fitting import descend, face_loss
from training.detector.scenes import Scene, Scenes

FEATURES = scan.CELLS * scan.CELLS * scan.CHANNELS
SCENES_A_ROUND = 4000
SPREAD = augment.Spread(shift=0.075, scale=0.12, angle=0.42)
# The share of single windows on faces that pass. A face has several windows, so far more of the faces do.
TEMPLATE_RECALL = 0.92


def train(examples: Examples, scenes: Scenes, effort: float, random: np.random.Generator) -> dict[str, Array]:
    faces, corrections = _face_windows(examples.frontal(), int(300_000 * effort), random)
    weights = {
        "template": np.zeros((scan.CELLS, FEATURES // scan.CELLS), np.float32),
        "template_threshold": np.array(-1),
    }
    template = torch.nn.Linear(FEATURES, 1)
    judge = torch.nn.Sequential(
        torch.nn.Linear(FEATURES, 96), torch.nn.ReLU(), torch.nn.Linear(96, 48), torch.nn.ReLU(), torch.nn.Linear(48, 5)
    )
    others = np.empty((0, FEATURES), np.float16)

    def loss(network: torch.nn.Module) -> torch.Tensor:
        chosen = random.integers(len(faces), size=192)
        batch = torch.from_numpy(np.concatenate([faces[chosen], others[random.integers(len(others), size=320)]]))
        return face_loss(network(batch.float() - 0.6), corrections[chosen])

    for round_number in range(5):
        # The first two rounds teach the template, and the rest teach the perceptron what the template lets through.
        mined = _background_windows(scenes.varied(max(int(SCENES_A_ROUND * effort), 20), random), weights, random)
        others = np.concatenate([others if round_number != 2 else others[:0], mined])
        log.info("round %d: %d new background windows", round_number + 1, len(mined))
        network = template if round_number < 2 else judge
        descend(list(network.parameters()), partial(loss, network), int((3000 + 2000 * round_number) * effort), 3e-3)
        if network is template:
            vector = exported_linear("template", template)["template"].ravel()
            weights["template"] = vector.reshape(scan.CELLS, -1)
            weights["template_threshold"] = np.asarray(np.quantile(faces[:50_000] @ vector, 1 - TEMPLATE_RECALL))
        else:
            for number in (1, 2, 3):
                weights |= exported_linear(f"judge{number}", judge[2 * number - 2])
            weights["judge1_bias"] -= 0.6 * weights["judge1"].sum(axis=0)  # folds in the centring above
    return weights


def _face_windows(examples: Examples, count: int, random: np.random.Generator) -> tuple[Array, Array]:
    side = scan.WINDOW + 2 * scan.CELL + 2
    windows, corrections = np.empty((count, FEATURES), np.float16), np.empty((count, 4), np.float32)
    for block in blocks(count, 256):
        chosen = examples.drawn(block.stop - block.start, random)
        coarse = random.random(len(chosen)) < 0.3
        views = augment.views(
            examples.pixels[chosen], examples.landmarks[chosen], side, side / scan.FACE, SPREAD, coarse, random
        )
        windows[block] = scan.cell_features(to_pixels(views.pixels))[:, 1:-1, 1:-1].reshape(len(chosen), -1)
        corrections[block] = views.corrections
    return windows, corrections


def _background_windows(scenes: Iterable[Scene], weights: dict[str, Array], random: np.random.Generator) -> Array:
    """Windows with no face that the stages learned so far would pass."""
    found = []
    for scene in scenes:
        for level in scan.levels(scene.image, weights["template"]):
            rows, columns = np.nonzero(level.scores > weights["template_threshold"] - 0.5)
            chosen = np.flatnonzero(scene.clear(level.poses(rows, columns)))
            if "judge1" in weights:
                logits = scan.judge(level.windows(rows[chosen], columns[chosen]), weights)[:, 0]
                chosen = chosen[logits > -3]
            chosen = random.permutation(chosen)[: 3 + level.scores.size // (120 if "judge1" in weights else 300)]
            found.append(level.windows(rows[chosen], columns[chosen]).astype(np.float16))
    return np.concatenate(found)

"""Learns the verifier and the part templates, against what the search mistakes for faces."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from facerec.arrays import Array
from facerec.detection import scan, verifier
from facerec.notices import log
from training.convolutions import Stack, exported_linear
from training.template import augment
from training.template.examples import Scene, clear_of_faces, stored, varied
from training.template.fitting import descend, face_loss

SPREAD = augment.Spread(shift=0.09, scale=0.16, angle=0.3)
FACES, OTHERS = 56, 72  # in a batch


def train(
    examples: Array,
    landmarks: Array,
    scenes: list[Scene],
    scan_weights: dict[str, Array],
    effort: float,
    random: np.random.Generator,
) -> dict[str, Array]:
    others = _false_candidates(varied(scenes, max(round(2 * effort), 1), random), scan_weights, random)
    log.info("%d false candidates", len(others))
    trunk, verdict, parts = (Stack(layers) for layers in (verifier.TRUNK, verifier.VERDICT, verifier.PARTS))
    hidden, answer, part_templates = nn.Linear(3 * 3 * 96, 64), nn.Linear(64, 5), nn.Linear(32, 15)
    network = nn.ModuleList([trunk, verdict, parts, hidden, answer, part_templates]).to(
        memory_format=torch.channels_last
    )
    difficulty = np.full(len(others), 0.3)

    def loss() -> torch.Tensor:
        faces = random.integers(len(examples), size=FACES)
        # Backgrounds that fooled the network when it last saw them come back more often.
        pool = random.integers(len(others), size=OTHERS * 30)
        hard = random.choice(pool, OTHERS, replace=False, p=difficulty[pool] / difficulty[pool].sum())
        views = augment.views(
            np.concatenate([examples[faces], others[hard]]),
            np.concatenate([landmarks[faces], np.zeros((OTHERS, 5))]),
            verifier.PATCH,
            verifier.CONTEXT,
            SPREAD,
            random.random(FACES + OTHERS) < np.repeat([0.6, 0.15], [FACES, OTHERS]),
            random,
        )
        patches = torch.from_numpy(verifier.standardised(views.pixels))[:, None]
        features = trunk(patches.contiguous(memory_format=torch.channels_last))
        outputs = answer(hidden(verdict(features).permute(0, 2, 3, 1).flatten(1)).relu())
        difficulty[hard] = 0.5 * difficulty[hard] + 0.5 * (outputs[FACES:, 0].detach().sigmoid().numpy() + 0.01)
        responses = part_templates(parts(features[:FACES]).permute(0, 2, 3, 1)).reshape(FACES, -1, 5, 3)
        return face_loss(outputs, views.corrections[:FACES]) + 0.2 * _parts_loss(responses, views.landmarks[:FACES])

    descend(list(network.parameters()), loss, int(18_000 * effort), 4e-3)
    weights = (
        exported_linear("verdict3", hidden)
        | exported_linear("verdict4", answer)
        | exported_linear("parts2", part_templates)
    )
    return weights | trunk.exported() | verdict.exported() | parts.exported()


def _parts_loss(responses: torch.Tensor, landmarks: Array) -> torch.Tensor:
    """Each map should peak at its part, and the cells near the part should point at it."""
    offsets = torch.from_numpy((landmarks[:, None] - verifier.cell_centres()[:, None]).astype(np.complex64))
    wanted = torch.softmax(-(offsets.abs() ** 2) / (2 * 0.055**2), dim=1)
    peak = -(wanted * functional.log_softmax(responses[..., 0], dim=1)).sum(1).mean()
    errors = (responses[..., 1:] - torch.view_as_real(offsets)).abs().sum(-1)
    return 0.3 * peak + 12 * (wanted * errors).sum(1).mean()


def _false_candidates(scenes: Iterable[Scene], weights: dict[str, Array], random: np.random.Generator) -> Array:
    lenient = weights | {"template_threshold": weights["template_threshold"] - 0.5}
    found = []
    for scene in scenes:
        # The search has learned these scenes, so only a low bar finds as many mistakes as it will make on others.
        poses = scan.candidates(scene.image, lenient, least_logit=-5)
        found.append(stored(scene.image, poses[clear_of_faces(poses, scene.faces)][:40]))
    return np.concatenate(found)

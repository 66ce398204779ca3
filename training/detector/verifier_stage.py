"""Learns the verifier and the part templates, against what the two searches mistake for faces."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from facerec.arrays import Array
from facerec.detection import scan, search, verifier
from facerec.geometry import Sampler
from training.convolutions import Stack, exported_linear
from training.descent import descend
from training.detector import augment
from training.detector.examples import Examples, stored
from training.detector.fitting import face_loss
from training.detector.scenes import Random, Scene
from training.embedding import light

SPREAD = augment.Spread(shift=0.085, scale=0.16, angle=0.28)
FACES, OVERTURNED, OTHERS = 56, 4, 68  # in a batch
HIDDEN = 96


class Verifier(nn.Module):
    def __init__(self, mistakes: int) -> None:
        super().__init__()
        self.stacks = nn.ModuleList(
            Stack(each, residual=True) for each in (verifier.TRUNK, verifier.VERDICT, verifier.PARTS)
        )
        self.hidden, self.answer = nn.Linear(3 * 3 * verifier.VERDICT["verdict2"].outputs, HIDDEN), nn.Linear(HIDDEN, 6)
        self.templates = nn.Linear(verifier.PARTS["parts1"].outputs, 15)
        self.register_buffer("difficulty", torch.full((mistakes,), 0.15))
        self.to(memory_format=torch.channels_last)

    def forward(self, pixels: Array, faces: int) -> tuple[torch.Tensor, torch.Tensor]:
        """The verdicts, and the parts' responses for the first so many patches."""
        trunk, verdict, parts = self.stacks
        patches = torch.from_numpy(verifier.standardised(pixels).astype(np.float32))[..., None].permute(0, 3, 1, 2)
        features = trunk(patches)
        outputs = self.answer(self.hidden(verdict(features).permute(0, 2, 3, 1).flatten(1)).relu() * _VERDICT_GAIN)
        responses = self.templates(parts(features[:faces]).permute(0, 2, 3, 1)).reshape(faces, -1, 5, 3)
        return outputs * _GAINS[[0, 1, 1, 1, 1, 0]], responses * _GAINS[[0, 1, 1]]

    def exported(self) -> dict[str, Array]:
        weights = {name: array for stack in self.stacks for name, array in stack.exported().items()}
        weights |= {name: array * _VERDICT_GAIN for name, array in exported_linear("verdict3", self.hidden).items()}
        for name, layer, gains in (
            ("verdict4", self.answer, [0, 1, 1, 1, 1, 0]),
            ("parts2", self.templates, [0, 1, 1] * 5),
        ):
            weights |= {key: array * _GAINS.numpy()[gains] for key, array in exported_linear(name, layer).items()}
        return weights


_VERDICT_GAIN, _GAINS = 0.5, torch.tensor([1, 0.1])  # so that one size of step suits logits and places


def train(
    faces: Examples,
    mistakes: Array,
    steps: int,
    seed: int,
    checkpoint: Path,
) -> dict[str, Array]:
    torch.manual_seed(seed)
    network = Verifier(len(mistakes))
    shadings = light.shadings(min(steps, 600)).numpy()

    def loss(step: int) -> torch.Tensor:
        random = np.random.default_rng([seed, 6, step])
        torch.manual_seed(random.integers(2**62))
        some, difficulty = faces.drawn(FACES, random), network.difficulty.numpy()
        overturned = np.rot90(faces.pixels[faces.drawn(OVERTURNED, random)], step % 3 + 1, (1, 2))
        # Backgrounds that fooled the network when it last saw them come back more often.
        pool = random.integers(len(mistakes), size=OTHERS * 30)
        hard = random.choice(pool, OTHERS, replace=False, p=difficulty[pool] / difficulty[pool].sum())
        views = augment.views(
            np.concatenate([faces.pixels[some], overturned, mistakes[hard]]),
            np.concatenate([faces.landmarks[some], np.zeros((OVERTURNED + OTHERS, 5))]),
            verifier.PATCH,
            verifier.CONTEXT,
            SPREAD,
            random.random(FACES + OVERTURNED + OTHERS)
            < np.append(0.55 * (faces.sides[some] > 24), [0.15] * (OVERTURNED + OTHERS)),
            random,
            shadings,
        )
        outputs, responses = network(views.pixels, FACES)
        # The cap keeps faces that the labels missed from taking over.
        difficulty[hard] = 0.5 * difficulty[hard] + 0.5 * (
            outputs[-OTHERS:, 0].detach().sigmoid().numpy().clip(max=0.5) + 0.01
        )
        trust = torch.from_numpy(np.minimum(faces.sides[some] / 48, 1).astype(np.float32))
        placing = (trust * _parts_loss(responses, views.landmarks[:FACES])).mean()
        masked = torch.from_numpy(faces.masked[some]).float()
        masking = functional.binary_cross_entropy_with_logits(outputs[:FACES, 5], masked)
        return face_loss(outputs[:, :5], views.corrections[:FACES]) + 0.3 * placing + 0.05 * masking

    descend(network, loss, steps, checkpoint, 0.015, 0.04)
    return network.exported()


def _parts_loss(responses: torch.Tensor, landmarks: Array) -> torch.Tensor:
    """Each map should peak at its part, and the cells near the part should point at it."""
    offsets = torch.from_numpy((landmarks[:, None] - verifier.cell_centres()[:, None]).astype(np.complex64))
    wanted = torch.softmax(-(offsets.abs() ** 2) / (2 * 0.055**2), dim=1)
    peak = -(wanted * functional.log_softmax(responses[..., 0], dim=1)).sum(1).mean(1)
    errors = (responses[..., 1:] - torch.view_as_real(offsets)).abs().sum(-1)
    return 0.3 * peak + 12 * (wanted * errors).sum(1).mean(1)


def _anywhere(scene: Scene, random: Random) -> Array:
    """Poses at random, so that there are some even if the searches make no mistakes."""
    centres = random.uniform(0, scene.image.size, (4, 2)) @ np.array([1, 1j])
    return np.stack([centres, random.uniform(20, 60, 4)], axis=1)


def mistakes(scenes: Iterable[Scene], weights: dict[str, Array], random: Random) -> Array:
    """Stored examples of what the searches take for faces."""
    found: list[Array] = []
    for scene in scenes:
        # The searches have learned these scenes, so only a low bar finds as many mistakes as they will make on others.
        (seen,) = search.sightings([search.octaves(Sampler(scene.image))], weights)
        proposed = [search.candidates(seen, least_logit=-1.8)[0]]
        proposed += [scan.candidates(scene.image, weights, least_logit=-1)] if random.random() < 0.15 else []
        proposed += [_anywhere(scene, random)] if len(found) < 20 * OTHERS else []
        found += [stored(scene.image, poses[scene.clear(poses)][:30]) for poses in proposed]
    return np.concatenate(found)

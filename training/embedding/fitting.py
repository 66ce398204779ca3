"""The training loop. Each step's randomness comes from the seed and its number, so a run resumes exactly."""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from facerec.arrays import Array, blocks, unit_rows
from facerec.networks import embedding
from training.embedding import augment, data, light, validation
from training.embedding.real import Faces
from training.embedding.student import Student, optimisers
from training.embedding.teacher import SIDE

REAL = 40 / 256  # the share of real faces in a step
WARMING, COOLING = 30, 0.75  # the first steps, over which the rate rises, and the last share, over which it falls to 0
FIRST_LOTS, STEPS_A_LOT = 28, 130  # made-up people join as they can be labelled, a lot at a time
SAVE_EVERY, JUDGE_EVERY = 50, 500

log = logging.getLogger(__name__)


class Schedule(NamedTuple):
    steps: int
    lots: int  # of made-up people
    batch: int
    seed: int


def fit(
    real: Faces,
    judged: Faces,
    lot: Callable[[int], tuple[Array, Array]],
    schedule: Schedule,
    checkpoint: Path,
    start: str | None,
) -> dict[str, Array]:
    """The weights. `lot` gives the faces and targets of a numbered lot of made-up people."""
    torch.manual_seed(schedule.seed)
    student, shares = Student(), data.shares(real)
    if start:
        with np.load(start) as stored:
            student.adopt(embedding.unpacked(stored), augment.plain(real.pixels[:512]))
    descents, first = optimisers(student), 0
    rates = [descent.param_groups[0]["lr"] for descent in descents]
    if checkpoint.exists():
        first, states = torch.load(checkpoint, weights_only=True)
        for part, state in zip([student, *descents], states, strict=True):
            part.load_state_dict(state)
    mean, recent = shares @ real.targets, []
    # What a person's photos share is who they are; the rest is the teacher's error.
    steadied = unit_rows(real.targets + 2 * data.person_means(real.targets, real.people))
    shadings = light.shadings(min(schedule.steps * 20, 2000), np.random.default_rng([schedule.seed, 2]))
    for step, (pixels, targets) in _made_up_so_far(lot, schedule, first):
        random = np.random.default_rng([schedule.seed, 3, step])
        some = random.choice(len(shares), round(REAL * schedule.batch), p=shares)
        others = random.integers(len(pixels), size=schedule.batch - len(some))
        views = augment.varied(np.concatenate([real.pixels[some], pixels[others]]), shadings, random)
        wanted = unit_rows(np.concatenate([steadied[some], targets[others]]) - mean).astype(np.float32)
        # The squared error, unlike the cosine, lets a vector be short where the face says little.
        loss = ((student(views) - torch.from_numpy(wanted)) ** 2).sum(dim=1).mean()
        student.zero_grad()
        loss.backward()
        for descent, rate in zip(descents, rates, strict=True):
            descent.param_groups[0]["lr"] = rate * min((step + 1) / WARMING, 1, (1 - step / schedule.steps) / COOLING)
            descent.step()
        recent.append(loss.item())
        if (step + 1) % SAVE_EVERY == 0 or step + 1 == schedule.steps:
            states = [part.state_dict() for part in (student, *descents)]
            torch.save((step + 1, states), checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            figures = judgement(student.exported(), judged) if (step + 1) % JUDGE_EVERY == 0 else ""
            log.info("step %d of %d: loss %.4f %s", step + 1, schedule.steps, np.mean(recent[-SAVE_EVERY:]), figures)
    return student.exported()


def _made_up_so_far(
    lot: Callable[[int], tuple[Array, Array]], schedule: Schedule, first: int
) -> Iterator[tuple[int, tuple[Array, Array]]]:
    size, joined = len(lot(0)[0]), 0
    pixels = np.empty((schedule.lots * size, SIDE, SIDE), np.uint8)
    targets = np.empty((len(pixels), embedding.OUTPUTS), np.float32)
    for step in range(first, schedule.steps):
        while joined < min(FIRST_LOTS + step // STEPS_A_LOT, schedule.lots):
            rows = slice(joined * size, (joined + 1) * size)
            pixels[rows], targets[rows] = lot(joined)
            joined += 1
        yield step, (pixels[: joined * size], targets[: joined * size])


def embedded(weights: dict[str, Array], faces: Array) -> Array:
    return np.concatenate([embedding.embed(augment.plain(faces[block]), weights) for block in blocks(len(faces), 8)])


def judgement(weights: dict[str, Array], faces: Faces) -> dict[str, float]:
    return validation.scores(embedded(weights, faces.pixels), faces.people)

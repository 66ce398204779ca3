"""The training loop. Each step's randomness comes from the seed and its number, so a run resumes exactly."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from facerec.arrays import Array, blocks, unit_rows
from facerec.networks import embedding
from training.descent import descend
from training.embedding import augment, data, light, tensors, validation
from training.embedding.lots import Lots
from training.embedding.real import Faces
from training.embedding.student import Student

MOST_REAL, REAL_LOOKS = 0.16, 300  # a step's share of real faces falls so that each is seen about this often at most
DECAY = 0.02
JUDGE_EVERY = 500


class Schedule(NamedTuple):
    steps: int
    lots: int  # of made-up people
    batch: int
    seed: int
    rate: float


def fit(real: Faces, judged: Faces, lots: Lots, schedule: Schedule, checkpoint: Path, start: str | None) -> Student:
    tensors.seed(schedule.seed)
    student, shares, pixels = Student(), torch.as_tensor(data.shares(real)).float(), torch.as_tensor(real.pixels)
    if start:
        with np.load(start) as stored:
            student.adopt(embedding.unpacked(stored), augment.plain(pixels[:512]))
    mean = shares @ torch.as_tensor(real.targets)
    # What a person's photos share is who they are; the rest is the teacher's error.
    steadied = torch.as_tensor(unit_rows(real.targets + 2 * data.person_means(real.targets, real.people)))
    shadings = light.shadings(min(schedule.steps * 20, 4000))
    reals = max(int(min(MOST_REAL * schedule.batch, REAL_LOOKS * len(pixels) / schedule.steps)), 1)

    forward = tensors.hastened(student)

    def loss(step: int) -> Tensor:
        made_up, targets = lots.held(step / schedule.steps)
        tensors.seed(schedule.seed, 3, step)
        some, others = tensors.drawn(shares, reals), torch.randint(len(made_up), (schedule.batch - reals,))
        views = augment.varied(torch.cat([pixels[some], made_up[others]]), shadings)
        wanted = functional.normalize(torch.cat([steadied[some], targets[others]]) - mean)
        # The squared error, unlike the cosine, lets a vector be short where the face says little.
        return ((forward(views) - wanted) ** 2).sum(dim=1).mean()

    def saved(step: int) -> object:
        if step % JUDGE_EVERY:
            return ""
        with torch.no_grad():
            vectors = student.eval()(augment.plain(torch.as_tensor(judged.pixels)))
        student.train()
        return validation.scores(vectors.cpu().numpy(), judged.people)

    descend(student, loss, schedule.steps, checkpoint, schedule.rate, DECAY, saved)
    student.cpu()
    return student


def embedded(weights: dict[str, Array], faces: Array) -> Array:
    views = augment.plain(torch.as_tensor(faces)).cpu().numpy()
    return np.concatenate([embedding.embed(views[block], weights) for block in blocks(len(faces), 8)])

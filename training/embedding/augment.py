"""What the network sees of a face: placed a little wrongly, cropped, covered, relit, blurred and noisy."""

from functools import partial

import torch
from torch import Tensor

from facerec.features import learned
from facerec.networks.embedding import VIEW
from training.embedding import tensors
from training.embedding.teacher import SIDE
from training.embedding.tensors import blurred, pooled, sampled

(LEFT, TOP), (WIDTH, HEIGHT) = learned.CORNER, learned.FRAME.size
RELIT = 0.14


def plain(faces: Tensor) -> Tensor:
    return pooled(faces[:, TOP : TOP + HEIGHT, LEFT : LEFT + WIDTH].float(), *VIEW[::-1])


def varied(faces: Tensor, shadings: Tensor) -> Tensor:
    count = len(faces)
    normal, sometimes = partial(tensors.normal, count), partial(tensors.sometimes, count)
    x, y = _sources(count)
    views = pooled(sampled(faces, x, y, SIDE), *VIEW[::-1]) / 255

    across, down = torch.linspace(-1, 1, VIEW[0]), torch.linspace(-1, 1, VIEW[1])[:, None]
    columns = (across - normal(0.7)).abs() < sometimes(0.06, 0.1, 0.5, -1)
    views = torch.where(columns & ((down - normal(0.7)).abs() < sometimes(1, 0.1, 0.35)), sometimes(1, 0, 1), views)

    views *= torch.exp(sometimes(0.4, 0, 0.5) * torch.tanh(normal(1.5) * across + normal(0.7) * down))
    lit = torch.randperm(count)[: round(RELIT * count)]
    shade = pooled(sampled(shadings[torch.randint(len(shadings), lit.shape)], x[lit], y[lit], SIDE), *VIEW[::-1])
    views[lit] *= (1.4 * shade + sometimes(1, -4.2, -1)[lit].exp()) ** sometimes(1, 0.6, 1.1)[lit]
    views = (views * sometimes(0.3, -0.7, 0.3).exp()).clamp(1e-5, 1) ** sometimes(0.6, -0.4, 0.45).exp()
    views += sometimes(0.2, 0, 0.15) * views.mean(dim=(1, 2), keepdim=True)

    views = blurred(views, sometimes(0.2, -0.7, 0.3, -3).exp())
    noise = sometimes(0.2, 0.5, 6) * views.mean(dim=(1, 2), keepdim=True).sqrt() + 0.25
    return (views * 255 + noise * torch.randn(views.shape)).clamp(0, 255)


@tensors.hastened
def _sources(count: int) -> tuple[Tensor, Tensor]:
    """Where in the teacher's frame each pixel of ours comes from."""
    normal, sometimes = partial(tensors.normal, count), partial(tensors.sometimes, count)
    # Most faces are placed by their own landmarks; some, in crops, only by where faces usually are.
    slack = sometimes(0.15, 1.5, 2.5, 1)
    across, down = torch.arange(WIDTH) - (WIDTH - 1) / 2, torch.arange(HEIGHT)[:, None] - (HEIGHT - 1) / 2
    scale, angle = normal(0.025 * slack).exp(), normal(0.025 * slack)
    cosine, sine = scale * angle.cos(), scale * angle.sin()
    x = (across * cosine + normal(slack) + (LEFT + WIDTH / 2 - SIDE / 2) - down * sine) * normal().sign()
    y = across * sine + normal(slack) + (TOP + HEIGHT / 2) + down * cosine
    x, y = _turned(x, y, normal(sometimes(0.6, 0.2, 0.2)), normal(sometimes(0.6, 0.13, 0.13)))
    # Past the edge of a tight crop, the edge repeats.
    tight = sometimes(0.15, 0.5, 1.15)
    half = SIDE / 2 - tight * (24 + normal(2))
    return x.clamp(-half, half) + SIDE / 2, y.clamp(tight * (32 + normal(3)), SIDE - tight * (4 + normal(2)))


def _turned(x: Tensor, y: Tensor, yaw: Tensor, pitch: Tensor) -> tuple[Tensor, Tensor]:
    """Where points come from once the head has turned by small angles, in radians. x counts from the midline."""
    depth = 7 - x**2 / 75 - (y - 66) ** 2 / 260 + 11 / (1 + x**2 / 40 + (y - 69) ** 2 / 70) ** 2
    depth = depth.clamp(min=-24)
    return x - yaw * depth, y - pitch * depth

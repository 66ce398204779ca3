"""The gradient descent that all the networks share. It saves as it goes, and resumes exactly."""

import logging
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import torch
from torch import nn

MOMENTUM, OTHER_RATE = 0.9, 0.003
WARMING, COOLING = 30, 0.75  # the first steps, over which the rate rises, and the last share, over which it falls to 0
SAVE_EVERY = 100

log = logging.getLogger(__name__)


def quickest_floats(beside: torch.Tensor) -> torch.dtype:
    """16 bits are twice as quick where the device multiplies them, and far slower where it does not."""
    return torch.bfloat16 if beside.is_cuda or torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


class Muon(torch.optim.Optimizer):
    """Momentum whose steps are made orthogonal (Jordan and others, 2024). PyTorch's own takes no convolutions."""

    def __init__(self, matrices: list[nn.Parameter], rate: float, decay: float) -> None:
        super().__init__(matrices, {"lr": rate, "decay": decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:
        (group,) = self.param_groups
        alike = defaultdict(list)  # matrices of one shape go together, which a GPU needs to be kept busy
        for matrix in group["params"]:
            speed = self.state[matrix].get("speed")
            speed = self.state[matrix]["speed"] = torch.zeros_like(matrix) if speed is None else speed
            alike[matrix.shape].append((matrix, matrix.grad.lerp(speed.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)))
        for pairs in alike.values():
            steps = torch.stack([step for _, step in pairs]).flatten(2)
            steps = (steps / (steps.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(quickest_floats(steps))
            for _ in range(5):  # each round brings the singular values nearer to 1
                gram = steps @ steps.mT
                steps = steps.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), steps, beta=3.4445)
            for (matrix, _), step in zip(pairs, steps, strict=True):
                matrix.mul_(1 - group["lr"] * group["decay"]).sub_(step.view(matrix.shape), alpha=group["lr"])


def descend(
    network: nn.Module,
    loss: Callable[[int], torch.Tensor],
    steps: int,
    checkpoint: Path,
    rate: float,
    decay: float,
    saved: Callable[[int], object] = lambda step: "",
) -> None:
    """`loss` draws its randomness from the step's number, and keeps any state in the network's buffers.

    `saved` is told of each checkpoint, and what it gives is logged.
    """
    # A few rows of outputs would be made to move alike by orthogonal steps.
    matrices = [each for each in network.parameters() if each.ndim > 1 and len(each) >= 24]
    others = [each for each in network.parameters() if not any(each is matrix for matrix in matrices)]
    descents = [Muon(matrices, rate, decay), torch.optim.AdamW(others, OTHER_RATE, weight_decay=0)]
    first, recent = 0, []
    if checkpoint.exists():
        first, states = torch.load(checkpoint, weights_only=True)
        for part, state in zip([network, *descents], states, strict=True):
            part.load_state_dict(state)
    for step in range(first, steps):
        value = loss(step)
        network.zero_grad()
        value.backward()
        for descent, full in zip(descents, (rate, OTHER_RATE), strict=True):
            descent.param_groups[0]["lr"] = full * min((step + 1) / WARMING, 1, (1 - step / steps) / COOLING)
            descent.step()
        recent.append(value.detach())  # reading it now would keep a GPU waiting
        if (step + 1) % SAVE_EVERY == 0 or step + 1 == steps:
            torch.save((step + 1, [part.state_dict() for part in (network, *descents)]), checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            mean = torch.stack(recent).mean().item()
            log.info("%s, step %d of %d: loss %.4f %s", checkpoint.stem, step + 1, steps, mean, saved(step + 1))
            recent.clear()

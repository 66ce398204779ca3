"""Chance and filters for stacks of pictures (n, height, width), on PyTorch's default device."""

from collections.abc import Callable
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from facerec import filters


def hastened[T](function: Callable[..., T]) -> Callable[..., T]:
    """Compiled, if there is a GPU. On a processor that gains little, and needs a C++ compiler."""
    return torch.compile(function, dynamic=False) if torch.cuda.is_available() else function


def seed(*numbers: int) -> None:
    torch.manual_seed(int(np.random.SeedSequence(numbers).generate_state(1)[0]))


def normal(count: int, spread: float | Tensor = 1) -> Tensor:
    """Like the two below, (count, 1, 1): a number for each picture."""
    return spread * torch.randn(count, 1, 1)


def uniform(count: int, low: float, high: float) -> Tensor:
    return torch.empty(count, 1, 1).uniform_(low, high)


def sometimes(count: int, chance: float, low: float, high: float, otherwise: float = 0) -> Tensor:
    return torch.where(torch.rand(count, 1, 1) < chance, uniform(count, low, high), otherwise)


def drawn(shares: Tensor, count: int) -> Tensor:
    return torch.multinomial(shares, count, replacement=True)


def blurred(stack: Tensor, sigma: float | Tensor) -> Tensor:
    """By one sigma, or one for each picture."""

    def gaussian(length: int) -> Tensor:
        weights = (-0.5 * ((torch.arange(length) - torch.arange(length)[:, None]) / sigma) ** 2).softmax(dim=-1)
        return functional.threshold(weights, 1e-6, 0)  # denormal numbers would slow the products tenfold

    return gaussian(stack.shape[-2]) @ (stack @ gaussian(stack.shape[-1]).mT)


def pooled(stack: Tensor, rows: int, columns: int) -> Tensor:
    return _tents(stack.shape[-2], rows) @ (stack @ _tents(stack.shape[-1], columns).T)


@cache
def _tents(length: int, cells: int) -> Tensor:
    return torch.as_tensor(filters.tents(length, cells))


def sampled(stack: Tensor, x: Tensor, y: Tensor, side: int, mode: str = "bilinear") -> Tensor:
    """The values at these points, where each picture counts as `side` wide and high. Its edge repeats."""
    grid = torch.stack(torch.broadcast_tensors(x * (2 / side) - 1, y * (2 / side) - 1), dim=-1)
    return functional.grid_sample(stack[:, None].float(), grid, mode, "border", align_corners=False)[:, 0]

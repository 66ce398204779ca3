"""Labelled made-up people, in numbered lots that come and go as the training proceeds."""

from pathlib import Path

import torch
from torch import Tensor

from facerec.arrays import Array
from facerec.networks.embedding import OUTPUTS
from training.embedding import teacher, tensors
from training.embedding.invented import Inventor
from training.embedding.teacher import SIDE
from training.saving import kept

HELD = 3 * 2**20  # the latest faces, from which each step draws


class Lots:
    def __init__(self, inventor: Inventor, count: int, size: int, seed: int, work: Path) -> None:
        self._inventor, self._count, self._size, self._seed, self._work = inventor, count, size, seed, work
        self._places, self._joined = min(count, HELD // size), 0
        self._pixels = torch.empty((self._places, size, SIDE, SIDE), dtype=torch.uint8)
        self._targets = torch.empty((self._places, size, OUTPUTS))

    def lot(self, number: int) -> tuple[Tensor, Tensor]:
        """Its faces, and the teacher's embeddings. A GPU makes them again sooner than a disk would give them."""
        if self._pixels.is_cuda:
            return self._made(number)

        def arrays() -> dict[str, Array]:
            return dict(zip(("pixels", "targets"), map(Tensor.numpy, self._made(number)), strict=True))

        stored = kept(self._work / f"invented-{number}.npz", arrays)
        return torch.as_tensor(stored["pixels"]), torch.as_tensor(stored["targets"])

    def _made(self, number: int) -> tuple[Tensor, Tensor]:
        tensors.seed(self._seed, 1, number)
        parts = torch.arange(self._size).split(self._size if self._pixels.is_cuda else 16)
        pixels = torch.cat([self._inventor.invent(len(part)) for part in parts])
        return pixels, teacher.embeddings(pixels)

    def held(self, progress: float) -> tuple[Tensor, Tensor]:
        """The faces and embeddings that are held once this share of the training is done."""
        first = -(-self._places // 3)
        due = min(first + int((self._count - first) * progress / 0.9), self._count)
        for number in range(max(self._joined, due - self._places), due):
            self._pixels[number % self._places], self._targets[number % self._places] = self.lot(number)
        self._joined = max(self._joined, due)
        return self._pixels[:due].flatten(0, 1), self._targets[:due].flatten(0, 1)

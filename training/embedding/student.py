"""The network in PyTorch, and one step of its training."""

from collections.abc import Mapping

import torch
from torch import nn

from facerec.arrays import Array
from facerec.networks import embedding
from training.convolutions import Stack, exported_linear

MATRIX_RATE, OTHER_RATE, MOMENTUM, DECAY = 0.03, 0.003, 0.9, 0.02
OUTPUT_SCALE = 40  # keeps the last layer's steps small beside its outputs


class Student(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = Stack(embedding.LAYERS, residual=True)
        features = self.layers(torch.zeros(2, 2, *embedding.VIEW[::-1]))[0].numel()
        self.output = nn.Linear(features, embedding.OUTPUTS)
        nn.init.zeros_(self.output.weight)
        self.to(memory_format=torch.channels_last)

    def forward(self, views: Array) -> torch.Tensor:
        channels = torch.from_numpy(embedding.prepared(views)).permute(0, 3, 1, 2)
        return self.output(self.layers(channels).permute(0, 2, 3, 1).flatten(1)) / OUTPUT_SCALE

    @torch.no_grad()
    def adopt(self, weights: Mapping[str, Array], views: Array) -> None:
        """Becomes the network with these exported weights. The views set its batch norms."""
        values = torch.from_numpy(embedding.prepared(views)).permute(0, 3, 1, 2)
        for name, layer in self.layers.items():
            values = layer.adopt(weights[name], weights[f"{name}_bias"], values)
        self.output.weight.copy_(torch.from_numpy(weights["output"].T) * OUTPUT_SCALE)
        self.output.bias.copy_(torch.from_numpy(weights["output_bias"]) * OUTPUT_SCALE)

    def exported(self) -> dict[str, Array]:
        last = {name: values / OUTPUT_SCALE for name, values in exported_linear("output", self.output).items()}
        return self.layers.exported() | last


class Muon(torch.optim.Optimizer):
    """Momentum whose steps are made orthogonal (Jordan and others, 2024). PyTorch's own takes no convolutions."""

    def __init__(self, matrices: list[nn.Parameter]) -> None:
        super().__init__(matrices, {"lr": MATRIX_RATE})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:
        (group,) = self.param_groups
        for matrix in group["params"]:
            speed = self.state[matrix].setdefault("speed", torch.zeros_like(matrix)).lerp_(matrix.grad, 1 - MOMENTUM)
            step = matrix.grad.lerp(speed, MOMENTUM).flatten(1)
            step /= step.norm() + 1e-12
            for _ in range(5):  # each round brings the singular values nearer to 1
                gram = step @ step.T
                step = torch.addmm(step, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), step, beta=3.4445)
            matrix.mul_(1 - group["lr"] * DECAY).sub_(step.view(matrix.shape), alpha=group["lr"])


def optimisers(student: Student) -> list[torch.optim.Optimizer]:
    matrices = [each for each in student.parameters() if each.ndim > 1]
    others = [each for each in student.parameters() if each.ndim == 1]
    return [Muon(matrices), torch.optim.AdamW(others, OTHER_RATE, weight_decay=0)]

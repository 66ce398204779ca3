"""The network in PyTorch."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from facerec.arrays import Array
from facerec.networks import embedding
from training.convolutions import Stack, exported_linear
from training.embedding.tensors import blurred

OUTPUT_SCALE = 40  # keeps the last layer's steps small beside its outputs


class Student(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = Stack(embedding.LAYERS, residual=True)
        features = self.layers(torch.zeros(2, 2, *embedding.VIEW[::-1]))[0].numel()
        self.output = nn.Linear(features, embedding.OUTPUTS)
        nn.init.zeros_(self.output.weight)
        self.to(memory_format=torch.channels_last)

    def forward(self, views: Tensor) -> Tensor:
        channels = _prepared(views)
        with torch.autocast("cuda", torch.bfloat16, enabled=views.is_cuda):
            return self.output(self.layers(channels).permute(0, 2, 3, 1).flatten(1)).float() / OUTPUT_SCALE

    @torch.no_grad()
    def adopt(self, weights: Mapping[str, Array], views: Tensor) -> None:
        """Becomes the network with these exported weights. The views set its batch norms."""
        values = _prepared(views)
        for name, layer in self.layers.items():
            values = layer.adopt(weights[name], weights[f"{name}_bias"], values)
        self.output.weight.copy_(torch.as_tensor(weights["output"].T) * OUTPUT_SCALE)
        self.output.bias.copy_(torch.as_tensor(weights["output_bias"]) * OUTPUT_SCALE)

    def exported(self) -> dict[str, Array]:
        with torch.device("cpu"):
            last = {name: values / OUTPUT_SCALE for name, values in exported_linear("output", self.output).items()}
            return self.layers.exported() | last


def _prepared(views: Tensor) -> Tensor:
    """As `embedding.prepared` does."""
    spread, mean = torch.std_mean(views[:, 8:-4, 8:-8], dim=(1, 2), correction=0, keepdim=True)
    lifted = (views + 2).log()
    detail = lifted - blurred(lifted, 2.0)
    channels = (views - mean) / (spread + 1), detail / (blurred(detail.abs(), 5.0) + 0.015)
    return torch.stack(channels, dim=-1).clamp(-3, 3).permute(0, 3, 1, 2)

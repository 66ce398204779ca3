"""The network in PyTorch."""

import math
from collections.abc import Callable, Mapping

import torch
from torch import Tensor, nn

from facerec.arrays import Array
from facerec.networks import embedding
from facerec.networks.layers import Convolution
from training.convolutions import Layer, exported_linear
from training.descent import quickest_floats
from training.embedding.tensors import blurred

OUTPUT_SCALE = 40  # keeps the last layer's steps small beside its outputs


class Block(nn.Module):
    """As `embedding._mix` does."""

    def __init__(self, cells: int, channels: int, units: int) -> None:
        super().__init__()
        self.across = nn.Parameter(torch.zeros(cells * cells))  # flat, so that its steps are not made orthogonal
        shapes = {"gate": (channels, units), "value": (channels, units), "out": (units, channels)}
        self.parts = nn.ModuleDict({part: Layer(Convolution(*shapes[part], 1), False, relu=False) for part in shapes})
        nn.init.constant_(self.parts["out"].norm.weight, 0.3)

    def forward(self, values: Tensor) -> Tensor:
        return self._through(values, lambda part, inputs: self.parts[part](inputs))

    def _through(self, values: Tensor, layer: Callable[[str, Tensor], Tensor]) -> Tensor:
        cells = values.permute(0, 2, 3, 1)
        mixed = self.across.view(cells.shape[1] * cells.shape[2], -1) @ cells.flatten(1, 2)
        values = values + mixed.view(cells.shape).permute(0, 3, 1, 2)
        return values + layer("out", layer("gate", values).clamp(0, embedding.WIDEST_GATE) * layer("value", values))

    def adopt(self, weights: Mapping[str, Array], name: str, values: Tensor) -> Tensor:
        self.across.copy_(torch.as_tensor(weights[f"{name}_across"]).flatten())
        return self._through(values, lambda part, inputs: self.parts[part].adopt(weights, f"{name}_{part}", inputs))

    def exported(self, name: str) -> dict[str, Array]:
        weights = {f"{name}_across": self.across.detach().view(math.isqrt(len(self.across)), -1).numpy().copy()}
        for part, layer in self.parts.items():
            weights |= layer.exported(f"{name}_{part}")
        return weights


class Student(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers, (width, height) = nn.ModuleDict(), embedding.VIEW
        for stage in embedding.STAGES:
            for name, shape in stage.convolutions.items():
                self.layers[name] = Layer(shape, residual=True)
                width, height = -(-width // shape.stride), -(-height // shape.stride)
            self.layers.update({name: Block(width * height, shape.outputs, stage.units) for name in stage.blocks})
        self.hidden = Layer(Convolution(width * height * shape.outputs, embedding.HIDDEN, 1), False)
        self.output = nn.Linear(embedding.HIDDEN, embedding.OUTPUTS)
        nn.init.zeros_(self.output.weight)
        self.to(memory_format=torch.channels_last)

    def forward(self, views: Tensor) -> Tensor:
        values = _prepared(views)
        halved = self.training and quickest_floats(views) == torch.bfloat16
        with torch.autocast(views.device.type, torch.bfloat16, enabled=halved):
            for layer in self.layers.values():
                values = layer(values)
            return self.output(self.hidden(_as_one_cell(values)).flatten(1)).float() / OUTPUT_SCALE

    @torch.no_grad()
    def adopt(self, weights: Mapping[str, Array], views: Tensor) -> None:
        """Becomes the network with these exported weights. The views set its batch norms."""
        values = _prepared(views)
        for name, layer in self.layers.items():
            values = layer.adopt(weights, name, values)
        self.hidden.adopt(weights, "hidden", _as_one_cell(values))
        self.output.weight.copy_(torch.as_tensor(weights["output"].T) * OUTPUT_SCALE)
        self.output.bias.copy_(torch.as_tensor(weights["output_bias"]) * OUTPUT_SCALE)

    def exported(self) -> dict[str, Array]:
        weights = {name: values / OUTPUT_SCALE for name, values in exported_linear("output", self.output).items()}
        with torch.device("cpu"):
            for name, layer in [*self.layers.items(), ("hidden", self.hidden)]:
                weights |= layer.exported(name)
        return weights


def _as_one_cell(values: Tensor) -> Tensor:
    return values.permute(0, 2, 3, 1).reshape(len(values), -1, 1, 1)


def _prepared(views: Tensor) -> Tensor:
    """As `embedding.prepared` does."""
    spread, mean = torch.std_mean(views[:, 8:-4, 8:-8], dim=(1, 2), correction=0, keepdim=True)
    lifted = (views + 2).log()
    detail = lifted - blurred(lifted, 2.0)
    channels = (views - mean) / (spread + 1), detail / (blurred(detail.abs(), 5.0) + 0.015)
    return torch.stack(channels, dim=-1).clamp(-3, 3).permute(0, 3, 1, 2)

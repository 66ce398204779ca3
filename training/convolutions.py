"""The shipped networks' layers in PyTorch, and their weights as numpy applies them."""

from collections.abc import Mapping

import torch
from torch import nn

from facerec.arrays import Array
from facerec.networks.layers import Convolution


class Layer(nn.Module):
    """A `residual` layer adds its input. That, like the batch norm, is folded into the weights that are exported."""

    def __init__(self, shape: Convolution, residual: bool, relu: bool = True) -> None:
        super().__init__()
        self.relu = relu
        inputs, outputs, kernel, stride, dilation = shape
        self.convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2 * dilation, dilation, bias=False)
        self.norm, self.residual = nn.BatchNorm2d(outputs), residual and inputs == outputs and stride == 1
        if self.residual:
            nn.init.constant_(self.norm.weight, 0.5)

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        result = self.convolution(values)
        if self.convolution.kernel_size[0] % 2 == 0:  # PyTorch pads such a kernel on both sides
            result = result[:, :, :-1, :-1].contiguous(memory_format=torch.channels_last)
        result = self.norm(result)
        result = result + values if self.residual else result
        return result.relu_() if self.relu else result

    @torch.no_grad()
    def adopt(self, weights: Mapping[str, Array], name: str, values: torch.Tensor) -> torch.Tensor:
        """Undoes `exported`, with the batch norm set by these inputs, and gives their outputs."""
        matrix, bias = weights[name], weights[f"{name}_bias"]
        kernels = torch.as_tensor(matrix).float().reshape(self.convolution.weight.permute(2, 3, 1, 0).shape).clone()
        if self.residual:
            kernels[len(kernels) // 2, len(kernels) // 2] -= torch.eye(len(bias))
        # Only the direction matters under a batch norm, and the optimiser's steps suit rows of about length 1.
        lengths = kernels.flatten(0, 2).norm(dim=0).clamp(min=1e-6)
        self.convolution.weight.copy_((kernels / lengths).permute(3, 2, 0, 1))
        variance, mean = torch.var_mean(self.convolution(values), (0, 2, 3))
        self.norm.running_mean.copy_(mean)
        self.norm.running_var.copy_(variance)
        self.norm.weight.copy_((variance + self.norm.eps).sqrt() * lengths)
        self.norm.bias.copy_(torch.as_tensor(bias).float() + mean * lengths)
        return self(values)

    @torch.no_grad()
    def exported(self, name: str) -> dict[str, Array]:
        gain = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        kernels = (self.convolution.weight * gain[:, None, None, None]).permute(2, 3, 1, 0).contiguous()
        if self.residual:
            kernels[len(kernels) // 2, len(kernels) // 2] += torch.eye(len(gain))
        bias = self.norm.bias - self.norm.running_mean * gain
        return {name: kernels.flatten(0, 2).numpy(), f"{name}_bias": bias.numpy()}


class Stack(nn.ModuleDict):
    def __init__(self, shapes: Mapping[str, Convolution], residual: bool = False) -> None:
        super().__init__({name: Layer(shape, residual) for name, shape in shapes.items()})

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        for layer in self.values():
            values = layer(values)
        return values

    def exported(self) -> dict[str, Array]:
        return {key: array for name, layer in self.items() for key, array in layer.exported(name).items()}


def exported_linear(name: str, layer: nn.Linear) -> dict[str, Array]:
    return {name: layer.weight.detach().numpy().T.copy(), f"{name}_bias": layer.bias.detach().numpy().copy()}

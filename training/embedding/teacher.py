"""SFace, whose embeddings the network learns to give. It runs in PyTorch here, so that a GPU can label millions."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import onnx
import torch
from torch import Tensor
from torch.nn import functional

from facerec.features import sface
from facerec.networks.graph import unpacked
from facerec.networks.published import SFACE, locate
from training.embedding.tensors import hastened

SIDE = sface.FRAME.size[0]
Step = Callable[[Tensor], Tensor]


@torch.no_grad()
def embeddings(faces: Tensor) -> Tensor:
    """Unit vectors for aligned faces, grey or RGB."""
    colour = faces if faces.ndim == 4 else faces[..., None].expand(-1, -1, -1, 3)
    kind = torch.float16 if faces.is_cuda else torch.float32
    parts = colour.split(1024 if faces.is_cuda else 2)  # a processor is fastest while they fit its cache
    vectors = torch.cat([_network(kind)(part.to(kind).contiguous().permute(0, 3, 1, 2)) for part in parts])
    return functional.normalize(vectors.float())


@cache
def _network(kind: torch.dtype) -> Step:
    nodes, constants = unpacked(onnx.load(locate(SFACE).path))
    steps = [
        _step(node, *(torch.tensor(constants[name], dtype=kind) for name in node.input[1:]))
        for node in nodes
        if node.op_type not in ("Constant", "Dropout")
    ]

    def chain(values: Tensor) -> Tensor:
        for step in steps:
            values = step(values)
        return values

    return hastened(chain)


def _step(node: Any, *weights: Tensor) -> Step:
    given = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    match node.op_type:
        case "Sub":
            return lambda values: values - weights[0]
        case "Mul":
            return lambda values: values * weights[0]
        case "Conv":
            kernels = weights[0].contiguous(memory_format=torch.channels_last)
            stride, padding, groups = given["strides"], given["pads"][:2], given["group"]
            return lambda values: functional.conv2d(values, kernels, None, stride, padding, 1, groups)
        case "BatchNormalization":
            gain, bias, mean, variance = weights
            return lambda values: functional.batch_norm(values, mean, variance, gain, bias, eps=given["epsilon"])
        case "PRelu":
            return lambda values: functional.prelu(values, weights[0].flatten())
        case "Flatten":
            return partial(torch.flatten, start_dim=1)
        case "Gemm":
            return lambda values: functional.linear(values, *weights)
    raise ValueError(f"SFace has no {node.op_type}")

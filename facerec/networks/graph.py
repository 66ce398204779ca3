"""Rewrites the published graphs so that onnxruntime takes any picture size, and runs them fast."""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np

from facerec.arrays import Array
from facerec.extras import require

RUNTIME_OPERATORS = "com.microsoft"
WIDE = 128  # inputs, from which 8-bit products repay the conversions
LARGEST_WEIGHT = 63  # with 127, pairs of products overflow on processors that have only AVX2


def rewritten(path: str) -> bytes:
    """The graph at `path` with weights made constant, shapes freed, PReLU replaced and wide layers in 8 bits."""
    onnx = require("onnx", "deep")
    helper = onnx.helper
    model = onnx.load(path)
    nodes, constants = unpacked(model)
    nodes = _in_bytes(helper, _without_prelu(helper, _with_norms_folded(nodes, constants), constants), constants)
    used = {name for node in nodes for name in node.input}
    pixels = next(value for value in model.graph.input if value.name not in constants)
    # A dense layer takes one size only, and knowing it lets onnxruntime work in place.
    dense = any(node.op_type == "Gemm" for node in model.graph.node)
    size = [side.dim_value for side in pixels.type.tensor_type.shape.dim[2:]] if dense else ["height", "width"]
    graph = helper.make_graph(
        nodes,
        model.graph.name,
        [helper.make_tensor_value_info(pixels.name, onnx.TensorProto.FLOAT, ["batch", 3, *size])],
        [helper.make_tensor_value_info(value.name, onnx.TensorProto.FLOAT, None) for value in model.graph.output],
        [onnx.numpy_helper.from_array(array, name) for name, array in constants.items() if name in used],
    )
    operators = [*model.opset_import, helper.make_opsetid(RUNTIME_OPERATORS, 1)]
    return bytes(helper.make_model(graph, opset_imports=operators, ir_version=10).SerializeToString())


def unpacked(model: Any) -> tuple[list[Any], dict[str, Array]]:
    """The nodes and their constants, with those worked out that only unpack block-quantised weights."""
    to_array, kept = require("onnx", "deep").numpy_helper.to_array, []
    constants = {tensor.name: to_array(tensor) for tensor in model.graph.initializer}
    for node in model.graph.node:
        known = [constants[name] for name in node.input if name in constants]
        if node.op_type == "DequantizeLinear":
            block, axis, whole = _attribute(node, "block_size"), _attribute(node, "axis"), known[0]
            scales, zeros = (np.repeat(values, block, axis)[tuple(map(slice, whole.shape))] for values in known[1:])
            constants[node.output[0]] = (whole.astype(np.float32) - zeros) * scales
        elif node.op_type == "Reshape" and len(known) == 2:
            constants[node.output[0]] = known[0].reshape(known[1])
        else:
            kept.append(node)
    return kept, constants


def _with_norms_folded(nodes: list[Any], constants: dict[str, Array]) -> list[Any]:
    """A batch norm becomes part of the convolution before it."""
    kept: list[Any] = []
    for node in nodes:
        last = kept[-1] if kept else None
        if node.op_type == "BatchNormalization" and last and last.op_type == "Conv" and len(last.input) == 2:
            gain, bias, mean, variance = (constants[name] for name in node.input[1:])
            gain = gain / np.sqrt(variance + next(each.f for each in node.attribute if each.name == "epsilon"))
            constants[last.input[1]] = constants[last.input[1]] * gain[:, None, None, None]
            constants[node.input[2]] = bias - mean * gain
            last.input.append(node.input[2])
            last.output[0] = node.output[0]
        else:
            kept.append(node)
    return kept


def _in_bytes(helper: Any, nodes: list[Any], constants: dict[str, Array]) -> list[Any]:
    """Wide 1x1 convolutions and dense layers, which are nearly all of SFace's work, multiply whole numbers.

    Their inputs are scaled to bytes batch by batch, so a face must go alone if its embedding is to be repeatable.
    """
    replaced = []
    for node in nodes:
        weights = constants[node.input[1]] if node.op_type in ("Conv", "Gemm") else np.empty((0, 0))
        if weights.shape[1] < WIDE or weights.shape[2:] not in ((), (1, 1)):
            replaced.append(node)
            continue
        source, target = node.input[0], node.output[0]
        matrix = weights.reshape(weights.shape[:2]).T
        whole, units, rows, product, planes, ones = (f"{target}/{part}" for part in range(6))
        constants[units] = np.maximum(np.abs(matrix).max(axis=0), 1e-20) / LARGEST_WEIGHT
        constants[whole] = np.rint(matrix / constants[units]).astype(np.int8)
        constants[ones] = np.ones((len(weights), 1, 1, 1), np.float32)
        multiplied = partial(helper.make_node, "DynamicQuantizeMatMul", domain=RUNTIME_OPERATORS)
        if node.op_type == "Gemm":
            replaced.append(multiplied([source, whole, units, "", *node.input[2:]], [target]))
            continue
        replaced += [
            helper.make_node("Transpose", [source], [rows], perm=[0, 2, 3, 1]),
            multiplied([rows, whole, units, "", *node.input[2:]], [product]),
            helper.make_node("Transpose", [product], [planes], perm=[0, 3, 1, 2]),
            # It changes nothing, but only a convolution brings values back to onnxruntime's blocked layout.
            helper.make_node("Conv", [planes, ones], [target], group=len(weights), kernel_shape=[1, 1]),
        ]
    return replaced


def _without_prelu(helper: Any, nodes: list[Any], constants: dict[str, Array]) -> list[Any]:
    """PReLU(x) = (1 - a) (ReLU(x) + x a / (1 - a)), and the next convolution's weights can take the first factor.

    Unlike PReLU, these steps stay in onnxruntime's blocked layout, which makes SFace twice as fast.
    """
    readers, replaced = Counter(name for node in nodes for name in node.input), []
    for node, following in zip(nodes, [*nodes[1:], None], strict=True):
        if node.op_type != "PRelu":
            replaced.append(node)
            continue
        source, target, slopes = node.input[0], node.output[0], constants[node.input[1]].reshape(-1, 1, 1)
        ratio, factor, straight, bent, total = (f"{target}/{part}" for part in ("ratio", "factor", "x", "relu", "sum"))
        constants[factor] = np.where(np.abs(1 - slopes) < 1e-4, np.float32(1e-4), 1 - slopes)
        constants[ratio] = (slopes / constants[factor])[..., None]
        replaced += [
            helper.make_node("Conv", [source, ratio], [straight], group=len(slopes), kernel_shape=[1, 1]),
            helper.make_node("Relu", [source], [bent]),
            helper.make_node("Add", [straight, bent], [total]),
        ]
        if following and following.op_type == "Conv" and following.input[0] == target and readers[target] == 1:
            weights = constants[following.input[1]]
            factors = constants[factor].reshape(_attribute(following, "group"), -1, 1, 1)
            constants[f"{target}/weights"] = weights * np.repeat(factors, len(weights) // len(factors), axis=0)
            following.input[:2] = total, f"{target}/weights"
        else:
            replaced.append(helper.make_node("Mul", [total, factor], [target]))
    return replaced


def _attribute(node: Any, name: str) -> int:
    return next((attribute.i for attribute in node.attribute if attribute.name == name), 1)

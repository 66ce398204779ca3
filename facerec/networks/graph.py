"""Rewrites the published graphs so that onnxruntime takes any picture size, and runs them fast."""

from collections import Counter
from typing import Any

import numpy as np

from facerec.arrays import Array
from facerec.extras import require


def rewritten(path: str) -> bytes:
    """The graph at `path` with weights made constant, shapes freed and PReLU replaced."""
    onnx = require("onnx", "deep")
    helper = onnx.helper
    model = onnx.load(path)
    nodes, constants = unpacked(model)
    nodes = _without_prelu(helper, nodes, constants)
    used = {name for node in nodes for name in node.input}
    pixels = next(value.name for value in model.graph.input if value.name not in constants)
    graph = helper.make_graph(
        nodes,
        model.graph.name,
        [helper.make_tensor_value_info(pixels, onnx.TensorProto.FLOAT, ["batch", 3, "height", "width"])],
        [helper.make_tensor_value_info(value.name, onnx.TensorProto.FLOAT, None) for value in model.graph.output],
        [onnx.numpy_helper.from_array(array, name) for name, array in constants.items() if name in used],
    )
    return bytes(helper.make_model(graph, opset_imports=model.opset_import, ir_version=10).SerializeToString())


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

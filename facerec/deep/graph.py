"""Rewrites the published graphs so that onnxruntime takes any picture size, and runs them fast."""

from typing import Any

import numpy as np

from facerec.arrays import Array
from facerec.errors import require


def rewritten(path: str) -> bytes:
    """The graph at `path` with weights made constant, shapes freed and PReLU replaced."""
    onnx = require("onnx", "deep")
    helper = onnx.helper
    model = onnx.load(path)
    constants = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    nodes = []
    for node in model.graph.node:
        known = [constants[name] for name in node.input if name in constants]
        if node.op_type == "DequantizeLinear":
            attributes = {attribute.name: attribute.i for attribute in node.attribute}
            constants[node.output[0]] = _dequantised(known, attributes["axis"], attributes["block_size"])
        elif node.op_type == "Reshape" and len(known) == 2:
            constants[node.output[0]] = known[0].reshape(known[1])
        elif node.op_type == "PRelu":
            nodes += _prelu_as_convolutions(helper, node, constants)
        else:
            nodes.append(node)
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


def _dequantised(inputs: list[Array], axis: int, block: int) -> Array:
    whole, scales, zeros = inputs
    scales, zeros = (np.repeat(values, block, axis)[tuple(map(slice, whole.shape))] for values in (scales, zeros))
    weights: Array = (whole.astype(np.float32) - zeros) * scales
    return weights


def _prelu_as_convolutions(helper: Any, node: Any, constants: dict[str, Array]) -> list[Any]:
    """PReLU(x) = a x + (1 - a) ReLU(x). Unlike PReLU, these stay in onnxruntime's blocked layout: twice as fast."""
    source, target = node.input[0], node.output[0]
    slopes = constants[node.input[1]].reshape(-1, 1, 1, 1)
    constants[f"{target}/slope"], constants[f"{target}/rest"] = slopes, 1 - slopes
    per_channel = {"group": len(slopes), "kernel_shape": [1, 1]}
    rest, middle, bent, straight = (f"{target}/{name}" for name in ("rest", "middle", "bent", "straight"))
    if (slopes < 1).all():  # then the ReLU can come second, where it costs nothing
        bend = [
            helper.make_node("Conv", [source, rest], [middle], **per_channel),
            helper.make_node("Relu", [middle], [bent]),
        ]
    else:
        bend = [
            helper.make_node("Relu", [source], [middle]),
            helper.make_node("Conv", [middle, rest], [bent], **per_channel),
        ]
    return [
        *bend,
        helper.make_node("Conv", [source, f"{target}/slope"], [straight], **per_channel),
        helper.make_node("Add", [straight, bent], [target]),
    ]

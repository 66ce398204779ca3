"""Running a network through onnxruntime."""

import threading
from functools import cache
from typing import Any

import numpy as np

from facerec.arrays import Array
from facerec.deep.files import NetworkFile
from facerec.deep.graph import rewritten
from facerec.errors import require

_loading = threading.Lock()


def run(network: NetworkFile, pixels: Array) -> dict[str, Array]:
    """The network's outputs by name, for pictures (n, height, width, 3)."""
    with _loading:
        session = _session(network)
    planes = np.ascontiguousarray(pixels.transpose(0, 3, 1, 2), np.float32)
    outputs = session.run(None, {session.get_inputs()[0].name: planes})
    return {output.name: values for output, values in zip(session.get_outputs(), outputs, strict=True)}


@cache
def _session(network: NetworkFile) -> Any:
    onnxruntime = require("onnxruntime", "deep")
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # pictures run side by side instead
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(rewritten(network.path), options, providers=["CPUExecutionProvider"])

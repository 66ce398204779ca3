"""Running a network through onnxruntime."""

import os
import threading
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np

from facerec.arrays import Array
from facerec.errors import FacerecError
from facerec.files import replacing
from facerec.networks.published import NetworkFile, import_onnxruntime
from facerec.version import __version__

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
    onnxruntime = import_onnxruntime()
    onnxruntime.disable_telemetry_events()  # for Windows, and for a host program that imported it first
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # pictures run side by side instead
    options.log_severity_level = 3
    load = partial(onnxruntime.InferenceSession, sess_options=options, providers=["CPUExecutionProvider"])

    # Rewriting takes as long as twenty faces, so its result is kept.
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    kept = os.path.join(home, "facerec", f"{network.sha256}-{__version__}.onnx")
    with suppress(Exception):  # missing or damaged; onnxruntime's errors share no narrower class
        return load(kept)
    from facerec.networks.graph import rewritten

    graph = rewritten(network.path)
    with suppress(FacerecError), replacing(kept) as file:
        file.write(graph)
    return load(graph)

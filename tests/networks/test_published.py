"""The deep path: on tiny generated graphs, a stand-in for the hub, and the real networks if they are there."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
from conftest import ASTRONAUT, FACE, SCENE, STRANGERS, TEST, TRAIN, needs_networks, person
from PIL import Image

from facerec.networks import runtime
from facerec.networks.published import SFACE, YUNET, NetworkFile, locate

onnxruntime, onnx = pytest.importorskip("onnxruntime"), pytest.importorskip("onnx")
helper, numpy_helper = onnx.helper, onnx.numpy_helper
ReferenceEvaluator = pytest.importorskip("onnx.reference").ReferenceEvaluator
FLOAT_NAME, QUANTISED_NAME = SFACE.files


def graph(nodes, outputs, constants):
    pixels = helper.make_tensor_value_info("data", onnx.TensorProto.FLOAT, [1, 3, 112, 112])
    outputs = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs]
    tensors = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    body = helper.make_graph(nodes, "tiny", [pixels], outputs, tensors)
    return helper.make_model(body, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)


def tiny_embedder(seed=0, steepest=0.9):
    """Block-quantised weights, a convolution and PReLU, as in SFace."""
    random = np.random.default_rng(seed)
    constants = {
        "whole": random.integers(-100, 100, (8, 3 * 28 * 28), np.int8),
        "scales": random.uniform(1e-3, 2e-3, (8, 37)).astype("f"),
        "zeros": random.integers(-2, 3, (8, 37), np.int8),
        "shape": np.array([8, 3, 28, 28]),
        "slopes": np.linspace(-0.5, steepest, 8, dtype="f").reshape(8, 1, 1),
    }
    nodes = [
        helper.make_node("DequantizeLinear", ["whole", "scales", "zeros"], ["flat"], axis=1, block_size=64),
        helper.make_node("Reshape", ["flat", "shape"], ["weights"]),
        helper.make_node("Conv", ["data", "weights"], ["summed"], strides=[28, 28]),
        helper.make_node("PRelu", ["summed", "slopes"], ["bent"]),
        helper.make_node("Flatten", ["bent"], ["embedding"]),
    ]
    return graph(nodes, ["embedding"], constants)


def tiny_detector():
    """YuNet's outputs, with a face of side 16 wherever a cell of stride 8 is blue."""
    nodes, constants = [], {}
    biases = {
        "cls": [0],
        "obj": [1],
        "bbox": [0.5, 0.5, np.log(2), np.log(2)],
        "kps": [0, 0, 1, 0, 0.5, 0.5, 0, 1, 1, 1],
    }
    for stride in (8, 16, 32):
        for kind, bias in biases.items():
            name, weights = f"{kind}_{stride}", np.zeros((len(bias), 3, stride, stride), "f")
            weights[:, 0] = (name == "cls_8") / (255 * 64)
            constants |= {
                f"{name}w": weights,
                f"{name}b": np.array(bias, "f"),
                f"{name}s": np.array([1, -1, len(bias)]),
            }
            nodes += [
                helper.make_node("Conv", ["data", f"{name}w", f"{name}b"], [f"{name}c"], strides=[stride] * 2),
                helper.make_node("Transpose", [f"{name}c"], [f"{name}t"], perm=[0, 2, 3, 1]),
                helper.make_node("Reshape", [f"{name}t", f"{name}s"], [name]),
            ]
    return graph(nodes, [node.output[0] for node in nodes[2::3]], constants)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a graph in the networks' folder, and makes it the one whose hash is expected."""
    monkeypatch.setenv("FACEREC_NETWORKS", str(tmp_path))

    def put(network, name, model):
        onnx.save(model, tmp_path / name)
        digest = hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()
        monkeypatch.setitem(network.files, name, digest)
        return NetworkFile(str(tmp_path / name), digest)

    return put


@pytest.mark.parametrize("steepest", [0.9, 1.5])
def test_rewriting_keeps_a_graphs_meaning(install, steepest):
    model = tiny_embedder(steepest=steepest)
    pixels = np.random.default_rng(0).integers(256, size=(2, 112, 112, 3), dtype=np.uint8)
    expected = ReferenceEvaluator(model).run(None, {"data": pixels.transpose(0, 3, 1, 2).astype("f")})[0]
    file = install(SFACE, FLOAT_NAME, model)
    assert runtime.run(file, pixels)["embedding"] == pytest.approx(expected, abs=0.02)
    next(Path(os.environ["XDG_CACHE_HOME"]).rglob(f"{file.sha256}*")).write_text("damaged")
    runtime._session.cache_clear()
    assert runtime.run(file, pixels)["embedding"] == pytest.approx(expected, abs=0.02)


def test_yunets_outputs_are_decoded(cli, install):
    install(YUNET, next(iter(YUNET.files)), tiny_detector())
    image = Image.new("RGB", (150, 100))
    image.paste("blue", (80, 40, 88, 48))
    image.paste("red", (16, 16, 24, 24))
    image.save("dots.png")
    (row,) = cli.rows("detect", "dots.png", "--detector", "deep")
    assert (row["left_eye_x"], row["left_eye_y"], row["mouth_x"], row["mouth_y"], row["width"]) == (
        80.5,
        40.5,
        84.5,
        48.5,
        16,
    )


def test_a_model_works_with_its_own_network_only(cli, install):
    install(SFACE, QUANTISED_NAME, tiny_embedder())
    cli.ok("train", TRAIN, "-o", "m.npz", "--method", "deep", "--detector", "template")
    install(SFACE, FLOAT_NAME, tiny_embedder(seed=1))
    cli.ok("add", "m.npz", STRANGERS)
    cli.ok("remove", "m.npz", "s5")
    assert [row["distance"] for row in cli.rows("classify", "m.npz", TRAIN / "s6")] == pytest.approx([0] * 7, abs=1e-5)
    Path(QUANTISED_NAME).write_text("something else")
    cli("classify", "m.npz", FACE).refused(QUANTISED_NAME, "SHA-256")
    os.remove(QUANTISED_NAME)
    cli("classify", "m.npz", FACE).refused(QUANTISED_NAME, "trained with")


def test_a_missing_extra_gives_the_install_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    cli("train", TRAIN, "-o", "m.npz", "--method", "deep").refused("pip install '.[deep]'")


def test_a_network_is_downloaded_once_and_checked(tmp_path):
    content, requests = tiny_detector().SerializeToString(), []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.command, self.path, dict(self.headers)))
            self.send_response(200 if "yunet" in self.path else 404)
            for name, value in {"X-Repo-Commit": "a" * 40, "ETag": '"tiny"', "Content-Length": len(content)}.items():
                self.send_header(name, str(value))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        local = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_TOKEN": "secret",
            "HOME": str(tmp_path),
        }

        def run(digest, *words):
            trust = (
                f"from facerec.networks.published import YUNET; YUNET.files['{next(iter(YUNET.files))}'] = '{digest}'"
            )
            code = f"{trust}; from facerec.__main__ import main; main()"
            return subprocess.run(
                [sys.executable, "-c", code, *words], env=local, capture_output=True, text=True, cwd=tmp_path
            )

        digest = hashlib.sha256(content).hexdigest()
        first = run(digest, "detect", FACE, "--detector", "deep")
        assert (first.returncode, "Downloading" in first.stderr) == (0, True), first.stderr
        assert ("GET", "/opencv/face_detection_yunet/resolve/main/face_detection_yunet_2023mar.onnx") in [
            r[:2] for r in requests
        ]
        assert all("yunet" in path and "secret" not in str(headers) for _, path, headers in requests)
        assert not list(tmp_path.rglob("deviceid"))  # which onnxruntime's telemetry would write
        requests.clear()
        assert run(digest, "detect", FACE, "--detector", "deep").stderr == ""
        assert not requests
        next(tmp_path.rglob("face_detection*.onnx")).write_text("damaged")
        mended = run(digest, "detect", FACE, "--detector", "deep")
        assert (mended.returncode, "again" in mended.stderr) == (0, True), mended.stderr
        assert "SHA-256" in run("0" * 64, "detect", FACE, "--detector", "deep").stderr
        offline = run(digest, "train", TRAIN, "-o", "m.npz", "--method", "deep")
        assert all(
            word in offline.stderr for word in (FLOAT_NAME, "face_detection_yunet_2023mar.onnx", "--networks", "404")
        )
        server.shutdown()


@needs_networks
def test_the_rewritten_sface_is_the_published_one():
    file, options = locate(SFACE), onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    crop = np.asarray(Image.open(ASTRONAUT).crop((169, 55, 281, 167)))[None]
    published = onnx.load(file.path)
    del published.graph.input[1:]  # it lists its weights as inputs too
    expected = onnxruntime.InferenceSession(published.SerializeToString(), options).run(
        None, {"data": crop.transpose(0, 3, 1, 2).astype("f")}
    )
    ours = runtime.run(file, crop)["fc1"]
    assert np.linalg.norm(ours - expected[0]) < 0.1 * np.linalg.norm(expected[0])  # 8 bits: a cosine of 0.995


@needs_networks
def test_one_picture_each_is_enough(cli):
    os.mkdir("one")
    for folder in TRAIN.iterdir():
        os.symlink(folder / "1.pgm", f"one/{folder.name}.pgm")
    cli.ok("train", "one", "-o", "m.npz", "--method", "deep")
    assert all(row["label"] == person(row) for row in cli.rows("classify", "m.npz", TEST))
    assert sum(row["status"] == "match" for row in cli.rows("classify", "m.npz", STRANGERS)) <= 1
    Image.open(SCENE).rotate(100, expand=True).save("turned.png")
    assert {row["label"] for row in cli.rows("classify", "m.npz", "turned.png", "--any-angle")} == {
        "s5",
        "s11",
        "s18",
        "s22",
        "s27",
    }


@needs_networks
def test_huge_faces_and_crowds_of_small_ones(cli):
    head = Image.open(ASTRONAUT).crop((165, 40, 285, 190))
    head.resize((3000, 3750)).save("huge.jpg")
    Image.fromarray(np.tile(np.asarray(head.resize((28, 35), Image.Resampling.LANCZOS)), (8, 12, 1))).save("crowd.png")
    (huge,) = cli.rows("detect", "huge.jpg", "--detector", "deep")
    assert huge["width"] > 1800
    assert len(cli.rows("detect", "crowd.png", "--detector", "deep")) == 96

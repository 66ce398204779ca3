"""A small run of the detectors' recipe, and what the shipped weights say of themselves."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from conftest import ASTRONAUT, ROOT, TRAIN, needs_networks, together
from PIL import Image

from facerec.detection import search
from facerec.detection.weights import SHIPPED, load_weights


def test_the_shipped_weights_are_small_and_say_what_made_them():
    assert sum(map(os.path.getsize, (ROOT / "facerec").rglob("*.npz"))) <= 6_000_000
    stored = np.load(SHIPPED)
    assert sum(stored[name].nbytes for name in load_weights("template")) < 10**6
    about = json.loads(np.load(SHIPPED)["about"].item())
    assert "model-labelled" in about["labels"]
    assert "no licence stated" in about["data"]
    assert "Yale" not in about["data"]


def test_the_search_on_numpy_gives_what_pytorch_does(monkeypatch):
    torch = pytest.importorskip("torch")
    from training.detector import search_stage

    torch.manual_seed(0)
    network = search_stage.Search().eval()
    torch.nn.init.normal_(network.judges[2].weight)
    image = Image.open(ASTRONAUT).convert("L").resize((search_stage.SIDE,) * 2)
    with torch.no_grad():
        _, cells, expected = network(np.asarray(image)[None])
    monkeypatch.setattr(search, "TILE", 4)  # tiles must leave no seams
    centres, outputs = search.verdicts(np.asarray(image), network.exported() | {"gate_threshold": -np.inf})
    assert centres == pytest.approx(search_stage.CENTRES)
    assert outputs.reshape(-1, 4, search.OUTPUTS)[cells] == pytest.approx(expected.numpy(), abs=1e-3)


@needs_networks
def test_a_small_run_is_seeded_resumes_exactly_and_serves_both_detectors(cli, monkeypatch):
    pytest.importorskip("torch")
    from training import descent
    from training.detector.__main__ import main

    for person in sorted(TRAIN.iterdir())[:3]:
        together(f"faces/{person.name}.png", person / "1.pgm")
    Path("scenes").mkdir()
    Image.open(ASTRONAUT).crop((340, 0, 512, 200)).save("scenes/shuttle.png")
    monkeypatch.setattr(descent, "SAVE_EVERY", 2)

    def run(work):
        words = [work, "--faces=faces", "--backgrounds=scenes", "-o", "w.npz", "--effort=0.0003", "--about=three"]
        main(words, standalone_mode=False)
        return Path("w.npz").read_bytes()

    first = run("whole")
    assert json.loads(np.load("w.npz")["about"].item())["faces"] == 3
    for _ in range(3):  # each stops just after a checkpoint
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(descent.log, "info", lambda *_: 1 / 0)
            run("broken")
    assert run("broken") == first
    for detector in ("learned", "template"):
        assert cli.rows("detect", "faces/s10.png", "--detector-weights", "w.npz", "--detector", detector)


def test_test_people_are_left_out(tmp_path):
    pytest.importorskip("torch")
    from training.detector import data

    for name in ("lfw/Ann", "lfw/Bob", "yaleb/s1", "orl/s1", *(f"profiles/p{number}" for number in range(7))):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "1.jpg").touch()
    (tmp_path / "test_people.txt").write_text("Bob\n")
    assert [Path(each.path).parent.name for each in data.shipped(tmp_path)] == ["Ann", "p0", "p1", "p2", "p3", "p4"]

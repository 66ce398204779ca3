"""A small run of the embedding's recipe, and what the shipped weights say of themselves."""

import json
import os
import shutil

import numpy as np
import pytest
from conftest import ASTRONAUT, STRANGERS, TRAIN, needs_networks
from PIL import Image

from facerec.features import sface
from facerec.features.base import Context
from facerec.features.methods import METHODS
from facerec.filters import pooled
from facerec.networks import embedding
from facerec.networks.published import SFACE, locate

VIEWS = pooled(np.stack([Image.open(path) for path in sorted(TRAIN.glob("*/[12].pgm"))]).astype("f"), 56, 48)


def test_the_shipped_weights_are_small_and_say_what_made_them():
    assert os.path.getsize(embedding.SHIPPED) + os.path.getsize(METHODS["learned"].reference) <= 4_000_000
    about = json.loads(np.load(embedding.SHIPPED)["about"].item())
    assert "model-labelled" in about["labels"]
    assert "no licence stated" in about["data"]


def test_numpy_gives_what_pytorch_does_with_the_shipped_weights():
    torch = pytest.importorskip("torch")
    from training.embedding.student import Student

    student = Student().eval()
    views = torch.as_tensor(VIEWS)
    student.adopt(embedding.shipped_weights(), views)
    with torch.no_grad():
        expected = (student(views) + student(views.flip(2))).numpy() / 2
    for weights in (embedding.shipped_weights(), student.exported()):
        assert embedding.embed(VIEWS, weights) == pytest.approx(expected, abs=1e-4)


@needs_networks
def test_the_teacher_is_sface():
    torch = pytest.importorskip("torch")
    from training.embedding import teacher

    faces = np.asarray(Image.open(ASTRONAUT).crop((169, 55, 281, 167)))[None].copy()
    expected = sface.sface(faces, Context(sface.FRAME, True, locate(SFACE)))
    assert (teacher.embeddings(torch.as_tensor(faces)).numpy() * expected).sum() > 0.995


@needs_networks
def test_a_small_run_is_seeded_resumes_exactly_and_keeps_test_people_out(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from training import descent
    from training.embedding import data, references
    from training.embedding.__main__ import main

    for folder in [*sorted(TRAIN.iterdir())[:5], STRANGERS / "s34"]:
        (tmp_path / "data/lfw" / folder.name).mkdir(parents=True)
        for number in (1, 2):
            shutil.copy(folder / f"{number}.pgm", tmp_path / "data/lfw" / folder.name)
    (tmp_path / "data/test_people.txt").write_text("s34\n")
    monkeypatch.setattr(data, "kept_back", lambda faces: np.isin(faces.people, ["s10", "s11"]))
    monkeypatch.setattr(references, "NO_REAL_PERSON", 1)
    monkeypatch.setattr(descent, "SAVE_EVERY", 2)

    def run():
        words = [tmp_path / "data", tmp_path / "work", "-o", tmp_path, "--steps=4", "--lots=1", "--lot-size=16"]
        main([*map(str, words), "--batch=16"], standalone_mode=False)
        return dict(np.load(tmp_path / "networks/embedding.npz"))

    first = run()
    assert json.loads(first["about"].item())["real_faces"] == 6
    assert np.abs(embedding.unpacked(first)["output"]).max() > 0
    assert np.load(tmp_path / "features/learned_reference.npz")["faces"].shape == (16, 128)

    (tmp_path / "work/checkpoint.pt").unlink()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(descent.log, "info", lambda *_: 1 / 0)  # stops it just after its first checkpoint
        run()
    assert run()["digest"] == first["digest"]

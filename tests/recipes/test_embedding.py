"""A small run of the embedding's recipe, and what the shipped weights say of themselves."""

import json
import os
import shutil

import numpy as np
import pytest
from conftest import ASTRONAUT, STRANGERS, TRAIN, needs_networks
from PIL import Image

from facerec.arrays import unit_rows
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
        expected = student(views).numpy()
    for weights in (embedding.shipped_weights(), student.exported()):
        assert embedding.embed(VIEWS, weights) == pytest.approx(expected, abs=1e-4)


def test_packing_keeps_each_weight_to_half_a_unit_of_its_column():
    random = np.random.default_rng(0)
    weights = {"a": random.normal(size=(7, 3)) * [1, 100, 0], "a_bias": np.arange(3.0), "b": random.normal(size=(2, 5))}
    again = embedding.unpacked(embedding.packed(weights))
    assert again["a_bias"].tolist() == [0, 1, 2]
    for name in "ab":
        assert (np.abs(again[name] - weights[name]) <= np.abs(weights[name]).max(axis=0) / 253).all()


def test_the_references_centres_find_a_rare_kind_and_are_no_one_person():
    pytest.importorskip("torch")
    from training.embedding.real import Faces
    from training.embedding.references import lookalikes

    random = np.random.default_rng(0)
    targets = unit_rows(random.normal(size=(1500, 128)))
    targets[:40] += 1.7 * targets[-1]  # one person, in photos without names
    targets[40:80] += 0.7 * unit_rows(random.normal(size=(1, 128)))  # a kind
    targets, nothing = unit_rows(targets), np.zeros(1500)
    members = lookalikes(Faces(nothing, nothing, targets, nothing + 80, nothing, np.arange(1500)), targets)
    assert (members < 40).sum(axis=1).max() == 1
    assert ((members >= 40) & (members < 80)).all(axis=1).any()
    assert (unit_rows(targets[members].mean(axis=1)) @ targets[80:-1].T).max() < 0.7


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
    monkeypatch.setattr(references, "ONE_PERSON", 1)
    monkeypatch.setattr(descent, "SAVE_EVERY", 2)

    def run():
        words = [tmp_path / "data", tmp_path / "work", "-o", tmp_path, "--steps=4", "--lots=1", "--lot-size=16"]
        main([*map(str, words), "--batch=16"], standalone_mode=False)
        return dict(np.load(tmp_path / "networks/embedding.npz"))

    first = run()
    assert json.loads(first["about"].item())["real_faces"] == 6
    assert np.abs(embedding.unpacked(first)["output"]).max() > 0
    assert np.load(tmp_path / "features/learned_reference.npz")["centres"].shape == (references.CENTRES, 128)

    (tmp_path / "work/checkpoint.pt").unlink()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(descent.log, "info", lambda *_: 1 / 0)  # stops it just after its first checkpoint
        run()
    assert run()["digest"] == first["digest"]

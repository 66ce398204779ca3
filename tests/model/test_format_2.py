"""The fixtures stand for users' saved models. facerec 0.2.0 wrote them, and they are never regenerated."""

import json
import shutil

import numpy as np
import pytest
from conftest import ROOT, SAMPLES, copy_people, made_up, needs_networks

import facerec
from facerec.features.methods import METHODS
from facerec.networks.published import SFACE, locate

FOLDER = ROOT / "tests/fixtures/format-2"
ANSWERS = json.loads((FOLDER / "answers.json").read_text())


def test_every_method_has_one():
    assert set(METHODS) <= set(ANSWERS)


@pytest.mark.parametrize("name", ANSWERS)
def test_models_open_whole(name):
    stored, model = np.load(FOLDER / f"{name}.npz"), facerec.load(FOLDER / f"{name}.npz")
    same_weights = json.loads(stored["settings"].item())["network"] == model.plan.network
    described = set() if same_weights else {"features", "gallery", "thresholds", "set_aside"}
    for array in set(stored.files) - {"format_version", "settings"} - described:
        assert np.array_equal(model.arrays[array], stored[array]), array
    assert model.gallery.ids.tolist() == [1, 2, 3, 4, 5, 6, 10, 11, 12]


@pytest.mark.parametrize("name", [pytest.param(each, marks=[needs_networks] * (each == "deep")) for each in ANSWERS])
def test_models_answer_as_they_always_did_and_can_be_added_to(cli, name):
    model, expected = shutil.copy(FOLDER / f"{name}.npz", "m.npz"), ANSWERS[name]
    if name == "deep" and locate(SFACE).sha256 != facerec.load(model).plan.network:
        pytest.skip("the fixture needs SFace's _int8bq file")
    rows = cli.rows("classify", model, made_up("asked", [0, 2, 5, 8], [3]))
    enrolled = cli.rows("classify", model, made_up("enrolled", [0, 2, 5], [2]))
    assert [(row["label"], row["face"]) for row in enrolled] == [("p0", 2), ("p2", 5), ("p5", 11)]
    if json.loads(np.load(model)["settings"].item())["network"] == facerec.load(model).plan.network:
        assert [row["nearest"] for row in rows[:3]] == [each["nearest"] for each in expected[:3]]
        slack = {"abs": 0.03} if name == "deep" else {"rel": 5e-3}  # 8 bits round by the processor
        assert [row["distance"] for row in rows] == pytest.approx([each["distance"] for each in expected], **slack)
    if name not in ("learned", "deep"):
        assert [(row["status"], row["face"]) for row in rows] == [(each["status"], each["face"]) for each in expected]
    cli.ok("add", model, copy_people("more", "s27"))
    (row,) = cli.rows("classify", model, SAMPLES / "train/s27/1.pgm")
    assert (row["nearest"], row["face"]) == ("s27", 13)

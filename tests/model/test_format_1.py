"""The fixtures stand for users' saved models. facerec 0.1.0 wrote them, and they are never regenerated."""

import json
import shutil

import numpy as np
import pytest
from conftest import ROOT, SAMPLES, TRAIN, copy_people, made_up, needs_networks

import facerec
from facerec.networks.published import SFACE, locate

FOLDER = ROOT / "tests/fixtures/format-1"
ANSWERS = json.loads((FOLDER / "answers.json").read_text())


def assert_answers(rows, expected):
    assert [(row["status"], row["nearest"]) for row in rows] == [(each["status"], each["nearest"]) for each in expected]
    assert [row["distance"] for row in rows] == pytest.approx([each["distance"] for each in expected], rel=5e-3)


@pytest.mark.parametrize("method", ANSWERS)
def test_models_answer_as_they_always_did(cli, method):
    asked = [SAMPLES / each["path"] for each in ANSWERS[method]]
    assert_answers(cli.rows("classify", FOLDER / f"{method}.npz", *asked), ANSWERS[method])
    facerec.save(facerec.load(FOLDER / f"{method}.npz"), "m.npz")
    assert_answers(cli.rows("classify", "m.npz", *asked), ANSWERS[method])
    shutil.copy(FOLDER / f"{method}.npz", "m.npz")
    cli.ok("add", "m.npz", copy_people("more", "s27"))
    assert cli.rows("classify", "m.npz", TRAIN / "s27/1.pgm")[0]["nearest"] == "s27"


@pytest.mark.parametrize("method", [*ANSWERS, "deep"])
def test_models_open_whole(method):
    stored, model = np.load(FOLDER / f"{method}.npz"), facerec.load(FOLDER / f"{method}.npz")
    for name in set(stored.files) - {"format_version", "settings", "thresholds", "pair_thresholds"}:
        assert np.array_equal(model.arrays[name], stored[name]), name
    assert model.gallery.ids.tolist() == list(range(1, len(stored["labels"]) + 1))


@needs_networks
def test_a_deep_model_answers_alike_and_can_be_added_to(cli):
    model = shutil.copy(FOLDER / "deep.npz", "m.npz")
    if locate(SFACE).sha256 != facerec.load(model).plan.network:
        pytest.skip("the fixture needs SFace's _int8bq file")
    expected = json.loads((FOLDER / "deep-answers.json").read_text())
    # SFace runs in 8 bits, which moves a distance by 0.01 as a standard deviation.
    rows = cli.rows("classify", model, made_up("asked", [0, 2, 5], [3]))
    assert [row["nearest"] for row in rows] == [each["nearest"] for each in expected]
    assert [row["distance"] for row in rows] == pytest.approx([each["distance"] for each in expected], abs=0.03)
    cli.ok("add", model, copy_people("more", "s27"))
    assert cli.rows("classify", model, SAMPLES / "test/s27/8.pgm")[0]["label"] == "s27"
    assert [row["nearest"] for row in cli.rows("classify", model, "asked")] == [each["nearest"] for each in expected]

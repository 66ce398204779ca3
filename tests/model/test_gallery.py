import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import FACE, STRANGERS, TEST, TRAIN, copy_people, person

import facerec
from facerec.model import learning


def assert_same_model(first, second):
    first, second = np.load(first), np.load(second)
    assert first.files == second.files
    for name in set(first.files) - {"settings", "names"}:
        assert first[name] == pytest.approx(second[name], abs=2e-3), name


@pytest.mark.parametrize("method", ["hog", "eigenfaces", "color"])
def test_adding_is_retraining_without_the_originals(cli, method):
    first, later = copy_people("first", "s5"), copy_people("later", "s6", "s11")
    cli.ok("train", first, later, "-o", "whole.npz", "--method", method)
    cli.ok("train", first, "-o", "grown.npz", "--method", method)
    shutil.rmtree(first)
    assert "New: s6, s11" in cli.ok("add", "grown.npz", later).err
    assert_same_model("grown.npz", "whole.npz")


@pytest.mark.parametrize("method", ["hog", "eigenfaces", "color"])
def test_a_large_model_keeps_its_pca_for_a_few_newcomers(cli, monkeypatch, method):
    monkeypatch.setattr(learning, "SETTLED_PICTURES", 50)
    monkeypatch.setattr(learning, "NEWCOMERS", 0.2)
    cli.ok("train", TRAIN, "-o", "m.npz", "--method", method)
    before = np.load("m.npz")["mean"]
    cli.ok("add", "m.npz", copy_people("one", "s34", source=STRANGERS))
    assert (np.load("m.npz")["mean"] == before).all()
    assert {row["nearest"] for row in cli.rows("classify", "m.npz", "one")} == {"s34"}
    cli.ok("add", "m.npz", copy_people("two", "s35", source=STRANGERS))
    assert (np.load("m.npz")["mean"] != before).any()


def test_adding_a_picture_twice_changes_nothing(cli, own_model):
    cli.ok("add", own_model, STRANGERS)
    before = own_model.read_bytes()
    assert "Added 0 pictures" in cli.ok("add", own_model, STRANGERS, TRAIN, "--strict").err
    assert own_model.read_bytes() == before


def test_adding_to_a_known_person_under_another_case(cli, own_model):
    shutil.copy(FACE, "S11_2.pgm")
    cli.ok("add", own_model, "S11_2.pgm")
    assert facerec.load(own_model).pictures["s11"] == 8


@pytest.mark.parametrize("flags", [["--method", "hog"], ["--faces", "detect"]], ids=["hog", "learned"])
def test_removing_leaves_nothing_of_the_person(cli, flags):
    cli.ok("train", copy_people("kept", "s5", "s6"), "-o", "without.npz", *flags)
    cli.ok("train", "kept", copy_people("gone", "s11"), "-o", "m.npz", *flags)
    cli.ok("remove", "m.npz", "S11")
    assert_same_model("m.npz", "without.npz")
    assert cli.rows("classify", "m.npz", FACE)[0]["status"] == "unknown"
    cli("remove", "m.npz", "s55").refused("s55", "s5?")
    cli("remove", "m.npz", "s5", "s6").refused("no one")


def test_renaming_and_merging(cli, own_model):
    cli.ok("rename", own_model, "s11", "Zoe\N{COMBINING DIAERESIS} O'Neil")
    assert cli.rows("classify", own_model, FACE)[0]["label"] == "Zoë O'Neil"
    cli("rename", own_model, "s5", "s6").refused("--merge")
    cli("rename", own_model, "s5", " ").refused("empty")
    cli.ok("rename", own_model, "s5", "s6", "--merge")
    assert facerec.load(own_model).pictures["s6"] == 14
    assert {row["nearest"] for row in cli.rows("classify", own_model, TEST) if person(row) == "s5"} == {"s6"}


def test_strict_writes_nothing(cli, own_model):
    Path(copy_people("new", "s34", source=STRANGERS), "s34/broken.jpg").write_text("no")
    before = own_model.read_bytes()
    cli("add", own_model, "new", "--strict").refused("broken.jpg")
    cli("train", "new", "-o", own_model, "--strict").refused("broken.jpg")
    assert own_model.read_bytes() == before
    assert "Skipped 1 picture" in cli.ok("add", own_model, "new").err


def test_faces_keep_their_ids_and_sources_for_life(cli):
    def enrolled():
        gallery = facerec.load("m.npz").gallery
        return dict(zip(gallery.ids.tolist(), gallery.sources.tolist(), strict=True))

    cli.ok("train", copy_people("faces", "s5", "s6", "s11"), "-o", "m.npz")
    first = enrolled()
    assert list(first.items())[:2] == [(1, "faces/s5/1.pgm"), (2, "faces/s5/2.pgm")]
    assert first[cli.rows("classify", "m.npz", "faces/s6/3.pgm")[0]["face"]] == "faces/s6/3.pgm"
    cli.ok("remove", "m.npz", "s5", "s11")
    cli.ok("rename", "m.npz", "s6", "Ann")
    cli.ok("add", "m.npz", "faces/s11/1.pgm")
    assert enrolled() == {face: path for face, path in first.items() if "/s6/" in path} | {22: "faces/s11/1.pgm"}
    assert str(Path.cwd()).encode("utf-32-le") not in Path("m.npz").read_bytes()

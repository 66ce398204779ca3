"""Galleries as people have them: small, alike, and with a photo in the wrong folder."""

import random
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import FACE, STRANGERS, TEST, TRAIN, needs_networks, person, pictures
from PIL import Image

import facerec
from facerec.arrays import unit_rows
from facerec.features.methods import BUILT_IN
from facerec.recognition.recognizer import Recognizer
from facerec.recognition.reference import reference_for
from facerec.recognition.settings import Settings

EMBEDDINGS = ["learned", pytest.param("deep", marks=needs_networks)]


def family(names=("s5", "s6", "s11", "s22", "s27"), numbers=(1, 4, 7)):
    for name in names:
        Path("family", name).mkdir(parents=True)
        for number in numbers:
            shutil.copy(TRAIN / name / f"{number}.pgm", f"family/{name}")
    return "family"


def test_one_photo_each_names_a_family_and_no_stranger(cli):
    assert "Trained learned" in cli.ok("train", family(numbers=[1]), "-o", "m.npz").err
    rows = cli.rows("classify", "m.npz", *(TEST / name for name in facerec.load("m.npz").names))
    assert sum(row["label"] == person(row) for row in rows) >= 14
    assert sum(row["status"] == "match" for row in cli.rows("classify", "m.npz", STRANGERS)) <= 1


@pytest.mark.parametrize("method", BUILT_IN)
def test_the_order_of_the_input_changes_nothing(method):
    paths = pictures(TRAIN)
    first, second = (
        facerec.train(order, method, labels=[path.parent.name for path in order]).model
        for order in (paths, random.Random(0).sample(paths, 70))
    )
    assert first.threshold() == pytest.approx(second.threshold(), rel=1e-3)
    assert first.held_out == second.held_out


@pytest.mark.parametrize(("method", "step"), [("learned", 0.05), ("hog", 0.35), ("eigenfaces", 0.15)])
def test_there_is_no_cliff_at_any_size(method, step):
    """hog's space is learned from the gallery, so each newcomer moves all of its distances."""
    folders = sorted([*TRAIN.iterdir(), *STRANGERS.iterdir()])
    thresholds = [
        facerec.train(folders[:count], method, labels=range(count)).model.threshold() for count in range(9, 14)
    ]
    assert np.abs(np.diff(np.log(thresholds))).max() < step


@pytest.mark.parametrize("method", [*EMBEDDINGS, "hog"])
def test_a_misfiled_photo_is_named_and_the_printed_command_mends_it(cli, method):
    assert "If so" not in cli.ok("train", family(), "-o", "m.npz", "--method", method).err
    clean = facerec.load("m.npz").threshold()
    shutil.copy(TRAIN / "s11/2.pgm", "family/s5/stray.pgm")
    (said,) = (line for line in cli.ok("train", "family", "-o", "m.npz", "--method", method, "-q").err.splitlines())
    assert said.startswith("family/s5/stray.pgm is labelled s5 but looks like s11")
    if method != "hog":
        assert facerec.load("m.npz").threshold() == pytest.approx(clean, rel=0.04)
        assert cli.rows("classify", "m.npz", TRAIN / "s11/2.pgm")[0]["label"] == "s11"
    cli.ok(*shlex.split(said.split("If so: facerec ")[1]))
    assert (facerec.load("m.npz").pictures["s5"], facerec.load("m.npz").pictures["s11"]) == (3, 4)


def test_a_stranger_in_a_folder_is_named_and_can_be_removed(cli):
    shutil.copy(STRANGERS / "s35/1.pgm", Path(family(), "s5/stray.pgm"))
    said = cli.ok("train", "family", "-o", "m.npz", "-q").err
    assert said.startswith("family/s5/stray.pgm is unlike")
    cli.ok(*shlex.split(said.split(": facerec ")[1]))
    assert facerec.load("m.npz").pictures["s5"] == 3
    cli("remove", "m.npz", "--face", 4).refused("no face 4")


@pytest.mark.parametrize("method", ["learned", "hog"])
def test_one_person_under_two_names_is_pointed_out_and_costs_the_others_nothing(cli, method):
    cli.ok("train", TRAIN, "-o", "m.npz", "--method", method)
    before = facerec.load("m.npz").threshold()
    said = cli.ok("add", "m.npz", TEST / "s11", "--name", "-Ann B", "-q").err
    assert said.startswith("s11 and -Ann B look like one person")
    assert facerec.load("m.npz").threshold() > 0.9 * before
    cli.ok(*shlex.split(said.split("If so: facerec ")[1]))
    assert facerec.load("m.npz").pictures["s11"] == 10


@pytest.mark.parametrize("shared", [0, 0.3, 0.6])
def test_strangers_who_look_like_the_family_are_not_named(shared):
    """Everyone has a part in common, of a kind that the reference has never seen."""
    generator, named = np.random.default_rng(0), []
    for _ in range(20):
        own, common = unit_rows(generator.normal(size=(205, 128))), unit_rows(generator.normal(size=128))
        faces = unit_rows((own * (1 - shared) ** 0.5 + common * shared**0.5).astype("f"))
        recognizer = Recognizer.fit(faces[:5], np.arange(5), Settings("learned"))
        named.append(recognizer.predict(faces[5:], np.zeros(200, bool)).named.mean())
    assert np.mean(named) < 0.02


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_an_embedding_names_alike_under_every_metric(model, metric):
    other = facerec.train(TRAIN, metric=metric).model
    ours, theirs = ([row.label for row in facerec.classify(each, [TEST, STRANGERS])] for each in (model, other))
    assert ours == theirs


def test_a_small_gallery_shows_that_its_faces_differ_in_fewer_ways_than_usual():
    """So they do in hard light. Strangers are then no more alike on average, but the nearest come nearer."""
    draws, rates = np.random.default_rng(0), []
    for _ in range(10):
        faces = unit_rows(draws.normal(size=(560, 36)) @ draws.normal(size=(36, 128))).astype(np.float32)
        people = np.arange(60) % 12
        gallery = unit_rows(faces[people] + 0.7 * faces[np.arange(12, 72)])
        recognizer = Recognizer.fit(gallery, people, Settings("learned"))
        prior = reference_for(recognizer.settings).thresholds(recognizer.index, recognizer.decomposition)
        unheeding = recognizer.changed(calibration=recognizer.calibration._replace(thresholds=prior))
        rates.append([each.predict(faces[72:], np.zeros(488, bool)).named.mean() for each in (recognizer, unheeding)])
    ours, by_the_reference_alone = np.mean(rates, axis=0)
    assert ours < by_the_reference_alone / 2


def test_a_second_face_gets_a_name_only_at_a_far_stricter_rate(model):
    face, other = np.asarray(Image.open(FACE)), np.asarray(Image.open(TEST / "s11/8.pgm"))
    rows = list(facerec.classify(model, np.pad(np.hstack([face, np.zeros_like(face), other]), 50)))
    best, second = sorted(rows, key=lambda row: -row.threshold)
    assert (best.label, second.nearest) == ("s11", "s11")
    assert second.threshold < 0.85 * best.threshold


def test_verify_needs_no_model(cli, model):
    assert cli("verify", FACE, TEST / "s11/8.pgm").status == 0
    assert cli("verify", FACE, TEST / "s5/8.pgm").status == 1
    assert facerec.verify(Image.open(FACE), TEST / "s11/8.pgm")
    cli("verify", model, FACE).refused("two pictures", status=2)
    cli("verify", FACE).refused("two pictures", status=2)


def test_crops_in_another_frame_keep_their_names(model):
    for change in (lambda image: image.resize((184, 224)), lambda image: image.crop((0, 15, 92, 107))):
        rows = facerec.classify(model, [change(Image.open(path)) for path in pictures(TEST)])
        assert [row.label for row in rows] == [path.parent.name for path in pictures(TEST)]


def test_a_stray_face_loses_its_vote_on_a_loose_match():
    axes, people = np.eye(128, dtype=np.float32), np.arange(15) // 3
    faces = (axes[people] + axes[20:35] / 2) / np.float32(1.25**0.5)
    clean = Recognizer.fit(faces, people, Settings("learned"))
    share = (1 - (clean.threshold(0.01) + clean.threshold(0.2)) / 2) * 1.25**0.5
    stray = share * axes[0] + (1 - share**2) ** 0.5 * axes[100]
    misfiled = Recognizer.fit(np.vstack([faces, stray]), np.append(people, 1), Settings("learned"))
    assert (misfiled.doubts.suspects, misfiled.calibration.set_aside.tolist()) == ({15: 0}, [15])

import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import FACE, SCENE, STRANGERS, TEST, TRAIN, needs_networks, person
from PIL import Image, ImageFilter, ImageOps
from sklearn.metrics import adjusted_rand_score

import facerec
from facerec.arrays import unit_rows
from facerec.recognition.clustering import ALGORITHMS, agglomerative
from facerec.recognition.linkage import as_points


def agreement(rows):
    return adjusted_rand_score([person(row) for row in rows], [row["group"] or -n for n, row in enumerate(rows)])


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_classical_features_group_studio_crops(cli, algorithm):
    assert agreement(cli.rows("cluster", TRAIN, "--method", "hog", "--algorithm", algorithm)) > 0.6


@pytest.mark.parametrize("method", ["learned", pytest.param("deep", marks=needs_networks)])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_deep_features_group_faces_by_person(cli, method, algorithm):
    assert agreement(cli.rows("cluster", TRAIN, "--method", method, "--algorithm", algorithm)) > 0.97


def test_learned_is_the_default_without_the_deep_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "--method learned" in cli.ok("cluster", TRAIN / "s5").err


def test_a_photo_and_its_copies_count_once():
    alone, pair = [Image.open(folder / "1.pgm") for folder in STRANGERS.iterdir()], [FACE, TRAIN / "s11/1.pgm"]
    copies = [ImageOps.mirror(image).point(lambda value: value * 1.1) for image in (*alone, Image.open(FACE))]
    rows = facerec.cluster([*alone, *pair, *copies], "learned")
    assert [row.group for row in rows] == [None] * 3 + [1, 1] + [None] * 3 + [1]
    assert [row.copy for row in rows] == [False] * 5 + [True] * 4


def test_a_backup_adds_no_tile_to_the_overview(cli):
    shutil.copytree(TEST / "s11", "backup")
    cli.ok("cluster", TEST / "s11", "--method", "learned", "--sort-into", "once")
    cli.ok("cluster", TEST / "s11", "backup", "--method", "learned", "--sort-into", "twice")
    once, twice = (Image.open(f"{folder}/contact-sheet.jpg") for folder in ("once", "twice"))
    assert once.size == twice.size
    assert Image.open("twice/group-1/contact-sheet.jpg").width > twice.width


def test_two_faces_in_one_photo_are_two_people():
    first, second = (np.asarray(Image.open(TRAIN / f"s11/{number}.pgm")) for number in (1, 4))
    photo = np.pad(np.hstack([first, np.zeros((112, 60), np.uint8), second]), 60)
    rows = facerec.cluster([photo, TEST / "s11", TRAIN / "s5"], "learned", faces="detect")
    assert sorted(row.group == rows[2].group for row in rows[:2]) == [False, True]


def test_blurred_faces_join_a_group_but_found_none():
    def blurred(folder, radius):
        return [Image.open(folder / f"{n}.pgm").filter(ImageFilter.GaussianBlur(radius)) for n in (1, 4, 7)]

    rows = facerec.cluster(
        [TEST / "s11", TEST / "s5", *blurred(TRAIN / "s11", 3), *blurred(TRAIN / "s22", 4)], "learned"
    )
    assert [row.group for row in rows[6:]] == [rows[0].group] * 3 + [None] * 3


@pytest.mark.parametrize("people", [1, 3, 10, 25])
def test_people_fixes_the_count(cli, people):
    rows = cli.rows("cluster", TRAIN, "--method", "hog", "--people", people)
    assert {row["group"] for row in rows} - {None} == set(range(1, people + 1))


def test_few_faces_or_none(cli):
    Image.new("L", (400, 300)).save("blank.png")
    assert [row["group"] for row in cli.rows("cluster", FACE, "--method", "hog")] == [None]
    assert [row["status"] for row in cli.rows("cluster", "blank.png", "--method", "hog", "--faces", "detect")] == [
        "no_face"
    ]
    cli("cluster", FACE, "--method", "hog", "--people", 2).refused("1 face")


@pytest.mark.parametrize("method", ["hog", "learned", pytest.param("deep", marks=needs_networks)])
def test_renamed_groups_can_be_trained_on(cli, method):
    outcome = cli.ok("cluster", TRAIN, STRANGERS / "s34/1.pgm", SCENE, "--method", method, "--sort-into", "people")
    assert f"--method {method}" in outcome.err
    group = next(line.split(",")[2] for line in outcome.out.splitlines() if "s11/1.pgm" in line)
    os.rename(f"people/group-{int(group):02}", "people/Ann")
    assert Path("people/Ann/contact-sheet.jpg").exists()
    assert Path("people/_ungrouped").exists()
    cli.ok("train", "people", "-o", "m.npz", "--method", method, "--strict")
    assert cli.rows("classify", "m.npz", TEST / "s11/8.pgm")[0]["label"] == "Ann"
    assert "_ungrouped" not in cli.ok("inspect", "m.npz").out
    cli("cluster", TRAIN, "--sort-into", "people").refused("not empty")


def test_scenery_is_not_grouped_as_faces(cli):
    os.mkdir("library")
    for number in range(9):
        Image.open(SCENE).crop((420, 220 + number, 740, 600)).save(f"library/{number}.jpg")
    rows = cli.rows("cluster", "library", SCENE, "--method", "hog")
    assert [row["status"] for row in rows] == ["no_face"] * 9 + ["face"] * 5


def test_bystanders_do_not_use_up_the_count():
    random, people = np.random.default_rng(0), np.repeat(np.arange(12), [12] * 4 + [3, 2, 2] + [1] * 5)
    centres = random.normal(size=(12, 128))
    centres[1] = 0.4 * centres[0] + 0.9 * centres[1]  # two lookalikes
    vectors = unit_rows((centres[people] + random.normal(0, 0.7, (60, 128))).astype("f"))
    assert (
        agglomerative(as_points(vectors, np.zeros(60)), np.arange(60), 0.62, 4).tolist()
        == np.where(people < 4, people + 1, 0).tolist()
    )

import os
from pathlib import Path

import numpy as np
import pytest
from conftest import FACE, SCENE, STRANGERS, TEST, TRAIN, needs_networks, person
from PIL import Image
from sklearn.metrics import adjusted_rand_score

from facerec.arrays import unit_rows
from facerec.recognition.clustering import agglomerative


def agreement(rows):
    return adjusted_rand_score([person(row) for row in rows], [row["group"] or -n for n, row in enumerate(rows)])


def test_classical_features_group_studio_crops(cli):
    assert agreement(cli.rows("cluster", TRAIN, "--method", "hog")) > 0.5


@needs_networks
@pytest.mark.parametrize("algorithm", ["agglomerative", "kmeans", "meanshift"])
def test_deep_features_group_faces_by_person(cli, algorithm):
    assert agreement(cli.rows("cluster", TRAIN, "--algorithm", algorithm)) > 0.97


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


@pytest.mark.parametrize("method", ["hog", pytest.param("deep", marks=needs_networks)])
def test_renamed_groups_can_be_trained_on(cli, method):
    outcome = cli.ok("cluster", TRAIN, STRANGERS / "s34/1.pgm", SCENE, "--method", method, "--sort-into", "people")
    assert f"--method {method}" in outcome.err
    group = next(line.split(",")[2] for line in outcome.out.splitlines() if "s11/1.pgm" in line)
    os.rename(f"people/group-{int(group):02}", "people/Ann")
    assert Path("people/Ann/contact-sheet.jpg").exists()
    assert Path("people/_ungrouped").exists()
    cli.ok("train", "people", "-o", "m.npz", "--method", method, "--strict")
    assert cli.rows("classify", "m.npz", TEST / "s11/8.pgm")[0]["nearest"] == "Ann"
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
    assert agglomerative(vectors, 0.62, 4).tolist() == np.where(people < 4, people + 1, 0).tolist()

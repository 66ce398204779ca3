import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import FACE, STRANGERS, TEST, TRAIN, person
from PIL import Image, ImageDraw

import facerec
from benchmarks import generated
from facerec.features.methods import BUILT_IN
from facerec.recognition.recognizer import Bar, Recognizer
from facerec.recognition.settings import Settings


def test_known_people_are_named_and_strangers_are_not(cli, model):
    rows = cli.rows("classify", model, TEST)
    assert all(row["nearest"] == person(row) for row in rows)
    assert sum(row["label"] == person(row) for row in rows) >= 24
    strangers = cli.rows("classify", model, STRANGERS)
    assert sum(row["status"] == "unknown" and row["label"] is None for row in strangers) >= 27


def test_eigenfaces_names_some_known_people_in_a_small_gallery(cli, eigen_model):
    assert sum(row["label"] == person(row) for row in cli.rows("classify", eigen_model, TEST)) >= 5


@pytest.mark.parametrize("method", BUILT_IN)
@pytest.mark.parametrize("counts", [[1], [7], [1, 1, 1], [7, 1, 2]], ids=str)
def test_every_method_takes_thin_and_uneven_galleries(cli, method, counts):
    for name, count in zip(["s5", "s11", "s22"], counts, strict=False):
        Path("faces", name).mkdir(parents=True)
        for number in range(1, count + 1):
            shutil.copy(TRAIN / name / f"{number}.pgm", Path("faces", name))
    assert "figures measured" in cli.ok("train", "faces", "-o", "m.npz", "--method", method).err
    assert all(row["label"] == person(row) for row in cli.rows("classify", "m.npz", "faces"))
    assert sum(row["status"] == "match" for row in cli.rows("classify", "m.npz", STRANGERS)) <= 3
    others = [folder for folder in TRAIN.iterdir() if not Path("faces", folder.name).exists()]
    assert np.mean([row["status"] == "match" for row in cli.rows("classify", "m.npz", STRANGERS, *others)]) < 0.08
    cli.ok("inspect", "m.npz")


@pytest.mark.parametrize("method", BUILT_IN)
def test_objects_stay_whole_and_are_told_apart(cli, method):
    random = np.random.default_rng(0)
    for part in ("train", "test"):
        for name, colour in {"ellipse": "red", "rectangle": "lightblue"}.items():
            Path(part, name).mkdir(parents=True)
            for number in range(6):
                image = Image.new("RGB", (80, 60))
                getattr(ImageDraw.Draw(image), name)((random.integers(-2, 3, 4) + [15, 10, 65, 50]).tolist(), colour)  # noqa: RUF005
                image.save(Path(part, name, f"{number}.png"))
    assert "--faces whole" in cli.ok("train", "train", "-o", "m.npz", "--method", method).err
    assert [row["nearest"] for row in cli.rows("classify", "m.npz", "test")] == ["ellipse"] * 6 + ["rectangle"] * 6


@pytest.mark.parametrize("copies", [1, 3])
def test_the_false_accept_rate_holds_even_with_copies(cli, tmp_path, copies):
    generated.people(tmp_path / "strangers", 500, 500, first=1000)
    Path("known").mkdir()
    for number in range(100):
        folder = Path(shutil.move(f"strangers/person{number}", "known"))
        (picture,) = folder.iterdir()
        for copy in range(1, copies):
            Image.open(picture).save(folder / f"copy{copy}.jpg", quality=95 - copy)
    assert "held-out people" in cli.ok("train", "known", "-o", "m.npz", "--faces", "whole", "--method", "hog").err
    for rate in (0.1, 0.2, 0.5):
        rows = cli.rows("classify", "m.npz", "strangers", "--false-accept", rate)
        assert rate / 3 < np.mean([row["status"] == "match" for row in rows]) < rate * 1.4


def test_the_rate_holds_when_there_are_a_few_more_people_than_components():
    random = np.random.default_rng(0)
    features = (random.normal(size=(2280, 900)) / np.sqrt(np.arange(10, 910))).astype("f")
    settings, people = Settings("hog", components=200), np.arange(280)
    strangers = Recognizer.fit(features[:280], people, settings).predict(
        features[280:], np.zeros(2000, bool), Bar(0.05)
    )
    assert 0.005 < strangers.named.mean() < 0.07


def test_threshold_and_top(cli, model):
    (row,) = cli.rows("classify", model, FACE, "--top", 99, "--threshold", 0)
    assert (row["status"], row["label"], row["nearest"]) == ("unknown", None, "s11")
    assert row["top"][0] == {"label": "s11", "distance": row["distance"]}
    assert len({each["label"] for each in row["top"]}) == 10
    assert row["top"] == sorted(row["top"], key=lambda each: each["distance"])
    cli("classify", model, FACE, "--threshold", 1, "--false-accept", "1%").refused("not both", status=2)
    cli("verify", model, FACE, FACE, "--threshold", "nan").refused("nan", status=2)
    cli("classify", model, FACE, "--false-accept", 5).refused("5%", status=2)


def test_neighbours_that_disagree_give_no_name(cli):
    cli.ok("train", TRAIN, "-o", "m.npz", "-k", 5, "--method", "eigenfaces")
    assert {row["status"] for row in cli.rows("classify", "m.npz", STRANGERS, "--threshold", 1000)} == {
        "match",
        "unknown",
    }


@pytest.mark.parametrize("shade", [0, 128, 255])
def test_a_blank_picture_gets_no_name_at_any_threshold(cli, eigen_model, shade):
    Image.new("L", (92, 112), shade).save("blank.png")
    assert cli.rows("classify", eigen_model, "blank.png", "--threshold", 1000)[0]["status"] == "unknown"


def test_the_identity_space_is_where_faces_are_compared(cli, model):
    (row,) = cli.rows("project", model, FACE, "--space", "identity")
    distance = 1 - (np.load(model)["gallery"][:, : len(row["coordinates"])] @ row["coordinates"]).max()
    assert distance == pytest.approx(cli.rows("classify", model, FACE)[0]["distance"], abs=1e-4)


@pytest.mark.parametrize("sources", [[TRAIN], [TRAIN, STRANGERS]], ids=["measured", "calibrated"])
def test_verify_answers_as_cmp_does(cli, sources):
    cli.ok("train", *sources, "-o", "m.npz")
    assert cli("verify", "m.npz", FACE, TEST / "s11/8.pgm").status == 0
    different = cli("verify", "m.npz", FACE, TEST / "s5/8.pgm")
    assert (different.status, different.out.splitlines()[1].split(",")[0]) == (1, "different")
    cli("verify", "m.npz", FACE, "absent.jpg").refused("absent.jpg", status=2)
    cli("verify", "absent.npz", FACE, FACE).refused("absent.npz", status=2)


def test_poor_figures_suggest_the_learned_method(cli):
    for number, path in enumerate(sorted(TRAIN.glob("*/*"))):
        Path("mixed", str(number % 7)).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, Path("mixed", str(number % 7), f"{number}.pgm"))
    assert "--method learned" in cli.ok("train", "mixed", "-o", "m.npz", "--method", "hog").err
    assert "--method learned" not in cli.ok("train", TRAIN, "-o", "m.npz", "--method", "hog").err


def test_bad_settings_are_refused(cli):
    cli("train", TRAIN, "-o", "m.npz", "--components", 70).refused(70, 69)
    cli("train", TRAIN, "-o", "m.npz", "--components", 5, "--variance", 0.5).refused("not both", status=2)
    cli("train", TRAIN, "-o", "m.npz", "--size", "50000x50000").refused("1024", status=2)
    cli("train", TRAIN, "-o", "m.npz", "--size", "big").refused("92x112", status=2)
    assert not Path("m.npz").exists()
    with pytest.raises(facerec.FacerecError, match="--method"):
        facerec.train(TRAIN, "magic")


def test_one_pixel_and_one_colour_pictures(cli):
    for name, shade in {"dark": 10, "light": 240}.items():
        Path("flat", name).mkdir(parents=True)
        Image.new("L", (1, 1), shade).save(f"flat/{name}/1.png")
    for method in BUILT_IN:
        cli.ok("train", "flat", "-o", "m.npz", "--method", method)
        assert len(cli.rows("classify", "m.npz", "flat", FACE)) == 3
    assert [row["status"] for row in cli.rows("detect", "flat", "--any-angle")] == ["no_face"] * 2


def test_training_pictures_that_are_all_alike(cli):
    for name in ("a", "b"):
        Path("alike", name).mkdir(parents=True)
        for number in range(3):
            shutil.copy(FACE, f"alike/{name}/{number}.pgm")
    cli("train", "alike", "-o", "m.npz").refused("none of the 6 pictures")
    said = cli.ok("train", "alike/a", "-o", "m.npz").err
    assert "1 person, 1 picture" in said
    cli.ok("inspect", "m.npz", "-o", "out")
    assert cli.rows("project", "m.npz", FACE)[0]["coordinates"] == []

"""What is written leaks nothing, destroys nothing, and is not read back."""

import os
import shutil
from pathlib import Path

import pytest
from conftest import FACE, SCENE, STRANGERS, TEST, TRAIN, copy_people, pictures
from PIL import Image


def written(folder):
    return [path for path in Path(folder).rglob("[!.]*") if path.is_file()]


def test_what_is_made_from_private_pictures_is_private(cli, model):
    for path in pictures(copy_people("faces", "s5", "s6")):
        path.chmod(0o600)
    os.mkdir("out")
    shutil.copy(model, "out/added.npz")
    cli.ok(
        "add", "out/added.npz", "faces/s5/1.pgm", shutil.copy(STRANGERS / "s34/1.pgm", "faces/s6/x.pgm"), "--name", "x"
    )
    os.chmod("faces/s6/x.pgm", 0o600)
    cli.ok("train", "faces", "-o", "out/m.npz")
    cli.ok("classify", model, "faces", "--annotate", "out/named", "--sort-into", "out/albums")
    cli.ok("detect", "faces/s5", "--crops", "out/crops", "--heatmap", "out/crops")
    cli.ok("cluster", "faces", "--method", "learned", "--sort-into", "out/groups")
    cli.ok("project", model, "faces", "-o", "out/p.npz")
    cli.ok("compress", "faces/s5/1.pgm", "--rank", 2, "-o", "out/c.png")
    cli.ok("evaluate", "faces", "--report", "out/r.html")
    assert len(written("out")) > 60
    assert [path for path in written("out") if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize(("mode", "expected"), [(0o600, 0), (0o640, 0o040), (0o644, 0o044)])
def test_what_is_made_from_a_model_is_as_readable_as_it(cli, own_model, mode, expected):
    own_model.chmod(mode)
    former = os.umask(0o022)
    try:
        cli.ok("reconstruct", own_model, FACE, "-o", "out")
        cli.ok("classify", own_model, FACE, "--annotate", "out")
        cli.ok("inspect", own_model, "-o", "out")
    finally:
        os.umask(former)
    assert {path.stat().st_mode & 0o077 for path in written("out")} == {expected}


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "webp", "gif"])
def test_compress_replaces_its_own_picture_and_no_other(cli, suffix):
    for _ in range(2):
        cli.ok("compress", FACE, "--rank", 2, "-o", f"own.{suffix}")
    Image.open(SCENE).save(f"mine.{suffix}")
    cli("compress", FACE, "--rank", 2, "-o", f"mine.{suffix}").refused("is a picture")


def test_only_a_file_of_its_own_kind_is_replaced(cli, model):
    commands = [("train", TEST / "s5", "-o"), ("project", model, FACE, "-o"), ("evaluate", TEST, "--report")]
    Path("notes.txt").write_text("mine")
    for number, words in enumerate(commands):
        cli(*words, "notes.txt").refused("notes.txt", "destroy")
        Path(f"{number}").touch()  # as mktemp leaves it
        for _ in range(2):
            cli.ok(*words, number)
    assert Path("notes.txt").read_text() == "mine"


def test_runs_from_two_folders_keep_each_others_files_and_a_rerun_drops_stale_crops(cli, monkeypatch, tmp_path):
    def run(month, picture):
        (tmp_path / month).mkdir(exist_ok=True)
        monkeypatch.chdir(tmp_path / month)
        Image.open(picture).save("IMG_1.png")
        cli.ok("detect", "IMG_1.png", "--crops", "../out")
        return len(written("../out"))

    assert [run("may", SCENE), run("june", SCENE), run("may", SCENE), run("may", FACE)] == [5, 10, 10, 6]


@pytest.mark.parametrize("fresh", [True, False])
def test_its_own_output_is_not_input_unless_it_is_named(cli, model, fresh):
    copy_people("photos", "s5", source=TEST)
    if not fresh:
        os.mkdir("photos/out")
        shutil.copy(FACE, "photos/out/mine.pgm")
    cli.ok("classify", model, "photos/s5", "--annotate", "photos/out", "--sort-into", "photos/albums")
    cli.ok("cluster", "photos/s5", "--method", "learned", "--sort-into", "photos/groups")
    assert len(cli.rows("classify", model, "photos")) == 3 + (not fresh)
    assert len(cli.rows("classify", model, "photos/albums")) == 3


def test_albums_get_true_copies_that_say_where_they_are_from(cli, model):
    for month, number in {"05": 8, "06": 9}.items():
        os.makedirs(f"library/2024/{month}")
        shutil.copy(TEST / f"s11/{number}.pgm", f"library/2024/{month}/IMG_1.pgm")
    cli.ok("classify", model, "library/2024/05/IMG_1.pgm", "--sort-into", "albums", "--link")
    Path("albums/s11/2024_06_IMG_1.pgm").touch()
    cli.ok("classify", model, "library", "--sort-into", "albums")
    cli.ok("classify", model, "library", "--sort-into", "others")
    shutil.rmtree("library")
    assert sorted(path.read_bytes() for path in written("albums")) == sorted(
        (TEST / f"s11/{n}.pgm").read_bytes() for n in (8, 9)
    )
    assert sorted(os.listdir("others/s11")) == ["2024_05_IMG_1.pgm", "2024_06_IMG_1.pgm"]


def test_options_that_cannot_apply_are_refused(cli, model):
    for words, cause in [
        (("train", TEST / "s5", "-o", "m.npz", "-k", 4), "-k 4"),
        (("evaluate", TRAIN, "--test", TEST, "--folds", 3), "--folds"),
        (("evaluate", model, "--test", TEST, "--components", 3), "components"),
        (("evaluate", model), "--test"),
        (("classify", model, FACE, "--faces", "whole", "--any-angle"), "--any-angle"),
        (("classify", model, FACE, "--jobs", 2, "--scheduler", "nonsense://127.0.0.1"), "--jobs"),
        (("detect", FACE, "--model", model, "--detector", "template"), "--model"),
        (("detect", FACE, "--model", model, "--detector-weights", model), "--detector-weights"),
    ]:
        cli(*words).refused(cause)
    cli("project", model, FACE, "-o", "p.npz", "--format", "csv").refused("--format", status=2)

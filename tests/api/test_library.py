"""Searching a library, taking attendance, and the monthly routine."""

import csv
import os
import shutil
from itertools import combinations
from pathlib import Path

import pytest
from conftest import FACE, SCENE, STRANGERS, TEST, TRAIN, together
from PIL import Image

import facerec
from facerec.figures import annotate

FOLDERS = {"a": TEST / "s5", "b": TEST / "s11", "c": TEST / "s22", "z": STRANGERS / "s34"}
NAMES = {"a": "s5", "b": "s11", "c": "s22"}


@pytest.fixture
def library(cli):
    for number, who in enumerate(["a", "ab", "abc", "bz", "zc", "z"]):
        together(f"photos/{who}.png", *(FOLDERS[each] / f"{8 + number % 3}.pgm" for each in who))
    return "photos"


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--person s5 --person S11", "ab abc"),
        ("--person s5 --person s22 --any", "a ab abc zc"),
        ("--person s11 --without s5", "bz"),
        ("--person s5 --person s11 --only", "ab"),
        ("--person s11 --person s22 --any --only", ""),
    ],
)
def test_search_by_people(cli, model, library, words, expected):
    outcome = cli("search", library, "--model", model, *words.split(), "--list")
    assert (" ".join(Path(line).stem for line in outcome.out.splitlines()), outcome.status) == (expected, not expected)


def test_search_gives_classifys_rows_and_an_album(cli, model, library):
    rows = cli.rows("search", library, "--model", model, "--person", "s22", "--sort-into", "album")
    assert rows == [row for row in cli.rows("classify", model, library) if row["label"] == "s22"] != []
    assert sorted(Path("album").glob("[!.]*")) == [Path("album/abc.png"), Path("album/zc.png")]


def test_search_by_example_and_its_trouble(cli, model, library):
    assert cli.ok("search", library, "--like", "photos/bz.png", "--at", "300,120", "--list").out.split() == [
        f"photos/{who}.png" for who in ("bz", "z", "zc")
    ]
    cli("search", library, "--like", "photos/bz.png").refused("--at", status=2)
    cli("search", library, "--model", model, "--person", "nobody").refused("nobody", status=2)
    cli("search", "absent.jpg", FACE, "--like", FACE, "--list").refused("absent.jpg", status=2)


def test_a_roll_call(cli, model, library):
    rows = {row["name"]: row for row in cli.rows("classify", model, library, "--by", "person")}
    assert {name: row["pictures"] for name, row in rows.items() if row["present"]} == {"s5": 3, "s11": 3, "s22": 2}
    assert rows["s6"] == {"name": "s6", "present": False, "pictures": 0, "distance": None, "path": None}
    best = min(
        (row for row in cli.rows("classify", model, library) if row["label"] == "s5"), key=lambda row: row["distance"]
    )
    assert (rows["s5"]["distance"], rows["s5"]["path"]) == (best["distance"], best["path"])


def test_the_gallery_lists_suspects_and_draws_sheets(cli, own_model):
    cli.ok("add", own_model, FACE, "--name", "s5")
    rows = cli.rows("inspect", own_model, "--gallery", "-o", "out")
    assert [row for row in rows if row["suspect"]] == [{"face": 71, "name": "s5", "suspect": True, "source": str(FACE)}]
    assert (255, 0, 0) in dict(map(reversed, Image.open("out/faces-1.png").getcolors(10**6)))


def test_labels_cover_no_face_and_no_other_label(cli, own_model, monkeypatch):
    placed, place = [], annotate._place
    monkeypatch.setattr(annotate, "_place", lambda *given: placed.append((given[1], place(*given))) or placed[-1][1])
    crowd = Image.new("L", (500, 460))
    for number, path in enumerate(sorted(TRAIN.glob("*/[12].pgm"))):
        crowd.paste(Image.open(path), (20 + number % 5 * 92, 5 + number // 5 * 112))
    crowd.save("crowd.png")
    cli.ok("rename", own_model, "s11", "Maximiliane Rosenkranz")
    cli.ok("classify", own_model, "crowd.png", "--annotate", "out")
    plates = [plate for _, (plate, _, _) in placed]
    assert [text.split()[0] for _, (_, text, _) in placed] == [str(number) for number in range(1, 21)]
    pairs = [*combinations(plates, 2), *((plate, face) for plate in plates for face, _ in placed)]
    assert min(annotate._gap(*pair) for pair in pairs) > -0.5


def test_each_month_groups_only_the_unknown_under_new_names(cli, own_model, library):
    rows = cli.rows("cluster", library, "--model", own_model, "--sort-into", "new")
    assert [(Path(row["path"]).stem, row["group"]) for row in rows] == [("bz", 1), ("z", 1), ("zc", 1)]
    (first,) = Path("new").glob("group-*")
    with open(first / "sources.csv") as file:
        assert [(row["crop"], row["path"]) for row in csv.DictReader(file)][1] == ("face-2.jpg", "photos/z.png")
    assert Path("new/contact-sheet.jpg").exists()

    first.rename("new/Zoe")
    cli.ok("cluster", STRANGERS / "s35", "--model", own_model, "--sort-into", "new")
    assert [folder.name != first.name for folder in Path("new").glob("group-1-*")] == [True]
    cli.ok("add", own_model, "new", "--strict")
    assert facerec.load(own_model).names[10:] == ["Zoe"]
    assert cli.rows("cluster", library, "--model", own_model) == []


def test_sync_takes_out_only_its_own_unchanged_copies_of_photos_that_are_there(cli, own_model, library):
    cli.ok("classify", own_model, library, "--sort-into", "albums")
    os.remove("photos/a.png")
    with open("albums/s5/ab.png", "ab") as file:
        file.write(b"edited")
    shutil.copy(SCENE, "albums/s5/mine.png")
    cli.ok("rename", own_model, "s5", "Ann")
    cli.ok("rename", own_model, "s22", "Cy")
    said = cli.ok("classify", own_model, library, "--sort-into", "albums", "--sync").err
    assert (sorted(os.listdir("albums/s5")), os.path.exists("albums/s22")) == (["a.png", "ab.png", "mine.png"], False)
    assert "Ann 2, Cy 2, s11 3, unknown 3. Took out 3 pictures" in said


def test_sync_never_removes_the_only_copy(cli, own_model):
    os.mkdir("drive")
    os.symlink("drive", "albums")
    shutil.copy(FACE, "a.pgm")
    cli.ok("classify", own_model, "a.pgm", "--sort-into", "albums")
    os.remove("a.pgm")
    os.symlink("albums/s11/a.pgm", "a.pgm")  # as a tool that removes duplicates leaves it
    cli.ok("rename", own_model, "s11", "Ann")
    cli.ok("classify", own_model, "a.pgm", "--sort-into", "albums", "--link", "--sync")
    assert Path("a.pgm").read_bytes() == Path("albums/Ann/a.pgm").read_bytes() == FACE.read_bytes()


def test_albums_may_be_sorted_again_and_originals_moved(cli, own_model):
    shutil.copy(FACE, "a.pgm")
    cli.ok("classify", own_model, "a.pgm", "--sort-into", "albums", "--link")
    cli.ok("classify", own_model, "albums/s11", "--sort-into", "albums")
    os.rename("a.pgm", "b.pgm")
    cli.ok("rename", own_model, "s11", "Ann")
    cli.ok("classify", own_model, "albums/s11", "--sort-into", "albums", "--link")
    cli.ok("classify", own_model, "b.pgm", "--sort-into", "albums", "--link", "--sync")
    assert [(path.parent.name, path.read_bytes()) for path in Path("albums").glob("*/*")] == [
        ("Ann", FACE.read_bytes())
    ]

"""Who is who, in files and folders as people name them."""

import io
import os
import shutil
import sys
from pathlib import Path

import pytest
from conftest import FACE, SCENE, STRANGERS, TRAIN, copy_people

import facerec

PEOPLE = {"Ann": "s5", "Bob": "s11", "Cy": "s22"}
THREE_EACH = dict.fromkeys(PEOPLE, 3)


def laid_out(pattern, each=3):
    for number, (name, source) in enumerate(PEOPLE.items(), 1):
        for n in range(1, each + 1):
            path = Path("in", pattern.format(name=name, person=number, n=n, event=["beach", "party", "zoo"][n - 1]))
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(TRAIN / source / f"{2 * n}.pgm", path)
    return "in"


def learned(cli, *sources):
    cli.ok("train", *sources, "-o", "m.npz", "--method", "eigenfaces")
    return facerec.load("m.npz").pictures


def given(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


@pytest.mark.parametrize(
    "pattern",
    [
        "{name}{n}.pgm",
        "{name} 10{n}.pgm",
        "{name}_2024-01-1{n}.pgm",
        "2024011{n}_101500_{name}.pgm",
        "{name} 1{n}.01.2024 (2).pgm",
        "{name}_{n} - Copy.pgm",
        "{name}/201{n}/1.pgm",
    ],
)
def test_numbers_and_dates_count_a_persons_photos(cli, pattern):
    assert learned(cli, laid_out(pattern)) == THREE_EACH


@pytest.mark.parametrize(
    ("pattern", "each", "first"),
    [
        ("{person}-0{n}.pgm", 3, "1"),
        ("student_10{person}.pgm", 1, "student_101"),
        ("id {person}.pgm", 1, "id 1"),
        ("s{person}.pgm", 1, "s1"),
    ],
)
def test_numbers_that_are_who_it_is(cli, pattern, each, first):
    people = learned(cli, laid_out(pattern, each))
    assert (next(iter(people)), list(people.values())) == (first, [each] * 3)


@pytest.mark.parametrize(
    "pattern", ["{name}/SAM_00{person}{n}.pgm", "{name}/{event}.pgm", "{name}/shot-{person}{n}.pgm"]
)
@pytest.mark.parametrize("glob", ["*", "*/*"])
def test_a_glob_of_peoples_folders_keeps_their_names(cli, pattern, glob):
    assert learned(cli, *sorted(Path(laid_out(pattern)).glob(glob))) == THREE_EACH


def test_a_glob_of_flat_folders_keeps_the_files_names(cli):
    assert learned(cli, *sorted(Path(laid_out("{event}/{name}.pgm")).iterdir())) == THREE_EACH


@pytest.mark.parametrize("inner", [["2019", "2020"], ["2019-05 Rome", "202006"], ["beach", "school"]])
def test_one_persons_folder_of_years_or_events(cli, own_model, inner):
    for number, folder in enumerate(inner, 1):
        os.makedirs(f"Grace/{folder}")
        shutil.copy(STRANGERS / f"s34/{number}.pgm", f"Grace/{folder}")
    cli.ok("add", own_model, "Grace")
    assert list(facerec.load(own_model).pictures.items())[10:] == [("Grace", 2)]


def test_folders_that_are_not_people_are_refused(cli):
    copy_people("split/train", "s5", "s6")
    shutil.copytree(TRAIN / "s11", "split/test")
    cli("train", "split", "-o", "m.npz").refused("split/train")
    cli("train", laid_out("202{person}/{n}.pgm"), "-o", "m.npz").refused("dates")
    copy_people("sites/north", "s5", "s11"), copy_people("sites/south", "s12", "s22")
    cli("train", "sites", "-o", "m.npz").refused("sites/north")


def test_bins_and_links_back_add_no_one_and_drop_no_one(cli):
    laid_out("{name}/{n}.pgm")
    for name in ("#recycle", "$RECYCLE.BIN"):
        shutil.copytree(TRAIN / "s6", f"in/{name}")
    for link, target in {"Bob/all": "..", "Bob/friend": "../Cy", "Ann/above": "../.."}.items():
        os.symlink(target, f"in/{link}")
    assert learned(cli, "in") == THREE_EACH


def test_folders_are_walked_where_every_inode_is_0(cli, monkeypatch):
    laid_out("{name}/{event}/1.pgm")
    real = os.stat
    monkeypatch.setattr(os, "stat", lambda *a, **k: os.stat_result((real(*a, **k)[0], 0, *real(*a, **k)[2:])))
    assert len(cli.rows("detect", "in")) == 9


def test_a_placeholder_never_merges_by_name(cli):
    for month, source in {"may": "s5", "june": "s11"}.items():
        shutil.copytree(TRAIN / source, f"{month}/group-2")
    assert learned(cli, "may", "june") == {"group-2": 7, "group-2~2": 7}
    assert learned(cli, "may") == {"group-2": 7}
    cli("add", "m.npz", "june").refused("group-2", "Rename")
    assert "no name yet" in cli.ok("add", "m.npz", copy_people("june", "s6")).err
    assert facerec.load("m.npz").pictures == {"group-2": 7, "s6": 7}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("photo,first name,surname\ns5/1.pgm,Sam,Lee\ns6/1.pgm,Sam,Roy\n", {"Sam Lee": 1, "Sam Roy": 1}),
        ("Surname;Name;File\nLee;Sam;s5/1.pgm\nRoy;Sam;s6/1.pgm\n", {"Sam Lee": 1, "Sam Roy": 1}),
        ("name,photo1,photo2\nAnn,s5/1.pgm,s5/2.pgm\nBob,,s6/1.pgm\n", {"Ann": 2, "Bob": 1}),
        ("Ann,s5/1.pgm\nBob,s6/1.pgm,s6/2.pgm\n", {"Ann": 1, "Bob": 2}),
        ('name,photo\n"#1 fan",s5/1.pgm\n# a remark\nBob,s6/1.pgm\n', {"#1 fan": 1, "Bob": 1}),
        ("s5/1.pgm Lee, Ann\ns6/1.pgm 2880\n", {"Lee, Ann": 1, "2880": 1}),
        ("s5/1.pgm,O'Neil\ns5/2.pgm,O\u2019Neil\n", {"O'Neil": 2}),
    ],
)
def test_lists_with_more_than_a_path_and_a_name(cli, text, expected):
    Path(copy_people("data", "s5", "s6"), "list.csv").write_text(text, "utf-8")
    assert learned(cli, "data/list.csv", "--strict") == expected


def test_classifys_rows_once_corrected_are_a_list_with_boxes(cli, own_model):
    rows = cli.ok("classify", own_model, SCENE).out
    Path("fixes.csv").write_text(rows.replace("match,s11,", "match,Ann,").replace("match,s5,", "unknown,,"))
    cli.ok("train", "fixes.csv", "-o", "m.npz", "--strict")
    assert sorted(facerec.load("m.npz").names) == ["Ann", "s18", "s22", "s27"]
    assert cli.rows("classify", "m.npz", FACE)[0]["label"] == "Ann"


def test_a_point_picks_a_face(cli, own_model):
    row = cli.rows("detect", SCENE)[2]
    cli.ok("add", own_model, SCENE, "--name", "New", "--at", f"{row['x'] + 9},{row['y'] + 9}")
    assert cli.rows("classify", own_model, SCENE)[2]["face"] == 71
    assert "at 1,1" in cli("add", own_model, SCENE, "--name", "New", "--at", "1,1").err


def test_sources_on_standard_input(cli, monkeypatch):
    paths = sorted(Path(laid_out("{name}/{n}.pgm")).glob("*/*"))
    for text in ("\0".join(map(str, paths)), "\ufeff" + "".join(f"{path},{path.parent.name}\r\n" for path in paths)):
        given(monkeypatch, text.encode())
        assert learned(cli, "-") == THREE_EACH


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no pictures"),
        (b"\n\n", "no pictures"),
        (SCENE.read_bytes(), "save it"),
        ("a.jpg".encode("utf-16"), "UTF-8"),
    ],
    ids=["empty", "blank", "picture", "utf-16"],
)
def test_standard_input_that_is_no_list(cli, model, monkeypatch, data, cause):
    given(monkeypatch, data)
    outcome = cli("classify", model, "-")
    outcome.refused(cause)
    assert not outcome.out


def test_a_lists_home_folder_stays_out_of_the_model(cli, monkeypatch):
    monkeypatch.setenv("HOME", str(TRAIN))
    Path("list.csv").write_text("~/s5/1.pgm,Ann\n")
    learned(cli, "list.csv")
    assert facerec.load("m.npz").gallery.sources.tolist() == ["~/s5/1.pgm"]


def test_a_box_with_no_face_to_be_found_is_used_only_for_someone_with_no_other(cli):
    Path("list.csv").write_text(
        f"path,label,x,y,width,height\n{FACE},Ann,,,,\n{SCENE},Ann,440,240,90,90\n{SCENE},Bob,440,340,90,90\n"
    )
    assert learned(cli, "list.csv") == {"Ann": 1, "Bob": 1}

import contextlib
import csv
import os
import shutil
from pathlib import Path

import pytest
from conftest import FACE, TRAIN, copy_people
from hypothesis import given
from hypothesis import strategies as st

import facerec
from facerec.inputs.file_names import by_file_names
from facerec.inputs.label_list import read_label_list
from facerec.inputs.names import tidy

LISTS = {
    "plain": "s5/1.pgm,Zoë\ns6/1.pgm,Bob\n",
    "OpenCV": "s5/1.pgm;Zoë\ns6/1.pgm;Bob",
    "spreadsheet": "\ufeffPath,Label,\r\ns5/1.pgm,Zoë,\r\n,,\r\ns6/1.pgm,Bob,\r\n",
    "title": "My faces, 2026\n\nfile\tname\ns5/1.pgm\tZoë\ns6/1.pgm\tBob\n",
    "swapped": "Zoë , s5/1.pgm\n Bob,  s6/1.pgm \n",
    "more columns": "id,File name,Age,Name\n1,s5/1.pgm,30,Zoë\n2,s6/1.pgm,,Bob\n",
    "Windows": 'sep=;\n"s5\\1.pgm";"Zoë"\n"s6\\1.pgm";"Bob"\n',
    "comments": "# faces\ns5/1.pgm|Zoe\N{COMBINING DIAERESIS}\n# s5/2.pgm|Zoë\ns6/1.pgm|Bob\n",
    "spaces": "s5/1.pgm Zoë\ns6/1.pgm   Bob\n",
    "class": "photo,name,class\ns5/1.pgm,Zoë,5a\ns6/1.pgm,Bob,5a\n",
    "teacher": "photo,class teacher,student name\ns5/1.pgm,Ms Li,Zoë\ns6/1.pgm,Ms Li,Bob\n",
    "invisible": "\u202as5/1.pgm,Zo\u200bë\u200e\ns6/1.pgm,\ufeffBob\xa0\n",
    "classify": "path,status,label,nearest\ns5/1.pgm,match,Zoë,x\ns5/2.pgm,unknown,,x\ns6/1.pgm,unknown,Bob,x\n",
    "joined": "path,label\ns5/1.pgm,Zoë\npath,label\ns6/1.pgm,Bob\n",
}


@pytest.mark.parametrize("form", LISTS)
def test_label_lists_as_people_write_them(cli, form):
    Path(copy_people("data", "s5", "s6"), "list.csv").write_bytes(LISTS[form].encode())
    cli.ok("train", "data/list.csv", "-o", "m.npz", "--strict")
    assert facerec.load("m.npz").pictures == {"Zoë": 1, "Bob": 1}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"s5/1.pgm,Ann\ns5/2.pgm,\n", "line 2"),
        (b"s5/1.pgm,Ann\ns5/2.pgm,Lee, Ann\n", "line 2"),
        (b"s5/1.pgm,Lee, Ann\n", "which column"),
        (b's5/1.pgm,"Ann\ns5/2.pgm,Bob\n', "line 1"),
        (b"s5/1.pgm,\ns5/2.pgm,Ann\n", "line 1"),
        ("s5/1.pgm,Zoë\n".encode("cp1252"), "UTF-8"),
        ("s5/1.pgm,Ann\n".encode("utf-16"), "UTF-8"),
        (b"s5/1.pgm,Ann\ns5/2.pgm,#N/A\n", "line 2: has #N/A"),
        (b"Ann,s5/1.pgm\n#REF!,s5/2.pgm\n", "line 2: has #REF!"),
        (b"Ann,s5/1.pgm\n#Bob,s5/2.pgm\n", "a name or a comment"),
        (b"s5/1.pgm 1 -1 1 1\n", "line 1"),
        (b"path,label,x,y,w,h\ns5/1.pgm,Ann,0.2,0.2,0.5,0.5\n", "pixels"),
        (b"just some words\n", "not a label list"),
        (b"", "not a label list"),
    ],
)
def test_an_ambiguous_list_names_its_cause(cli, content, cause):
    Path(copy_people("data", "s5"), "list.csv").write_bytes(content)
    cli("train", "data/list.csv", "-o", "m.npz").refused("list.csv", cause)


@given(st.lists(st.sampled_from([*',;\t|"\n\r #\\\0é', "a.jpg", "label", "path", "x"]), max_size=30))
def test_any_text_is_read_or_refused(tmp_path, pieces):
    (tmp_path / "list").write_text("".join(pieces), "utf-8")
    with contextlib.suppress(facerec.FacerecError):
        assert all(path and label for path, label, _ in read_label_list(str(tmp_path / "list")))


@given(
    st.lists(st.text("ab ,;|'\"é李=", min_size=1).filter(str.strip), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
)
def test_any_name_survives_a_list(tmp_path, labels, separator):
    with open(tmp_path / "list", "w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([FACE, label] for label in labels)
    assert read_label_list(str(tmp_path / "list")) == [(str(FACE), tidy(label), None) for label in labels]


@pytest.mark.parametrize(
    ("name", "label"),
    {
        "alice.jpg": "alice",
        "alice_2.jpg": "alice",
        "alice (2).jpg": "alice",
        "subject01.happy": "subject01",
        "subject01.sad.gif": "subject01",
        "s1.pgm": "s1",
        "p1.pgm": "p1",
        "john.smith.jpg": "john.smith",
        "Ann_Lee_0001.jpg": "Ann_Lee",
        "IMG_0042.HEIC": None,
        "7.png": None,
        "IMG_E1231.JPG": None,
        "_MG_0001.JPG": None,
        "signal-2024-05-01-101121.jpg": None,
        "Photo on 5-1-24 at 10.11 AM.jpg": None,
        "Winston_1.jpg": "Winston",
    }.items(),
)
def test_what_a_file_name_says(name, label):
    assert by_file_names([name], [], judge=None)[name] == label


def test_flat_folders_and_a_single_persons_folder(cli):
    os.mkdir("flat")
    for name, picture in {"Ann.pgm": "s5/1", "ann_2.pgm": "s5/2", "bob.pgm": "s6/1", "IMG_1.pgm": "s6/2"}.items():
        shutil.copy(TRAIN / f"{picture}.pgm", Path("flat", name))
    assert "IMG_1.pgm is not named" in cli.ok("train", "flat", TRAIN / "s11", "-o", "m.npz").err
    assert facerec.load("m.npz").pictures == {"Ann": 2, "bob": 1, "s11": 7}


def test_unusable_pictures_and_people_are_named_and_counted(cli):
    copy_people("faces", "s5", "s6")
    os.mkdir("faces/nobody")
    Path("faces/nobody/1.jpg").write_text("no")
    shutil.copy(FACE, "faces/stray.pgm")
    said = cli.ok("train", "faces", "-o", "m.npz", "--quiet").err
    for words in (
        "nobody/1.jpg",
        "nobody has no usable picture",
        "stray.pgm",
        "Skipped 2 pictures, and left out 1 person",
    ):
        assert words in said
    assert "Trained" not in said


def test_composed_and_decomposed_accents_are_one_person(cli):
    shutil.copytree(TRAIN / "s5", "a/Zoë")
    shutil.copytree(TRAIN / "s6", "b/Zoe\N{COMBINING DIAERESIS}")
    cli.ok("train", "a", "b", "-o", "m.npz")
    assert facerec.load("m.npz").pictures == {"Zoë": 14}


def test_a_missing_first_file_is_not_taken_for_a_header(cli):
    Path(copy_people("data", "s5"), "list.csv").write_text("subject01.happy,Carol\ns5/1.pgm,Ann\n")
    cli("train", "data/list.csv", "-o", "m.npz", "--strict").refused("subject01.happy")


def test_a_picture_under_two_names_is_used_for_neither(cli):
    shutil.copy(TRAIN / "s6/1.pgm", Path(copy_people("faces", "s5", "s6"), "s5/oops.pgm"))
    assert "neither is used" in cli.ok("train", "faces", "-o", "m.npz").err
    assert facerec.load("m.npz").pictures == {"s5": 7, "s6": 6}


def test_strangers_folders_are_no_one_even_when_a_glob_names_them(cli):
    os.rename(Path(copy_people("faces", "s5", "s6"), "s6"), "faces/_ungrouped")
    cli.ok("train", *Path("faces").iterdir(), "-o", "m.npz")
    assert facerec.load("m.npz").names == ["s5"]


def test_a_folder_one_level_too_high_is_refused(cli):
    copy_people("data/train", "s5", "s6")
    cli("train", "data", "-o", "m.npz").refused("data/train")


def test_add_can_be_told_the_name(cli, own_model):
    os.mkdir("trips")
    for number, name in enumerate(["beach", "party"], 8):
        shutil.copy(FACE.with_stem(str(number)), f"trips/{name}.pgm")
    cli.ok("add", own_model, "trips", "--name", "Grace")
    assert facerec.load(own_model).pictures["Grace"] == 2

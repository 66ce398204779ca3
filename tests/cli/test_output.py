"""What is printed and written."""

import csv
import io
import json
import os
import pty
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import FACE, PROGRAM, SCENE, STRANGERS, TEST, TRAIN, copy_people
from PIL import Image

from facerec.cli.app import COMMANDS


def test_the_fields_of_each_command(cli, model):
    def header(*words):
        return cli.ok(*words).out.splitlines()[0]

    box = "x,y,width,height"
    assert header("classify", model, FACE) == f"path,status,label,nearest,distance,threshold,{box},face"
    assert header("classify", model, FACE, "--top", 1).endswith("height,top_1_label,top_1_distance,face")
    assert (
        header("project", model, FACE, "--components", 2) == f"path,status,residual,coordinates_1,coordinates_2,{box}"
    )
    assert header("reconstruct", model, FACE, "-o", "out") == f"path,status,components,rmse,output,{box}"
    assert header("cluster", FACE, "--method", "hog") == f"path,status,group,{box}"
    points = "left_eye_x,left_eye_y,right_eye_x,right_eye_y,nose_x,nose_y,mouth_x,mouth_y"
    assert header("detect", FACE) == f"path,status,{box},score,angle,{points}"


def test_csv_and_json_agree(cli, model):
    rows = cli.rows("classify", model, SCENE, FACE)
    as_text = [{name: "" if value is None else str(value) for name, value in row.items()} for row in rows]
    assert list(csv.DictReader(io.StringIO(cli.ok("classify", model, SCENE, FACE).out))) == as_text


def test_a_terminal_gets_a_table(model):
    ours, theirs = pty.openpty()
    subprocess.run([*PROGRAM, "classify", model, FACE], stdout=theirs, check=True)
    assert os.read(ours, 4096).split()[:3] == [b"path", b"status", b"label"]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example(cli, command):
    assert f"  facerec {command} " in cli.ok(command, "--help").out


def test_wrong_usage_exits_with_2(cli):
    cli("classify").refused("MODEL", status=2)
    cli("nonsense").refused("nonsense", status=2)
    assert cli().status == 2
    assert "0.2.0" in cli.ok("--version").out


def test_names_stay_text_in_a_spreadsheet_and_on_a_terminal(cli, own_model):
    cli.ok("rename", own_model, "s11", "=HYPERLINK(1)\x1b[2J")
    shutil.copy(FACE, "@face.pgm")
    assert cli.ok("classify", own_model, "@face.pgm").out.splitlines()[1].startswith("./@face.pgm,match,'=HYPER")
    assert "\x1b" not in cli.ok("classify", own_model, FACE, "--format", "table").out
    assert cli.rows("classify", own_model, "@face.pgm")[0]["label"].startswith("=HYPER")


def test_names_that_are_not_utf8(tmp_path):
    name = os.fsdecode(b"Zo\xeb")
    shutil.copytree(TRAIN / "s5", copy_people(tmp_path / "faces", "s6") / name)

    def run(*words):
        return subprocess.run([*PROGRAM, *words], cwd=tmp_path, capture_output=True, check=True).stdout

    run("train", "faces", "-o", "m.npz")
    picture = f"faces/{name}/1.pgm"
    assert b"faces/Zo\xeb/1.pgm,match,Zo\xeb," in run(
        "classify", "m.npz", picture, "--annotate", "a", "--sort-into", "b"
    )
    assert json.loads(run("classify", "m.npz", picture, "--format", "jsonl").decode())["path"] == picture
    run("evaluate", "faces", "--report", "report.html", "--format", "table")
    run("inspect", "m.npz", "-o", "figures")


def test_written_files_neither_collide_nor_replace_inputs(cli):
    for name in ("a/1.jpg", "a/1.png", "b/1.jpg"):
        Path(name).parent.mkdir(exist_ok=True)
        Image.open(FACE).save(name)
    before = {path: path.read_bytes() for path in Path().glob("*/*")}
    for _ in range(2):
        cli.ok("detect", ".", "--annotate", "out")
        assert sorted(map(str, Path("out").rglob("[!.]*.*"))) == ["out/a/1.jpg", "out/a/1~2.jpg", "out/b/1.jpg"]
    cli("detect", "a", "b", "--annotate", ".").refused("would mix")
    cli("detect", "a", "--crops", "a").refused("would mix")
    cli.ok("detect", *before, "--annotate", ".")
    assert {path: path.read_bytes() for path in before} == before


def test_no_run_replaces_a_picture_that_it_did_not_write(cli):
    """Not even one that is no input of this run, as when xargs hands over a folder in parts."""
    Image.open(FACE).save("1.png")
    Image.open(SCENE).save("1.jpg")
    before = Path("1.jpg").read_bytes()
    cli.ok("detect", "1.png", "--annotate", ".")
    assert Path("1.jpg").read_bytes() == before


def test_inspect_keeps_the_users_pictures(cli, model):
    Image.open(SCENE).save("mean.png")
    for _ in range(2):
        cli.ok("inspect", model, "-o", ".")
    assert sorted(map(str, Path().glob("[mg]*"))) == ["gallery.png", "mean.png", "mean~2.png"]
    assert Image.open("mean.png").size == Image.open(SCENE).size


def test_a_picture_too_long_for_jpeg_is_annotated_as_png(cli):
    Image.new("L", (70_000, 2)).save("strip.png")
    cli.ok("detect", "strip.png", "--annotate", "out")
    assert Image.open("out/strip.png").width == 70_000


def test_only_a_model_replaces_a_model(cli, model, own_model):
    cli("project", model, FACE, "-o", own_model).refused("is a model")
    cli("evaluate", TRAIN, "--report", own_model).refused("is a model")
    cli.ok("train", STRANGERS, "-o", own_model)


def test_an_output_may_not_be_an_input(cli, own_model):
    shutil.copy(FACE, "face.pgm")
    Path("list.csv").write_text("face.pgm,Ann\n")
    cli("project", own_model, FACE, "-o", own_model).refused("inputs")
    cli("train", "list.csv", "-o", "list.csv").refused("inputs")
    cli("train", "list.csv", "-o", "face.pgm").refused("is a picture")


@pytest.mark.parametrize("flags", [[], ["--link"]])
def test_sorting_copies_once_and_never_overwrites(cli, model, flags):
    Path("sorted/s11").mkdir(parents=True)
    Path("sorted/s11/9.pgm").write_text("mine")
    for _ in range(2):
        cli.ok("classify", model, FACE, STRANGERS / "s34/1.pgm", "--sort-into", "sorted", *flags)
    assert sorted(map(str, Path("sorted").glob("*/[!.]*"))) == [
        "sorted/_unknown/1.pgm",
        "sorted/s11/9.pgm",
        "sorted/s11/s11_9.pgm",
    ]
    assert Path("sorted/s11/9.pgm").read_text() == "mine"
    assert Path("sorted/s11/s11_9.pgm").read_bytes() == FACE.read_bytes()
    assert Path("sorted/s11/s11_9.pgm").is_symlink() == bool(flags)


@pytest.mark.parametrize(
    "name", ["..", "../../out", "/tmp/x", "a\\b", "_unknown", "Con", "nul.x", "Davis Jr.", "é" * 300]
)
def test_no_name_leads_outside_the_folder(cli, own_model, name):
    cli.ok("rename", own_model, "s11", name)
    cli.ok("classify", own_model, FACE, "--sort-into", "deep/er")
    (copy,) = Path().rglob("9.pgm")
    assert copy.parent.parent == Path("deep/er")
    assert copy.parent.name != "_unknown"
    assert copy.parent.name.partition(".")[0].upper() not in ("CON", "NUL")  # which Windows reserves
    assert not copy.parent.name.endswith((".", " "))


def test_paths_on_standard_input_are_answered_as_they_come(model):
    command = [*PROGRAM, "classify", model, "-", "--format", "jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for name in ("s5", "s6", "s11"):
            process.stdin.write(f"{TEST / name / '8.pgm'}\r\n\n".encode())
            assert json.loads(process.stdout.readline())["nearest"] == name
    assert process.returncode == 0
    assert (
        len(subprocess.run(command, input=f"{FACE}\0{FACE}\0".encode(), capture_output=True).stdout.splitlines()) == 2
    )


def test_rows_survive_a_later_file_error(tmp_path):
    (tmp_path / "file").touch()
    command = [*PROGRAM, "evaluate", TEST, "--method", "eigenfaces", "--figures", tmp_path / "file/plots"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[1].split(",")[0]) == (1, "eigenfaces")


def test_one_command_does_not_replace_anothers_picture(cli, model):
    shutil.copy(SCENE, "a.png")
    os.mkdir("out")
    cli.ok("compress", "a.png", "--rank", 3, "-o", "out/a.jpg")
    compressed = Path("out/a.jpg").read_bytes()
    cli.ok("detect", "a.png", "--annotate", "out", "--crops", "crops")
    assert Path("out/a.jpg").read_bytes() == compressed
    cli("project", model, TEST, "--histogram", next(Path("crops").glob("*.png"))).refused("would destroy it")


def test_a_roll_call_says_which_pictures_showed_no_one(cli, model):
    Image.new("L", (900, 600), 90).save("wall.png")
    said = cli.ok("classify", model, "wall.png", STRANGERS / "s34/1.pgm", "--by", "person").err
    assert said.splitlines() == ["No face could be found in 1 picture: wall.png", "1 face got no name."]


def test_evaluate_tells_what_it_could_not_do_as_asked(cli):
    few = copy_people("few", "s5", "s11", source=TEST)
    assert cli.rows("evaluate", few, "--folds", 50)[0]["protocol"] == "6 stratified folds"
    assert "--method eigenfaces" in cli.ok("evaluate", few, "--components", "2,3").err


def test_search_gives_the_columns_of_classify(cli):
    cli.ok("train", TRAIN, "-o", "m.npz", "--method", "eigenfaces", "--views", 2, "--components", 5)
    own = TRAIN / "s5/1.pgm"
    assert cli.rows("search", own, "--model", "m.npz", "--person", "s5") == cli.rows("classify", "m.npz", own)

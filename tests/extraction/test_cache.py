import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from conftest import FACE, PHOTOS, PROGRAM, SCENE, STRANGERS, TEST, TRAIN, copy_people

import facerec
from facerec.extraction import cache_file, extractor
from facerec.features import methods

CACHE = "--cache", "faces.db"


@pytest.fixture
def read(monkeypatch):
    """The paths that are really read."""
    paths, batch = [], extractor.FaceExtractor.batch
    monkeypatch.setattr(
        extractor.FaceExtractor, "batch", lambda self, some: paths.extend(p.path for p in some) or batch(self, some)
    )
    monkeypatch.setattr(cache_file, "SETTLED", -1)
    return paths


def test_it_changes_no_row_of_any_command(cli, model, eigen_model, read):
    cli.ok("train", TEST, "-o", "hog.npz", "--method", "hog")
    pictures = TEST / "s5", PHOTOS, STRANGERS / "s34"
    for words in [
        *(("classify", each, *pictures, "--top", 2) for each in (model, eigen_model, "hog.npz")),
        ("detect", *pictures),
        ("reconstruct", model, *pictures, "-o", "out"),
        ("cluster", *pictures, "--method", "learned"),
        ("evaluate", TEST, "--method", "color,hog"),
    ]:
        plain, cold = cli.ok(*words, "-j1").out, cli.ok(*words, *CACHE, "-j1").out
        read.clear()
        assert (cli.ok(*words, *CACHE).out, cold, read) == (plain, plain, [])
    assert os.stat("faces.db").st_mode & 0o077 == 0


def test_what_changes_is_noticed_and_the_rest_is_not_read_again(cli, read, monkeypatch):
    for name, folder in {"one.npz": TEST / "s5", "two.npz": TEST / "s6"}.items():
        cli.ok("train", folder, "-o", name, "--faces", "detect")
    copy_people("photos", "s11", source=TEST)

    def again(*words):
        plain = cli.ok("classify", *words, "photos").out
        read.clear()
        assert cli.ok("classify", *words, "photos", *CACHE).out == plain
        return [os.path.basename(path) for path in read]

    assert (len(again("one.npz")), again("two.npz")) == (3, [])
    os.rename("photos/s11/8.pgm", "photos/moved.pgm")
    os.remove("photos/s11/10.pgm")
    times = os.stat("photos/s11/9.pgm")
    shutil.copyfile(TEST / "s5/9.pgm", "photos/s11/9.pgm")  # of the same size, and with its time put back
    os.utime("photos/s11/9.pgm", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert again("one.npz") == ["9.pgm"]
    assert len(again("one.npz", "--min-size", 40)) == 2
    monkeypatch.setitem(methods.METHODS, "learned", methods.METHODS["learned"]._replace(shipped=lambda: "later"))
    assert len(again("one.npz")) == 2

    assert facerec.prune("faces.db") == (2, 2)
    with closing(sqlite3.connect("faces.db")) as database:
        assert database.execute("SELECT count(DISTINCT content) FROM pixels").fetchone() == (2,)


def test_an_interrupted_run_keeps_its_work(cli, model, read):
    rows = facerec.classify(model, [SCENE, TRAIN], cache="faces.db", jobs=1)
    next(rows)
    rows.close()
    read.clear()
    cli.ok("classify", model, SCENE, *CACHE)
    assert read == []


def test_two_runs_share_a_file(model, tmp_path):
    command = [*PROGRAM, "classify", model, TRAIN, "--cache", tmp_path / "faces.db"]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (process.communicate()[0] for process in running)
    assert ([process.returncode for process in running], first) == ([0, 0], second)


def test_damage_is_reported_and_never_trusted(cli, model):
    plain = cli.ok("classify", model, FACE, *CACHE).out
    with closing(sqlite3.connect("faces.db")) as database, database:
        database.execute("UPDATE faces SET record = zeroblob(length(record))")
    outcome = cli.ok("classify", model, FACE, *CACHE)
    assert (outcome.out, "damaged" in outcome.err) == (plain, True)
    Path("faces.db").write_bytes(Path("faces.db").read_bytes()[:5000])
    cli("classify", model, FACE, *CACHE).refused("faces.db", "damaged")


def test_another_file_is_not_taken_for_a_cache(cli, own_model):
    with closing(sqlite3.connect("mine.db")) as database, database:
        database.execute("CREATE TABLE mine (x)")
    for path in (Path("mine.db"), own_model):
        before = path.read_bytes()
        cli("detect", FACE, "--cache", path).refused(path.name, "not a cache")
        assert path.read_bytes() == before


def test_a_long_run_suggests_a_cache(cli, monkeypatch):
    monkeypatch.setattr(extractor, "LONG_RUN", -1)
    assert "--cache" in cli.ok("detect", FACE).err
    assert os.listdir() == []

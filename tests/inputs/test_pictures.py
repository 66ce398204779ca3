"""Files as people have them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from conftest import FACE, ROOT, SCENE, TRAIN
from PIL import Image, ImageOps, PngImagePlugin

from facerec.inputs.decoding import OpenPicture

UPRIGHT = Image.open(FACE).copy()
VALUES = np.asarray(UPRIGHT)
UNDOING = {
    2: "FLIP_LEFT_RIGHT",
    3: "ROTATE_180",
    4: "FLIP_TOP_BOTTOM",
    5: "TRANSPOSE",
    6: "ROTATE_90",
    7: "TRANSVERSE",
    8: "ROTATE_270",
}


def stored_turned(image, path, tag):
    exif = Image.Exif()
    exif[0x0112] = tag
    image.transpose(Image.Transpose[UNDOING[tag]]).save(path, exif=exif, quality=97)


WIDE, STALE = VALUES.astype(np.uint16), b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><d tiff:Orientation="6"/></x:xmpmeta>'


def without_end(path, **options):
    UPRIGHT.save(path, quality=97, **options)
    Path(path).write_bytes(Path(path).read_bytes()[:-2])


def large_metadata(path):
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", "x" * 3_000_000, zip=True)
    UPRIGHT.save(path, pnginfo=text)


def thumbnail_first(path):
    with tifffile.TiffWriter(path) as file:
        file.write(VALUES[::8, ::8], subfiletype=1)
        file.write(VALUES)


def raw_file(path, preview):
    """A DNG whose first picture is a preview of that size, and whose sensor saw the scene."""
    with tifffile.TiffWriter(path) as file:
        tags = [(50706, "B", 4, (1, 4, 0, 0)), (50708, "s", 0, "Example")]
        small = np.asarray(Image.open(SCENE).convert("RGB").resize(preview))
        file.write(small, photometric="rgb", subfiletype=1, subifds=1, extratags=tags)
        sensor = np.asarray(Image.open(SCENE).convert("L").resize((1920, 1280)), np.uint16) ** 2
        file.write(sensor, photometric=32803, extratags=[(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))])


FORMS = {
    "cmyk.JPG": lambda path: UPRIGHT.convert("CMYK").save(path, quality=97),
    "deep.png": lambda path: Image.fromarray(VALUES.astype(np.uint16) * 257).save(path),
    "float.tif": lambda path: Image.fromarray(VALUES.astype(np.float32) / 255).save(path),
    "twelve.pgm": lambda path: Path(path).write_bytes(b"P5 92 112 4095\n" + (VALUES * 16.06).astype(">u2").tobytes()),
    "bad-metadata.png": lambda path: UPRIGHT.save(path, exif=b"Exif\0\0garbagegarbage"),
    "bad-metadata.jpg": lambda path: UPRIGHT.save(path, exif=b"Exif\0\0garbagegarbage", dpi=(72, 72), quality=97),
    "alpha.png": lambda path: UPRIGHT.convert("RGBA").save(path),
    "palette.gif": lambda path: UPRIGHT.copy().save(path),
    "white-zero.tif": lambda path: tifffile.imwrite(path, 65535 - WIDE * 257, photometric="miniswhite"),
    "white-zero-float.tif": lambda path: tifffile.imwrite(path, 1 - VALUES.astype("f") / 255, photometric="miniswhite"),
    "twelve.tif": lambda path: tifffile.imwrite(path, WIDE * 16, byteorder=">"),
    "twelve-colour.tif": lambda path: tifffile.imwrite(path, np.dstack([WIDE * 16] * 3)),
    "ten-colour-packed.tif": lambda path: tifffile.imwrite(path, np.dstack([WIDE * 4] * 3), compression="zlib"),
    "twelve-colour.png": lambda path: Path(path).write_bytes(imagecodecs.png_encode(np.dstack([WIDE * 16] * 3))),
    "thumbnail-first.tif": thumbnail_first,
    "no-end.jpg": lambda path: without_end(path),
    "no-end-progressive.jpg": lambda path: without_end(path, progressive=True),
    "large-metadata.png": large_metadata,
    "stale.jpg": lambda path: UPRIGHT.save(path, xmp=STALE, quality=97),
    "stale.webp": lambda path: UPRIGHT.save(path, xmp=STALE, quality=97),
    "stale.tif": lambda path: UPRIGHT.save(path, tiffinfo={700: STALE}),
    "new.jxl": lambda path: Path(path).write_bytes(imagecodecs.jpegxl_encode(VALUES)),
    "no-suffix": lambda path: UPRIGHT.save(path, "BMP"),
    "really-png.jpg": lambda path: UPRIGHT.save(path, "PNG"),
    "phone.HEIC": lambda path: shutil.copy(ROOT / "tests/fixtures/face.heic", path),
    "double.png": lambda path: UPRIGHT.resize((184, 224), Image.Resampling.LANCZOS).save(path),
    **{f"turned{tag}.jpg": lambda path, tag=tag: stored_turned(UPRIGHT, path, tag) for tag in UNDOING},
    **{f"turned.{kind}": lambda path: stored_turned(UPRIGHT, path, 6) for kind in ("png", "tif", "webp", "avif")},
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_a_picture_is_the_same_face(cli, eigen_model, name):
    os.mkdir("in")
    FORMS[name](f"in/{name}")
    clean, other = (np.array(row["coordinates"]) for row in cli.rows("project", eigen_model, FACE, "in"))
    assert np.linalg.norm(other - clean) < 0.04 * np.linalg.norm(clean)


def test_what_is_transparent_does_not_show(tmp_path):
    hidden = UPRIGHT.convert("LA")
    hidden.putalpha(0)
    hidden.save(tmp_path / "hidden.png")
    with OpenPicture(str(tmp_path / "hidden.png"), "hidden.png") as picture:
        assert picture.scaled(1).getextrema() == (255, 255)


def test_another_shape_is_fitted_not_stretched(cli, eigen_model):
    ImageOps.expand(UPRIGHT, (30, 0)).save("wide.png")
    clean, wide = cli.rows("project", eigen_model, FACE, "wide.png", "--faces", "whole")
    assert wide["coordinates"] == pytest.approx(clean["coordinates"], abs=1e-3)


def test_coordinates_are_those_of_the_upright_full_size_photo(cli):
    stored_turned(Image.open(SCENE).resize((4800, 3200)), "phone.jpg", 6)
    small, large = (
        np.array([[row["nose_x"], row["nose_y"]] for row in cli.rows("detect", each)]) for each in (SCENE, "phone.jpg")
    )
    assert large / 5 == pytest.approx(small, abs=4)


def test_bad_pictures_get_an_error_row_and_the_rest_are_done(cli, model):
    UPRIGHT.save("whole.jpg")
    Path("cut.jpg").write_bytes(Path("whole.jpg").read_bytes()[:900])
    Path("cut.png").write_bytes(SCENE.read_bytes()[:90_000])
    Path("empty.png").touch()
    Path("huge.pgm").write_bytes(b"P5 20000 20000 255\n")
    Path("huger.pgm").write_bytes(b"P5 90000 90000 255\n")
    os.mkfifo("pipe.jpg")
    Path("nearly.jpg").write_bytes(Path("whole.jpg").read_bytes()[:-12])
    bad = ["nearly.jpg", "cut.jpg", "cut.png", "empty.png", "huge.pgm", "huger.pgm", "pipe.jpg", "absent.jpg"]
    outcome = cli("classify", model, *bad, FACE)
    assert outcome.status == 1
    assert [line.split(",")[1] for line in outcome.out.splitlines()[1:]] == ["error"] * len(bad) + ["match"]
    assert [line.split()[1] for line in outcome.err.splitlines()] == bad
    assert outcome.err.count("300 megapixels") == 2


def test_reading_never_starts_a_program(cli, model, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("a program was started"))
    UPRIGHT.save("postscript.jpg", "EPS")
    cli("classify", model, "postscript.jpg").refused("not a picture")


def test_folders_are_read_in_natural_order_without_clutter_or_loops(cli, model):
    for name in ("10.pgm", "2.pgm", "sub/1.pgm", ".hidden.pgm", "._2.pgm", "__MACOSX/1.pgm", ".git/1.pgm"):
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(FACE, Path("in", name))
    for name in ("Thumbs.db", "notes.txt", "2.pgm.xmp"):
        Path("in", name).write_text("clutter")
    Path("in/film.mov").write_bytes(b"\0\0\0\x14ftypqt  \0\0\0\0qt  ")
    os.symlink("..", "in/sub/up")
    os.symlink("itself", "in/itself")
    assert [row["path"] for row in cli.rows("classify", model, "in")] == ["in/2.pgm", "in/10.pgm", "in/sub/1.pgm"]
    os.mkdir("none")
    cli("classify", model, "none").refused("no pictures in none")
    cli("train", TRAIN, "none", "-o", "m.npz").refused("no pictures in none")


@pytest.mark.parametrize("preview", [(160, 107), (1440, 960)])
def test_a_raw_file_is_never_its_thumbnail(cli, monkeypatch, preview):
    raw_file("photo.DNG", preview)
    shutil.copy("photo.DNG", "renamed.tif")
    assert [row["status"] for row in cli.rows("detect", "photo.DNG", "renamed.tif")] == ["face"] * 10
    monkeypatch.setitem(sys.modules, "rawpy", None)
    cli("detect", "renamed.tif").refused("renamed.tif", "'.[raw]'")


def test_what_is_passed_over_is_counted_once_with_the_reason(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "rawpy", None)
    os.mkdir("in")
    UPRIGHT.save("in/scan.tif", save_all=True, append_images=[UPRIGHT] * 2)
    for name in ("a.NEF", "b.NEF", "c.mov", "d.pdf", "notes.txt"):
        Path("in", name).touch()
    said = cli.ok("detect", "in", "-q").err.splitlines()
    assert [line.split()[2] for line in said] == ["1", "2", "1", "2"]
    assert all(word in line for word, line in zip(["PDF", "'.[raw]'", "video", "further pages"], said, strict=True))


def test_an_error_row_in_json_gives_the_reason(cli):
    assert "absent.jpg cannot be read" in json.loads(cli("detect", "absent.jpg", "--format", "jsonl").out)["error"]

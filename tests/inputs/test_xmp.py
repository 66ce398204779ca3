import json
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import STRANGERS, TEST, together
from PIL import Image

import facerec

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="install ExifTool")
UNDOING = dict(
    enumerate(
        ["FLIP_LEFT_RIGHT", "ROTATE_180", "FLIP_TOP_BOTTOM", "TRANSPOSE", "ROTATE_90", "TRANSVERSE", "ROTATE_270"], 2
    )
)


def photo(orientation=1, path="photo.jpg"):
    """s11 on the left and a stranger on the right. Gives where s11's face is, in shares of the stored pixels."""
    image, dot, exif = (
        Image.open(together("upright.png", TEST / "s11/8.pgm", STRANGERS / "s34/1.pgm")),
        Image.new("L", (400, 260)),
        Image.Exif(),
    )
    dot.putpixel((99, 128), 255)
    exif[0x0112] = orientation
    if orientation > 1:
        image, dot = (each.transpose(Image.Transpose[UNDOING[orientation]]) for each in (image, dot))
    image.save(path, exif=exif, quality=95)
    return dot.getbbox()[0] / dot.width, dot.getbbox()[1] / dot.height


def exiftool(*words):
    return subprocess.run(
        ["exiftool", "-q", "-overwrite_original", *words], capture_output=True, check=True, text=True
    ).stdout


def tags(path):
    return json.loads(exiftool("-j", "-struct", "-validate", "-warning", "-all", path))[0]


def mwg(name, x, y, size):
    area = f"Area={{X={x},Y={y},W=0.25,H=0.25,Unit=normalized}}"
    dimensions = f"AppliedToDimensions={{W={size[0]},H={size[1]},Unit=pixel}}"
    return f"-RegionInfo={{{dimensions},RegionList=[{{Name={name},Type=Face,{area}}}]}}"


@needs_exiftool
@pytest.mark.parametrize("orientation", range(1, 9))
def test_regions_lie_on_the_stored_pixels_both_ways(cli, model, orientation):
    (x, y), original = photo(orientation), Path("photo.jpg").read_bytes()
    size = Image.open("photo.jpg").size
    cli.ok("classify", model, "photo.jpg", "--xmp")
    written = tags("photo.jpg.xmp")
    (region,), dimensions = written["RegionInfo"]["RegionList"], written["RegionInfo"]["AppliedToDimensions"]
    assert (written["Validate"], region["Name"], region["Type"], (dimensions["W"], dimensions["H"])) == (
        "OK",
        "s11",
        "Face",
        size,
    )
    assert (region["Area"]["X"], region["Area"]["Y"]) == pytest.approx((x, y), abs=0.05)
    assert Path("photo.jpg").read_bytes() == original

    cli("train", "photo.jpg", "--xmp", "-o", "m.npz").refused("a person has named")  # its own guesses teach nothing
    Path("photo.jpg.xmp").unlink()
    exiftool(mwg("Ann", x, y, size), "photo.jpg")
    cli.ok("train", "photo.jpg", "--xmp", "-o", "m.npz")
    assert [row["label"] for row in cli.rows("classify", "m.npz", "upright.png")] == ["Ann", None]


@needs_exiftool
@pytest.mark.parametrize("sidecar", ["photo.jpg.xmp", "photo.xmp"])
def test_microsofts_regions_in_a_sidecar(cli, sidecar):
    photo(6)
    exiftool("-RegionInfoMP={Regions=[{PersonDisplayName=Zoë,Rectangle=0.6|, 0.3|, 0.3|, 0.4}]}", sidecar)
    cli.ok("train", "photo.jpg", "--xmp", "-o", "m.npz")
    assert [row["label"] for row in cli.rows("classify", "m.npz", "upright.png")] == [None, "Zoë"]


@needs_exiftool
@pytest.mark.parametrize("where", ["photo.jpg", "photo.xmp", "photo.jpg.xmp"])
def test_other_fields_and_peoples_own_names_stay_and_a_rerun_changes_nothing(cli, own_model, where):
    photo()
    exiftool(mwg("Zoe", 0.75, 0.5, (400, 260)), "-XMP:Rating=4", where)
    cli.ok("add", own_model, STRANGERS / "s34", "--name", "Not Zoe")
    for old, new in (("s11", "</rdf:li> & 'co' \x01"), ("</rdf:li> & 'co' \x01", "Ann")):
        cli.ok("rename", own_model, old, new)
        cli.ok("classify", own_model, "photo.jpg", "--xmp")
        written = tags("photo.jpg.xmp")
        assert [each["Name"] for each in written["RegionInfo"]["RegionList"]] == ["Zoe", new.replace("\x01", "\ufffd")]
        assert written["Rating"] == 4
    assert not facerec.write_tags("photo.jpg", facerec.classify(own_model, "photo.jpg"))


def test_a_name_that_a_person_corrects_becomes_theirs(cli, model):
    photo()
    cli.ok("classify", model, "photo.jpg", "--xmp")
    corrected = Path("photo.jpg.xmp").read_text().replace(">s11<", ">Ann<")
    Path("photo.jpg.xmp").write_text(corrected)
    cli.ok("classify", model, "photo.jpg", "--xmp")
    assert Path("photo.jpg.xmp").read_text() == corrected
    assert facerec.train("photo.jpg", xmp=True).model.names == ["Ann"]


@pytest.mark.parametrize(
    "text",
    ['<!DOCTYPE x [<!ENTITY a "aaaa">]><x>&a;</x>', "<a>" * 5000 + "</a>" * 5000, "<x:xmpmeta", "<notes>mine</notes>"],
    ids=["entities", "deep", "cut", "other"],
)
def test_a_sidecar_that_is_not_usable_is_left_alone(cli, model, text):
    photo(), photo(path="second.jpg")
    Path("photo.jpg.xmp").write_text(text)
    cli("classify", model, "photo.jpg", "second.jpg", "--xmp").refused("photo.jpg.xmp")
    assert (Path("photo.jpg.xmp").read_text(), Path("second.jpg.xmp").exists()) == (text, True)


@needs_exiftool
@pytest.mark.parametrize("where", ["photo.jpg", "photo.xmp"])
def test_a_guess_does_not_hide_a_name_that_is_set_later_nor_open_a_private_one(cli, model, where):
    x, y = photo()
    cli.ok("classify", model, "photo.jpg", "--xmp")
    exiftool(mwg("Ann", x, y, (400, 260)), where)
    Path(where).chmod(0o600)
    assert facerec.train("photo.jpg", xmp=True).model.names == ["Ann"]
    cli.ok("classify", model, "photo.jpg", "--xmp")
    assert [each["Name"] for each in tags("photo.jpg.xmp")["RegionInfo"]["RegionList"]] == ["Ann"]
    assert Path("photo.jpg.xmp").stat().st_mode & 0o077 == 0
    Path("photo.jpg.xmp").write_text(Path("photo.jpg.xmp").read_text().replace('stArea:w="', 'stArea:w="-'))
    assert facerec.train("photo.jpg", xmp=True).model.names == ["Ann"]

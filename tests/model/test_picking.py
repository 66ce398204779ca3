"""Which face of a group photo is enrolled."""

from pathlib import Path

import numpy as np
from conftest import ASTRONAUT, STRANGERS, TEST, TRAIN
from PIL import Image

import facerec
from facerec.model import picking

ZOE, OTHER = STRANGERS / "s34", STRANGERS / "s35"


def photo(path, *faces):
    """faces: (picture, zoom), from left to right."""
    image = Image.new("L", (280 * len(faces), 360), 60)
    for place, (picture, zoom) in enumerate(faces):
        image.paste(Image.open(picture).resize((round(92 * zoom), round(112 * zoom))), (280 * place + 20, 40))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    image.save(path)
    return path


def label(model, picture):
    return next(facerec.classify(model, picture)).label


def test_a_face_known_to_be_someone_else_is_passed_over_however_large(cli, own_model):
    cli.ok("add", own_model, photo("both.png", (TEST / "s11/8.pgm", 2.5), (ZOE / "1.pgm", 1)), "--name", "Zoe")
    assert (label(own_model, TEST / "s11/8.pgm"), label(own_model, ZOE / "2.pgm")) == ("s11", "Zoe")


def test_a_photo_of_only_other_people_is_skipped_with_the_reason(cli, own_model):
    outcome = cli("add", own_model, photo("no.png", (TEST / "s11/8.pgm", 2.5), (TEST / "s5/8.pgm", 1)), "--name", "Zoe")
    assert (outcome.status, "shows s11, s5, and no face that could be Zoe" in outcome.err) == (1, True)


def test_a_bystander_is_not_enrolled_because_the_subject_looks_like_someone_else(cli, own_model, monkeypatch):
    monkeypatch.setattr(picking, "MATCH_RATE", 0.9)  # at which nearly anyone is a lookalike
    before = own_model.read_bytes()
    outcome = cli("add", own_model, photo("z.png", (ZOE / "1.pgm", 2.5), (ASTRONAUT, 2)), "--name", "Zoe")
    assert "that could be Zoe is much like s" in outcome.err
    assert own_model.read_bytes() == before


def test_a_real_lookalike_does_not_give_their_name_to_a_bystander(tmp_path):
    crowded = photo(tmp_path / "both.png", (TRAIN / "s5/1.pgm", 2.7), (TRAIN / "s22/1.pgm", 1))
    pictures = [crowded, TRAIN / "s11/1.pgm", TRAIN / "s18/1.pgm"]  # s5 is much like s18
    model = facerec.train(pictures, labels=["s5", "s11", "s18"], faces="detect").model
    assert label(model, TRAIN / "s22/1.pgm") is None


def test_the_face_that_a_persons_photos_share_outranks_the_largest(cli):
    for number, bystander in enumerate([OTHER, STRANGERS / "s40", TRAIN / "s6"], 1):
        photo(f"faces/Zoe/{number}.png", (bystander / "1.pgm", 2.5), (ZOE / f"{number}.pgm", 1))
    cli.ok("train", "faces", "-o", "m.npz", "--strict")
    assert (label("m.npz", ZOE / "5.pgm"), label("m.npz", OTHER / "1.pgm")) == ("Zoe", None)


def test_a_known_person_is_taken_before_a_larger_stranger_and_the_order_is_kept(cli):
    photo("faces/Zoe/1.png", (OTHER / "1.pgm", 2.5), (ZOE / "1.pgm", 1))
    photo("faces/Zoe/2.png", (ZOE / "2.pgm", 1))
    model, report = facerec.train("faces")
    assert report.used == model.gallery.sources.tolist() == ["faces/Zoe/1.png", "faces/Zoe/2.png"]
    assert label(model, OTHER / "1.pgm") is None


def test_two_people_who_are_always_together_cannot_be_told_apart(cli):
    for number in (1, 2):
        photo(f"faces/Zoe/{number}.png", (OTHER / f"{number}.pgm", 1.5), (ZOE / f"{number}.pgm", 1.4))
    assert "none is clearly Zoe" in cli("train", "faces", "-o", "m.npz").err


def test_a_model_goes_on_working_under_later_weights(cli, own_model, monkeypatch):
    """The later network has other outputs."""
    from facerec.features import methods
    from facerec.networks import embedding

    weights = embedding.shipped_weights()
    later = weights | {name: np.ascontiguousarray(weights[name][..., ::-1]) for name in ("output", "output_bias")}
    monkeypatch.setattr(embedding, "shipped_weights", lambda: later)
    monkeypatch.setitem(methods.METHODS, "learned", methods.METHODS["learned"]._replace(shipped=lambda: "later"))
    assert [row.label for row in facerec.classify(own_model, TEST / "s11")] == ["s11"] * 3
    before = np.load(own_model)["features"]
    cli.ok("add", own_model, ZOE)
    assert np.allclose(np.load(own_model)["features"][:70], before[:, ::-1], atol=1e-4)
    assert facerec.load(own_model).plan.network == "later"

"""Pictures go through the networks together, and each must come out as it would alone."""

import numpy as np
import pytest
from conftest import ASTRONAUT, TEST, TRAIN
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import facerec

HEAD = Image.open(ASTRONAUT).crop((120, 0, 340, 220))
PICTURES = [
    *(Image.open(path) for path in sorted(TEST.glob("*/8.pgm"))[:5]),
    *(HEAD.rotate(degrees) for degrees in (0, 15, 90)),
    HEAD.resize((131, 131)),
    Image.new("L", (220, 220), 90),
    Image.new("L", (3, 2)),
    b"no picture",
]


def answers(model, pictures):
    rows = facerec.classify(model, pictures, jobs=1)
    return [(row.status, row.box, row.distance, row.threshold) for row in rows]


@pytest.fixture(scope="module", params=["auto", "detect"])
def alone(request):
    model = facerec.train([TRAIN / "s5", TRAIN / "s11"], faces=request.param).model
    return model, [answers(model, [picture]) for picture in PICTURES]


@settings(max_examples=6)
@given(st.lists(st.integers(0, len(PICTURES) - 1), min_size=8, max_size=24))
def test_a_picture_is_answered_alike_in_any_company(alone, numbers):
    model, expected = alone
    assert answers(model, [PICTURES[each] for each in numbers]) == [row for each in numbers for row in expected[each]]


def test_faces_keep_their_labels_when_crowded_photos_are_settled_last():
    crops = [Image.open(TRAIN / name / "1.pgm") for name in ("s5", "s11", "s27")]
    crowded = Image.new("L", (500, 400), 90)
    crowded.paste(crops[0].resize((276, 336)), (0, 30))
    crowded.paste(Image.open(TRAIN / "s22/1.pgm"), (380, 60))
    pictures, labels = [crowded, *crops[1:]], ["a", "b", "c"]
    gallery = facerec.train(pictures, labels=labels, faces="detect").model.gallery
    assert gallery.labels == labels
    for picture, face, features in zip(pictures, gallery.faces, gallery.features, strict=True):
        own = facerec.train([picture], labels=["x"], faces="detect").model.gallery
        assert np.array_equal(own.faces[0], face)
        assert np.array_equal(own.features[0], features)

"""Pictures that are not files."""

import io

import numpy as np
import pytest
from conftest import FACE, SCENE, STRANGERS, TEST, TRAIN, pictures
from PIL import Image

import facerec
from facerec.parallel import workers

FORMS = {
    "image": Image.open,
    "bytes": lambda path: path.read_bytes(),
    "file": lambda path: io.BytesIO(path.read_bytes()),
    "grey": lambda path: np.asarray(Image.open(path)),
    "rgb": lambda path: np.asarray(Image.open(path).convert("RGB")),
    "rgba": lambda path: np.asarray(Image.open(path).convert("RGBA")),
    "floats": lambda path: np.asarray(Image.open(path)) / 255,
    "integers": lambda path: np.asarray(Image.open(path)).astype(int),
    "columns first": lambda path: np.asfortranarray(Image.open(path)),
}


class Near(float):
    """Equal to within 1e-4. Rounding would part two values that lie on either side of a half."""

    __hash__ = None

    def __eq__(self, other):
        return abs(self - other) < 1e-4


def summary(rows):
    return [(row.index, row.status, row.nearest, row.box, Near(row.distance)) for row in rows]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_files_rows(model, form):
    rows = list(facerec.classify(model, [FORMS[form](path) for path in (FACE, SCENE)]))
    assert summary(rows) == summary(facerec.classify(model, [FACE, SCENE]))
    assert [(row.index, row.path) for row in rows] == [(0, None)] + [(1, None)] * 5
    assert summary(facerec.classify(model, FORMS[form](FACE))) == summary(rows[:1])


def test_every_function_takes_them(model):
    face, scene = FORMS["floats"](FACE), Image.open(SCENE)
    assert len(list(facerec.detect(scene))) == len(facerec.cluster(scene, "hog")) == 5
    assert next(facerec.project(model, face)).residual == next(facerec.project(model, FACE)).residual
    assert next(facerec.reconstruct(model, face)).rmse == next(facerec.reconstruct(model, FACE)).rmse
    assert facerec.verify(model, face, FACE).distance == pytest.approx(0, abs=1e-5)
    assert facerec.compress(face, 5).rmse == facerec.compress(FACE, 5).rmse
    added = facerec.add(model, Image.open(STRANGERS / "s34/1.pgm"), name="Ann")
    assert (added.model.pictures["Ann"], added.report.used, added.model.gallery.sources[-1]) == (1, ["picture 0"], "")


def test_a_stack_with_labels_trains_and_evaluates_as_folders_do():
    (train, labels), (test, truth) = (
        (np.stack([FORMS["grey"](path) for path in pictures(folder)]), [path.parent.name for path in pictures(folder)])
        for folder in (TRAIN, TEST)
    )
    ours = facerec.train(train, "eigenfaces", labels=labels, components=5).model
    theirs = facerec.train(TRAIN, "eigenfaces", components=5).model
    assert summary(facerec.classify(ours, test)) == summary(facerec.classify(theirs, pictures(TEST)))
    (ours,) = facerec.evaluate(train, "eigenfaces", labels=labels, test=test, test_labels=truth, components=2)
    assert ours.accuracy == facerec.evaluate(TRAIN, "eigenfaces", test=TEST, components=2)[0].accuracy < 1
    assert facerec.tune(train, "eigenfaces", labels=labels, k=1)[0].accuracy > 0.9


def test_the_callers_image_is_turned_upright_but_not_changed(model):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    Image.open(SCENE).resize((2880, 1920)).transpose(Image.Transpose.ROTATE_90).save(file, "JPEG", exif=exif)
    image = Image.open(file)
    assert [row.nearest for row in facerec.classify(model, image)] == [
        r.nearest for r in facerec.classify(model, SCENE)
    ]
    assert (image.size, len(image.tobytes())) == ((1920, 2880), 1920 * 2880)


def test_a_buffer_may_be_reused_and_workers_get_the_pixels(model, monkeypatch):
    def frames():
        buffer = np.empty((112, 92), np.uint8)
        for path in pictures(TEST):
            buffer[:] = Image.open(path)
            yield buffer

    monkeypatch.setattr(workers, "WORTH_WORKERS", 0)
    assert summary(facerec.classify(model, frames(), jobs=2)) == summary(facerec.classify(model, pictures(TEST)))


def test_what_does_not_decode_gets_an_error_row(model):
    cut = Image.open(io.BytesIO(SCENE.read_bytes()[:9000]))
    rows = list(facerec.classify(model, [b"junk", cut, np.empty((0, 5), np.uint8), FACE]))
    assert [row.status for row in rows] == ["error"] * 3 + ["match"]
    assert all(row.error.startswith(f"picture {row.index} ") for row in rows[:3])


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (np.full((9, 9), 200.0), "floats from 0 to 1"),
        (np.full((9, 9), np.nan), "nan"),
        (np.full((9, 9), -5), "from -5"),
        (np.zeros(9), r"shape \(height, width\)"),
        ([np.zeros((3, 9, 9))], r"\(3, 9, 9\)"),
        (io.StringIO(), "binary mode"),
        ([[0, 1], [1, 0]], "not list"),
        ({"Ann": FACE}, "not dict"),
        (None, "not NoneType"),
    ],
)
def test_what_is_no_picture_is_named(given, cause):
    with pytest.raises(facerec.FacerecError, match=cause):
        list(facerec.detect(given))


@pytest.mark.parametrize(
    ("labels", "cause"), [(None, "give labels"), (["a"], "1 label"), (["a", np.nan], "label 1"), ("ab", "labels")]
)
def test_labels_must_fit(labels, cause):
    with pytest.raises(facerec.FacerecError, match=cause):
        facerec.train([Image.open(FACE)] * 2, labels=labels)

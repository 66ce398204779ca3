import numpy as np
import pytest
from conftest import ASTRONAUT, FACE
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage.feature import hog, local_binary_pattern

from facerec.extraction.framing import usual_frame
from facerec.features import gradients, lbp, sift
from facerec.features.base import Context
from facerec.features.color import color
from facerec.features.describer import Describer
from facerec.features.methods import BUILT_IN
from facerec.filters import blurred

GREY = np.asarray(Image.open(FACE))


def describer(method, size=(92, 112)):
    return Describer(method, Context(usual_frame(size)))


@pytest.mark.filterwarnings("ignore:Applying")
def test_patterns_are_scikit_images():
    grey = np.random.default_rng(0).random((30, 40))
    assert (lbp.patterns(grey[None])[0] == local_binary_pattern(grey, 8, 2)[2:-2, 2:-2]).all()


def test_uniform_patterns_fall_into_scikit_images_bins():
    ours, theirs = (
        lbp._bins()[local_binary_pattern(GREY, 8, 2).astype(int)],
        local_binary_pattern(GREY, 8, 2, "nri_uniform"),
    )
    assert len(set(zip(ours.ravel(), theirs.ravel(), strict=True))) == len(np.unique(ours)) == len(np.unique(theirs))


def test_directions_are_those_of_scikit_images_hog():
    """Very narrow shared bins, pooled, come to its wide unshared ones."""
    grey = blurred(GREY[:32, :32].astype("f"), 1)
    narrow = gradients.direction_planes(grey[None], 14400)[0].sum(axis=(1, 2))
    ours = narrow.reshape(2, 9, 800).sum(axis=(0, 2))
    theirs = hog(grey, 9, (32, 32), (1, 1), block_norm="L1")
    assert ours / ours.sum() == pytest.approx(theirs, abs=3e-3)


def test_sift_descriptors_point_up_a_ramp():
    ramp = np.tile(np.linspace(0, 1, 32, dtype="f")[:, None], (1, 1, 32))
    found = sift.descriptors(ramp)[0, 1, 1]
    assert np.linalg.norm(found[2]) == pytest.approx(1, abs=1e-4)  # direction 2 of 8 is down the picture


def test_colours_are_numpys_histogram():
    pixels = np.asarray(Image.open(ASTRONAUT))
    expected = np.histogramdd(pixels.reshape(-1, 3), 8, [(0, 256)] * 3)[0].ravel() / 512**2
    assert color(pixels[None])[0] ** 2 == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("method", ["hog", "sift"])
def test_a_mirrored_face_has_the_same_features(method):
    first, second = describer(method).describe(np.stack([GREY, GREY[:, ::-1]]))
    assert first == pytest.approx(second, abs=1e-3)


@given(st.sampled_from(BUILT_IN), st.integers(4, 300), st.integers(4, 300), st.sampled_from([1, 256]))
def test_any_size_gives_finite_features(method, width, height, levels):
    faces = np.random.default_rng(0).integers(levels, size=(2, height, width, 3), dtype=np.uint8)
    features = describer(method, (width, height)).describe(faces)
    assert features.shape == (2, describer(method, (width, height)).width())
    assert np.isfinite(features).all()

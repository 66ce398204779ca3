"""Poses and patches, against scikit-image."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage.transform import AffineTransform, SimilarityTransform, warp

from facerec.geometry import Sampler, fit_similarity

seeds = st.integers(0, 2**32 - 1)


@given(seeds)
def test_similarity_is_scikit_images(seed):
    source, target = np.random.default_rng(seed).normal(size=(2, 5, 2))
    centre, axis = fit_similarity(source @ [1, 1j], target @ [1, 1j])
    expected = SimilarityTransform()
    if hasattr(SimilarityTransform, "from_estimate"):
        expected = SimilarityTransform.from_estimate(source, target)
    else:
        expected.estimate(source, target)
    assert centre + axis * (source @ [1, 1j]) == pytest.approx(expected(source) @ [1, 1j])


def test_patches_are_scikit_images_warp():
    pixels = np.random.default_rng(0).integers(256, size=(40, 50), dtype=np.uint8)
    centre, step = 30 + 15j, 1.1 * np.exp(0.4j)
    corner = centre + step * (-14.5 - 9.5j) - (0.5 + 0.5j)
    matrix = [[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag], [0, 0, 1]]
    expected = warp(
        pixels, AffineTransform(np.array(matrix)), output_shape=(20, 30), order=1, mode="edge", preserve_range=True
    )
    assert Sampler(Image.fromarray(pixels)).patches(np.array([[centre, 30 * step]]), (30, 20))[0] == pytest.approx(
        expected, abs=0.02
    )

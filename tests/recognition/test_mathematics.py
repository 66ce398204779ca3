"""The mathematics, against numpy, scipy, scikit-learn and scikit-image."""

import numpy as np
import pytest
import scipy.linalg
from conftest import SCENE
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.spatial.distance import cdist
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from facerec.arrays import unit_rows
from facerec.recognition import clustering as grouping
from facerec.recognition import lda, low_rank, neighbors
from facerec.recognition import pca as subspace
from facerec.recognition.linkage import as_points
from facerec.recognition.thresholds import RATES, tail_quantiles, threshold_at

seeds = st.integers(0, 2**32 - 1)


def apart(vectors):
    """As points with no crowding, each from a picture of its own."""
    return as_points(vectors, np.zeros(len(vectors))), np.arange(len(vectors))


def data_of_rank(count, width, rank, seed=0):
    random = np.random.default_rng(seed)
    left, right = (np.linalg.qr(random.normal(size=(length, rank)))[0] for length in (count, width))
    return ((left * 50 * 0.9 ** np.arange(rank)) @ right.T + 0.5).astype(np.float32)


@pytest.mark.parametrize("shape", [(80, 300), (300, 80), (1100, 1200)], ids=["gram", "covariance", "randomised"])
@pytest.mark.parametrize("rank", [5, 70])
def test_each_route_gives_the_svd(shape, rank):
    rows = data_of_rank(*shape, rank)
    space, projected = subspace.pca(rows, 12)
    _, singular, axes = np.linalg.svd(rows - rows.mean(axis=0, dtype=float), full_matrices=False)
    kept = min(rank, 12)
    assert space.eigenvalues == pytest.approx(singular[:kept] ** 2 / len(rows), rel=1e-3)
    assert np.abs(space.axes @ axes[:kept].T) == pytest.approx(np.eye(kept), abs=2e-3)
    assert space.total_variance == pytest.approx((singular**2).sum() / len(rows), rel=1e-4)
    assert projected == pytest.approx(space.project(rows), abs=2e-2)
    assert (space.axes.max(axis=1) >= -space.axes.min(axis=1)).all()


@pytest.mark.parametrize("shape", [(80, 300), (1100, 1200)])
@pytest.mark.parametrize("share", [0.5, 0.95, 0.9999])
def test_variance_keeps_the_fewest_components(shape, share):
    rows = data_of_rank(*shape, 70)
    values = np.linalg.svd(rows - rows.mean(axis=0, dtype=float), compute_uv=False) ** 2
    assert len(subspace.pca(rows, variance=share)[0].axes) == np.argmax(np.cumsum(values) / values.sum() >= share) + 1


@pytest.mark.parametrize("shape", [(5, 20), (20, 5), (1100, 1200)])
def test_identical_rows_have_no_components(shape):
    space, projected = subspace.pca(np.full(shape, 77, np.uint8), 3)
    assert len(space.axes) == 0
    assert projected == pytest.approx(0, abs=1e-4)


@given(seeds, st.integers(2, 30), st.integers(1, 30), st.integers(1, 30))
def test_coordinates_and_residual_account_for_a_row(seed, count, width, components):
    rows = np.random.default_rng(seed).integers(256, size=(count + 1, width), dtype=np.uint8)
    space, _ = subspace.pca(rows[1:], components)
    projected = space.project(rows[:1])[0]
    assert np.linalg.norm(projected) == pytest.approx(np.linalg.norm(rows[0] / 255 - space.mean), abs=1e-2)
    assert projected[-1] == pytest.approx(np.linalg.norm(space.reconstruct(projected[:-1]) - rows[0] / 255), abs=1e-4)


@pytest.mark.parametrize("shade", [0, 1])
def test_a_large_matrix_gets_its_best_low_rank_form(shade):
    matrix = shade * np.asarray(Image.open(SCENE).resize((1500, 1050)))
    error = np.linalg.norm(low_rank.best_of_rank(matrix, 20) - matrix)
    assert error == pytest.approx(np.linalg.norm(np.linalg.svd(matrix.astype(float), compute_uv=False)[20:]), rel=1e-3)


@pytest.mark.parametrize("width", [10, 150])
def test_lda_gives_the_generalised_eigenvectors(width):
    random = np.random.default_rng(0)
    people = random.permutation(np.repeat(np.arange(4), 60))
    rows = (
        random.normal(size=(240, width)) * np.linspace(0.5, 2, width) + random.normal(size=(4, width))[people]
    ).astype("f")
    means = np.stack([rows[people == each].mean(axis=0) for each in range(4)])
    within = (rows - means[people]).T @ (rows - means[people])
    shrunk = 0.7 * within + 0.3 * np.trace(within) / width * np.eye(width)
    expected = scipy.linalg.eigh(np.cov(means.T), shrunk)[1][:, -3:]
    whitening, discriminants = lda.lda(rows, people, 0.3)
    cosines = unit_rows((whitening @ discriminants).T) @ unit_rows(expected.T[::-1]).T
    assert np.abs(np.diag(cosines)) == pytest.approx(1, abs=1e-4)


@given(seeds, st.sampled_from(neighbors.METRICS), st.integers(1, 60), st.integers(1, 8))
def test_neighbours_are_exact_across_blocks(seed, metric, size, k):
    random = np.random.default_rng(seed)
    gallery, queries = (unit_rows(random.normal(size=(count, 6)).astype("f")) for count in (size, 9))
    gallery *= 1 if metric == "cosine" else random.uniform(0.5, 2, (size, 1))
    table = cdist(queries, gallery, metric.replace("manhattan", "cityblock"))
    groups = random.integers(5, size=size)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbors, "ROWS", 7)
        patch.setattr(neighbors, "QUERIES", 4)
        distances, indices = neighbors.nearest(queries, gallery, metric, k)
        ranked = neighbors.nearest_groups(queries, gallery, groups, metric, k)
    assert distances == pytest.approx(np.sort(table)[:, :k], abs=1e-5)
    assert np.take_along_axis(table, indices, 1) == pytest.approx(distances, abs=1e-5)
    for row, found in zip(table, ranked, strict=True):
        assert row[found] == pytest.approx(sorted(row[groups == each].min() for each in set(groups))[:k], abs=1e-5)


def test_the_majority_wins_and_the_nearer_wins_a_tie():
    assert neighbors.vote([4, 7, 7]) == (1, 2)
    assert neighbors.vote([9, 4, 7, 7, 4]) == (1, 2)


@given(seeds, st.integers(2, 80), st.floats(0.1, 1.2))
def test_average_linkage_is_scikit_learns(seed, count, limit):
    vectors = unit_rows(np.random.default_rng(seed).normal(size=(count, 5)).astype("f"))
    expected = AgglomerativeClustering(None, metric="cosine", linkage="average", distance_threshold=limit).fit_predict(
        vectors
    )
    groups = grouping.agglomerative(*apart(vectors), limit, None)
    assert adjusted_rand_score(expected, np.where(groups, groups, -np.arange(count))) == 1


@given(seeds, st.integers(1, 30), st.integers(1, 30))
def test_a_given_count_of_groups_is_met_even_among_copies(seed, count, people):
    random = np.random.default_rng(seed)
    vectors = unit_rows(random.normal(size=(count, 4)).astype("f"))[random.integers(count, size=max(count, people))]
    assert set(grouping.agglomerative(*apart(vectors), 0.5, people).tolist()) - {0} == set(range(1, people + 1))


@pytest.mark.parametrize("algorithm", grouping.ALGORITHMS)
def test_each_algorithm_finds_clear_groups_and_leaves_a_stray(algorithm):
    random, people = np.random.default_rng(0), np.repeat(np.arange(4), [9, 6, 3, 1])
    vectors = unit_rows((random.normal(size=(4, 128))[people] + random.normal(0, 0.5, (19, 128))).astype("f"))
    assert grouping.ALGORITHMS[algorithm](*apart(vectors), 0.6, None).tolist() == [1] * 9 + [2] * 6 + [3] * 3 + [0]


def test_thresholds_follow_a_known_distribution():
    random = np.random.default_rng(0)
    thresholds = tail_quantiles(random.lognormal(0, 0.1, 20_000), np.array(RATES), trials=20_000)
    fresh = random.lognormal(0, 0.1, 400_000)
    for rate in (0.002, 0.005, 0.01, 0.03, 0.3):
        assert (fresh <= threshold_at(thresholds, rate)).mean() == pytest.approx(rate, rel=0.35)
    assert threshold_at(thresholds, 1e-9) < threshold_at(thresholds, 1e-6) < thresholds[0]

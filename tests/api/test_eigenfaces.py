"""The textbook method through the commands, against scikit-learn."""

from pathlib import Path

import numpy as np
import pytest
from conftest import ASTRONAUT, FACE, TEST, TRAIN, pictures
from PIL import Image
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier


def pixels(paths):
    return np.stack([np.asarray(Image.open(path)).ravel() / 255 for path in paths])


@pytest.fixture(scope="module")
def pca():
    return PCA(30, svd_solver="full").fit(pixels(pictures(TRAIN)))


def test_coordinates_and_residuals(cli, eigen_model, pca):
    rows = cli.rows("project", eigen_model, TEST)
    faces, ours = pixels(row["path"] for row in rows), np.array([row["coordinates"] for row in rows])
    expected = pca.transform(faces)
    assert ours * np.sign((ours * expected).sum(axis=0)) == pytest.approx(expected, abs=2e-3)
    residuals = np.linalg.norm(pca.inverse_transform(expected) - faces, axis=1)
    assert [row["residual"] for row in rows] == pytest.approx(residuals, abs=1e-3)

    cli.ok("project", eigen_model, TEST, "--components", 4, "-o", "out.npz")
    saved = np.load("out.npz")
    assert saved["coordinates"] == pytest.approx(ours[:, :4], abs=1e-4)
    assert saved["paths"].tolist() == [row["path"] for row in rows]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_nearest_people(cli, pca, metric):
    cli.ok("train", TRAIN, "-o", "m.npz", "--method", "eigenfaces", "--components", 30, "--metric", metric)
    knn = KNeighborsClassifier(1, metric=metric, algorithm="auto" if metric == "cosine" else "kd_tree")
    knn.fit(pca.transform(pixels(pictures(TRAIN))), [path.parent.name for path in pictures(TRAIN)])
    rows = cli.rows("classify", "m.npz", TEST)
    assert [row["nearest"] for row in rows] == knn.predict(pca.transform(pixels(row["path"] for row in rows))).tolist()


def test_distance_joins_that_in_face_space_and_that_from_it(cli, eigen_model, pca):
    rebuilt = pca.inverse_transform(pca.transform(pixels(pictures(TRAIN))))
    expected = np.linalg.norm(rebuilt - pixels([FACE]), axis=1).min()
    assert cli.rows("classify", eigen_model, FACE)[0]["distance"] == pytest.approx(expected, abs=1e-3)


def test_the_file_holds_the_documented_arrays(eigen_model, pca):
    stored = np.load(eigen_model, allow_pickle=False)
    assert stored["mean"] == pytest.approx(pca.mean_, abs=1e-6)
    assert stored["eigenvalues"] == pytest.approx(pca.singular_values_**2 / 70, rel=1e-4)
    assert np.abs(stored["eigenfaces"] @ pca.components_.T) == pytest.approx(np.eye(30), abs=1e-3)


def test_variance_picks_scikit_learns_count(cli):
    cli.ok("train", TRAIN, "-o", "m.npz", "--method", "eigenfaces", "--variance", "90%")
    assert cli.rows("inspect", "m.npz")[0]["components"] == PCA(0.9).fit(pixels(pictures(TRAIN))).n_components_


def test_reconstructions_and_their_strip(cli, eigen_model, pca):
    rows = cli.rows("reconstruct", eigen_model, FACE, "--components", "0,5,30", "-o", "out")
    rebuilt = pca.inverse_transform(pca.transform(pixels([FACE])))
    assert rows[2]["rmse"] == pytest.approx(np.sqrt(np.mean((rebuilt - pixels([FACE])) ** 2)), abs=1e-5)
    assert rows[0]["rmse"] > rows[1]["rmse"] > rows[2]["rmse"]
    assert pixels([rows[2]["output"]]) == pytest.approx(rebuilt.clip(0, 1), abs=0.6 / 255)
    assert Image.open(next(Path("out").rglob("*strip.png"))).width > 4 * 92
    cli("reconstruct", eigen_model, FACE, "--components", 31, "-o", "out").refused(31, 30)


def test_inspect_draws_the_mean_and_plots(cli, eigen_model, pca):
    assert "s11" in cli.ok("inspect", eigen_model, "-o", "out").out
    assert pixels(["out/mean.png"])[0] == pytest.approx(pca.mean_, abs=0.6 / 255)
    assert {path.name for path in Path("out").glob("[!.]*")} == {
        "mean.png",
        "eigenfaces.png",
        "variance.png",
        "gallery.png",
    }


@pytest.mark.parametrize("picture", [FACE, ASTRONAUT])
def test_compress_is_the_truncated_svd(cli, picture):
    (row,) = cli.rows("compress", picture, "--rank", 10, "-o", "small.png")
    bands = np.atleast_3d(np.asarray(Image.open(picture))).transpose(2, 0, 1) / 255
    _, height, width = bands.shape
    assert row["rmse"] == pytest.approx(np.sqrt((np.linalg.svd(bands)[1][:, 10:] ** 2).sum() / bands.size), rel=1e-3)
    assert row["storage_ratio"] == pytest.approx(width * height / (10 * (width + height + 1)), rel=1e-5)
    assert Image.open("small.png").mode == Image.open(picture).mode
    cli("compress", picture, "--rank", 999, "-o", "small.png").refused(999)
    cli("compress", "small.png", "--rank", 2, "-o", "small.png").refused("input")

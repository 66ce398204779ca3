import pickle

import numpy as np
import pytest
from conftest import SCENE, TRAIN, pictures
from PIL import Image
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import facerec

STACK = np.stack([Image.open(path) for path in pictures(TRAIN)])
ROWS, Y = STACK.reshape(70, -1) / 255, np.repeat(np.arange(10) * 3, 7)


def test_eigenfaces_is_scikit_learns_pca_and_knn():
    ours = facerec.FaceClassifier("eigenfaces", components=3, shape=(112, 92))
    theirs = make_pipeline(PCA(3, svd_solver="full"), KNeighborsClassifier(1))
    answers = cross_val_predict(ours, ROWS, Y)
    assert answers.tolist() == cross_val_predict(theirs, ROWS, Y).tolist() != Y.tolist()
    assert np.abs(ours.fit_transform(ROWS, Y)) == pytest.approx(np.abs(theirs[0].fit_transform(ROWS)), abs=2e-3)


def test_it_works_in_a_search_and_a_pipeline():
    search = GridSearchCV(facerec.FaceClassifier("eigenfaces"), {"components": np.array([1, 20])}, cv=2).fit(STACK, Y)
    assert search.best_params_ == {"components": 20}
    assert clone(search.best_estimator_).get_params() == search.best_estimator_.get_params()
    assert pickle.loads(pickle.dumps(search.best_estimator_)).score(STACK, Y) == 1
    assert cross_val_score(make_pipeline(facerec.FaceClassifier(), LinearSVC()), STACK, Y, cv=2).min() > 0.9


def test_every_picture_gets_one_answer_in_the_callers_labels():
    labels = np.array(["ann", "Ann", "ann "])[Y[:21] // 3]
    fitted = facerec.FaceClassifier(faces="detect").fit(pictures(TRAIN)[:21], labels)
    answers = fitted.predict([*STACK[:21:7], Image.open(SCENE), np.zeros((50, 50))])
    assert (answers[:3].tolist(), len(answers), len(fitted.model_.names)) == (["ann", "Ann", "ann "], 5, 3)


def test_misuse_is_explained():
    with pytest.raises(NotFittedError):
        facerec.FaceClassifier().predict(STACK)
    with pytest.raises(facerec.FacerecError, match="shape="):
        facerec.FaceClassifier().fit(ROWS, Y)
    with pytest.raises(facerec.FacerecError, match="not pictures of shape"):
        facerec.FaceClassifier(shape=(9, 9)).fit(ROWS, Y)

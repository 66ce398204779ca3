"""Measuring methods on labelled pictures."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Unpack

from facerec.api.keywords import LearnOptions, checked
from facerec.errors import FacerecError, WrongTypeError, check_choice
from facerec.evaluation.dataset import datasets, of_model
from facerec.evaluation.folds import FOLDS, SEED
from facerec.evaluation.run import cross_validate, score_model
from facerec.evaluation.scores import Evaluation
from facerec.features.methods import AUTO, BUILT_IN, METHODS
from facerec.inputs.labelled import find_labelled
from facerec.inputs.memory import Pictures, each_given
from facerec.model.judging import one_person
from facerec.model.model import Model
from facerec.model.storage.archive import is_model
from facerec.model.storage.files import load
from facerec.recognition.settings import Settings


@checked
def evaluate(
    sources: Pictures | Model,
    methods: str | Iterable[str] | None = None,
    *,
    method: str | Iterable[str] | None = None,
    labels: Iterable[object] | None = None,
    test: Pictures | None = None,
    test_labels: Iterable[object] | None = None,
    folds: int | None = None,
    seed: int = SEED,
    robustness: bool = False,
    curves: bool = False,
    **options: Unpack[LearnOptions],
) -> list[Evaluation]:
    """Measure each method on `sources` by stratified cross-validation, or by training on them and testing on `test`.

    `sources` may be a model, or its path, which is then scored on `test` as it is.
    `method` is the option's name for `methods`. Either takes a list, names parted by commas, or `all`.
    """
    if method is not None and methods is not None:
        raise WrongTypeError("evaluate() takes method or methods, not both")
    if seed < 0:
        raise FacerecError(f"--seed must be at least 0, not {seed}")
    tests, strict = [] if test is None else list(each_given(test)), bool(options.get("strict"))
    labelled = partial(find_labelled, judge=one_person, xmp=bool(options.get("xmp")))
    if tests and folds is not None:
        raise FacerecError("--folds cannot go with --test, which takes the place of folds")
    given = [] if isinstance(sources, Model) else list(each_given(sources))
    if len(given) == 1 and isinstance(given[0], str) and is_model(given[0]):
        sources = load(given[0])
    if isinstance(sources, Model):
        learning = {"method": method or methods, "labels": labels, **options}
        for name in ("method", "labels", "components", "variance", "k", "metric", "size"):
            if learning.get(name) is not None and learning[name] != []:
                raise FacerecError(f"{name} cannot apply to a saved model, which is scored as it is")
        if not tests:
            raise FacerecError("a saved model is scored on other pictures; give them with --test")
        if (rate := options.get("false_accept")) is not None:
            settings = replace(sources.settings, false_accept=rate)
            sources = sources.changed(settings=settings, recognizer=sources.recognizer.changed(settings=settings))
        data = of_model(sources, labelled(tests, labels=test_labels, known=sources.names), strict, options)
        return [score_model(sources, data, seed, robustness)]
    chosen, folds = method_names(method or methods or AUTO), FOLDS if folds is None else folds
    Settings.of(AUTO, options)  # refuses bad settings before any picture is read
    parts = [labelled(given, labels=labels)]
    if tests or test_labels is not None:
        parts.append(labelled(tests, labels=test_labels, known=parts[0].people))
    read = datasets(parts, chosen, options.get("size"), strict, options)
    return [cross_validate(data, Settings.of(data.method, options), folds, seed, robustness, curves) for data in read]


def method_names(given: str | Iterable[str]) -> list[str]:
    words = [
        word.strip() for each in ([given] if isinstance(given, str) else given) for word in each.lower().split(",")
    ]
    for word in words:
        check_choice("--method", word, (AUTO, *METHODS, "all"))
    return list(dict.fromkeys(name for word in words for name in (BUILT_IN if word == "all" else [word])))

"""Measuring methods on labelled pictures."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from facerec.api.keywords import SpaceOptions, checked
from facerec.errors import FacerecError, WrongTypeError, check_choice
from facerec.evaluation.dataset import datasets, of_model
from facerec.evaluation.folds import ALL, FOLDS, SEED, Protocol
from facerec.evaluation.grid import grid_of
from facerec.evaluation.run import cross_validate, score_model
from facerec.evaluation.scores import Evaluation
from facerec.features.methods import AUTO, METHODS
from facerec.inputs.labelled import find_labelled
from facerec.inputs.memory import Pictures, each_given
from facerec.model.judging import one_person
from facerec.model.model import Model
from facerec.model.storage.archive import is_model
from facerec.model.storage.files import load
from facerec.notices import listed, log
from facerec.recognition.settings import Settings, methods_for


@checked
def evaluate(
    sources: Pictures | Model,
    methods: str | Iterable[str] | None = None,
    *,
    method: str | Iterable[str] | None = None,
    labels: Iterable[object] | None = None,
    test: Pictures | None = None,
    test_labels: Iterable[object] | None = None,
    components: int | Iterable[int] | None = None,
    k: int | Iterable[int] | None = None,
    false_accept: float | None = None,
    folds: int | str | None = None,
    train_first: int | None = None,
    seed: int = SEED,
    robustness: bool = False,
    curves: bool = False,
    **options: Unpack[SpaceOptions],
) -> list[Evaluation]:
    """Measure each method on `sources` by stratified cross-validation, or by training on them and testing on `test`.

    `sources` may be a model, or its path, which is then scored on `test` as it is.
    `method` is the option's name for `methods`. Either takes a list, names parted by commas, or `all`.
    Several `components` or `k` give an evaluation for each combination. `folds="all"` leaves one out at a time.
    """
    if method is not None and methods is not None:
        raise WrongTypeError("evaluate() takes method or methods, not both")
    tests, strict = [] if test is None else list(each_given(test)), bool(options.get("strict"))
    labelled = partial(find_labelled, judge=one_person, xmp=bool(options.get("xmp")))
    protocol = _protocol(bool(tests), folds, train_first, seed)
    given = [] if isinstance(sources, Model) else list(each_given(sources))
    if len(given) == 1 and isinstance(given[0], str) and is_model(given[0]):
        sources = load(given[0])
    if isinstance(sources, Model):
        learning = {"method": method or methods, "labels": labels, "components": components, "k": k, **options}
        for name in ("method", "labels", "components", "variance", "k", "metric", "size", "skip_components", "views"):
            if learning.get(name) is not None and (name != "method" or learning[name]):
                raise FacerecError(f"{name} cannot apply to a saved model, which is scored as it is")
        if not tests:
            raise FacerecError("a saved model is scored on other pictures; give them with --test")
        if false_accept is not None:
            settings = replace(sources.settings, false_accept=false_accept)
            sources = sources.changed(settings=settings, recognizer=sources.recognizer.changed(settings=settings))
        data = of_model(sources, labelled(tests, labels=test_labels, known=sources.names), strict, options)
        return [score_model(sources, data, protocol, robustness)]
    chosen, counts, ks = method_names(method or methods or AUTO, options), several(components), several(k)

    def grid(name: str) -> list[Settings]:
        settings = Settings.of(name, {**options, "false_accept": false_accept})
        return grid_of(settings, counts or [None], ks or [settings.k])

    for name in chosen:
        grid(name)  # refuses bad settings before any picture is read
    if len(counts) > 1 and not any(grid(name)[0].traits.components for name in chosen):
        log.warning("--components makes no difference to %s; try --method eigenfaces.", listed(chosen))
    parts = [labelled(given, labels=labels)]
    if tests or test_labels is not None:
        parts.append(labelled(tests, labels=test_labels, known=parts[0].people))
    read = datasets(parts, chosen, options.get("size"), strict, options)
    return [each for data in read for each in cross_validate(data, grid(data.method), protocol, robustness, curves)]


def _protocol(tested: bool, folds: int | str | None, train_first: int | None, seed: int) -> Protocol:
    given = {"--folds": folds, "--train-first": train_first, "--test": tested or None}
    if len(ways := [option for option, value in given.items() if value is not None]) > 1:
        raise FacerecError(f"{ways[0]} cannot go with {ways[1]}, which takes its place")
    if folds is not None and folds != ALL and (isinstance(folds, str) or folds < 2):
        raise FacerecError(f"--folds must be at least 2, or {ALL}, and not {folds}")
    if train_first is not None and train_first < 1:
        raise FacerecError(f"--train-first must be at least 1, not {train_first}")
    return Protocol(folds or FOLDS, train_first, checked_seed(seed))


def checked_seed(seed: int) -> int:
    if seed < 0:
        raise FacerecError(f"--seed must be at least 0, not {seed}")
    return int(seed)


def several(counts: int | Iterable[int] | None) -> list[int]:
    return list(dict.fromkeys(counts)) if isinstance(counts, Iterable) else [] if counts is None else [counts]


def method_names(given: str | Iterable[str], options: Mapping[str, Any]) -> list[str]:
    """`all` is every built-in method that the options can apply to."""
    words = [
        word.strip() for each in ([given] if isinstance(given, str) else given) for word in each.lower().split(",")
    ]
    for word in words:
        check_choice("--method", word, (AUTO, *METHODS, "all"))
    return list(dict.fromkeys(name for word in words for name in (methods_for(options) if word == "all" else [word])))

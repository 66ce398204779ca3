"""Measuring methods on labelled pictures."""

from collections.abc import Iterable
from typing import Unpack

from facerec.api.keywords import LearnOptions, checked
from facerec.errors import FacerecError, WrongTypeError, check_choice
from facerec.evaluation.dataset import datasets
from facerec.evaluation.folds import FOLDS, SEED
from facerec.evaluation.run import cross_validate
from facerec.evaluation.scores import Evaluation
from facerec.features.methods import AUTO, BUILT_IN, METHODS
from facerec.inputs.labelled import find_labelled
from facerec.inputs.memory import Pictures, each_given
from facerec.recognition.settings import Settings


@checked
def evaluate(
    sources: Pictures,
    methods: str | Iterable[str] | None = None,
    *,
    method: str | Iterable[str] | None = None,
    labels: Iterable[object] | None = None,
    test: Pictures | None = None,
    test_labels: Iterable[object] | None = None,
    folds: int = FOLDS,
    seed: int = SEED,
    robustness: bool = False,
    curves: bool = False,
    **options: Unpack[LearnOptions],
) -> list[Evaluation]:
    """Measure each method on `sources` by stratified cross-validation, or by training on them and testing on `test`.

    `method` is the option's name for `methods`. Either takes a list, names parted by commas, or `all`.
    """
    if method is not None and methods is not None:
        raise WrongTypeError("evaluate() takes method or methods, not both")
    if seed < 0:
        raise FacerecError(f"--seed must be at least 0, not {seed}")
    chosen = method_names(method or methods or AUTO)
    Settings.of(AUTO, options)  # refuses bad settings before any picture is read
    parts = [find_labelled(sources, labels)]
    if (tests := [] if test is None else list(each_given(test))) or test_labels is not None:
        parts.append(find_labelled(tests, test_labels, parts[0].people))
    read = datasets(parts, chosen, options.get("size"), bool(options.get("strict")), options)
    return [cross_validate(data, Settings.of(data.method, options), folds, seed, robustness, curves) for data in read]


def method_names(given: str | Iterable[str]) -> list[str]:
    words = [
        word.strip() for each in ([given] if isinstance(given, str) else given) for word in each.lower().split(",")
    ]
    for word in words:
        check_choice("--method", word, (AUTO, *METHODS, "all"))
    return list(dict.fromkeys(name for word in words for name in (BUILT_IN if word == "all" else [word])))

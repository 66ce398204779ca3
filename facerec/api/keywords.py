"""The keyword arguments that functions share, and the check of every call against the function's own annotations."""

import collections.abc
import inspect
import os
from collections.abc import Callable
from functools import cache, wraps
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, TypeAliasType, Unpack, get_args, get_origin, get_type_hints

import numpy as np

from facerec.arrays import Size
from facerec.errors import WrongTypeError
from facerec.extraction.options import ReadOptions
from facerec.inputs.memory import InMemory

# annotation: (what passes for it, what messages call it)
_KINDS: dict[object, tuple[Any, str]] = {
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    bool: (bool | np.bool_ | Integral, "True or False"),
    str: (str, "a string"),
    NoneType: (NoneType, "None"),
    os.PathLike: (os.PathLike, "a path"),
    collections.abc.Callable: (collections.abc.Callable, "a function"),
}


class SpaceOptions(ReadOptions, total=False):
    variance: float | None
    skip_components: int | None
    views: int | None
    metric: str | None
    size: Size | None
    strict: bool | None
    xmp: bool | None


class TuneOptions(SpaceOptions, total=False):
    components: int | None
    k: int | None


class LearnOptions(TuneOptions, total=False):
    false_accept: float | None


class DecideOptions(ReadOptions, total=False):
    false_accept: float | None
    threshold: float | None


def checked[**Arguments, T](function: Callable[Arguments, T]) -> Callable[Arguments, T]:
    """Refuses an unknown keyword, and a value of the wrong type, before any work is done."""
    positional = function.__code__.co_varnames[: function.__code__.co_argcount]
    rest = next((p.name for p in inspect.signature(function).parameters.values() if p.kind is p.VAR_POSITIONAL), "")

    @wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> T:
        annotations = _annotations(function)
        names = [*positional, *[rest] * len(arguments)]
        for name, value in [*zip(names, arguments, strict=False), *keywords.items()]:
            if name and name not in annotations:
                raise WrongTypeError(f"{function.__name__}() takes no {name!r}. It takes {', '.join(annotations)}.")
            if name and not _fits(value, annotations[name]):
                wanted = _described(annotations[name])
                raise WrongTypeError(f"{function.__name__}(): {name} must be {wanted}, not {type(value).__name__}")
        return function(*arguments, **keywords)

    return call


@cache
def _annotations(function: Callable[..., object]) -> dict[str, Any]:
    annotations: dict[str, Any] = {}
    for name, annotation in get_type_hints(function).items():
        if get_origin(annotation) is Unpack:
            annotations |= get_type_hints(get_args(annotation)[0])
        elif name != "return":
            annotations[name] = annotation
    return annotations


def _choices(annotation: Any) -> tuple[Any, ...]:
    if isinstance(annotation, TypeAliasType):
        return _choices(annotation.__value__)
    if isinstance(annotation, UnionType):
        return tuple(choice for each in get_args(annotation) for choice in _choices(each))
    return (annotation,)


def _fits(value: Any, annotation: Any) -> bool:
    if set(_choices(annotation)) >= set(_choices(InMemory)):
        return True  # pictures come in many kinds, and `inputs` checks each as it is read
    return any(_is(value, choice) for choice in _choices(annotation))


def _is(value: Any, annotation: Any) -> bool:
    kind, inside = get_origin(annotation) or annotation, get_args(annotation)
    if kind is tuple:
        return (
            isinstance(value, tuple | list)
            and len(value) == len(inside)
            and all(map(_fits, value, inside, strict=True))
        )
    if kind is collections.abc.Iterable and isinstance(value, collections.abc.Collection):
        items = value if not isinstance(value, np.ndarray) or value.ndim == 1 else None
        return items is not None and not isinstance(value, str | bytes) and all(_fits(x, inside[0]) for x in items)
    return isinstance(value, _KINDS.get(kind, (kind,))[0])


def _described(annotation: Any) -> str:
    def words(choice: Any) -> str:
        kind = get_origin(choice) or choice
        others = {tuple: "a pair of numbers", collections.abc.Iterable: "a list"}
        return _KINDS[kind][1] if kind in _KINDS else others.get(kind, f"a {kind.__name__}")

    return " or ".join(words(choice) for choice in _choices(annotation) if choice is not NoneType)

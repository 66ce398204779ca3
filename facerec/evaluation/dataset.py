"""Labelled pictures, read once for every method and fold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from facerec.arrays import Array, Size
from facerec.extraction.optics import choose_optics
from facerec.extraction.reading import Reader, ReadOptions, in_grey, workers_for
from facerec.features.methods import METHODS
from facerec.inputs.labelled import Labelled, find_labelled
from facerec.model.enrolment import Enrolment
from facerec.networks.published import NetworkFile


@dataclass(frozen=True, eq=False)
class Dataset:
    method: str
    network: NetworkFile | None
    paths: list[str]
    names: list[str]
    people: Array
    pixels: Array  # in colour if some method needs it
    features: Array
    training: int  # the rows past these came from the test source
    skipped: int
    skipped_tests: int  # those of them that came from the test source

    @cached_property
    def faces(self) -> Array:
        return in_grey(self.pixels)

    def describe(self, pixels: Array) -> Array:
        recipe = METHODS[self.method]
        return recipe.describe_many(pixels if recipe.colour else in_grey(pixels), self.network)


def datasets(
    sources: list[str], tests: list[str], methods: list[str], size: Size | None, strict: bool, options: ReadOptions
) -> Iterator[Dataset]:
    """A dataset for each method. Those that frame faces alike share one reading of the pictures."""
    parts = [find_labelled(sources)]
    parts += [find_labelled(tests, parts[0].people)] if tests else []
    read: dict[bool, Dataset] = {}
    for method in methods:
        deep = bool(METHODS[method].network)
        if deep in read:
            other = replace(read[deep], method=method)
            yield replace(other, features=other.describe(other.pixels))
        else:
            colour = any(METHODS[each].colour for each in methods if bool(METHODS[each].network) == deep)
            _, reader = choose_optics(parts[0].paths, method, size, options)
            read[deep] = _read(parts, reader._replace(colour=colour), method, strict, options)
            yield read[deep]


def _read(parts: list[Labelled], reader: Reader, method: str, strict: bool, options: ReadOptions) -> Dataset:
    enrolled, reports = [], []
    for part in parts:
        enrolment = Enrolment(part, strict=strict)
        enrolment.read(reader, workers_for(options))
        enrolment.settle_crowded(None)  # choosing a face by its likeness to the others would flatter the result
        enrolled.append(enrolment.finish())
        reports.append(enrolment.report)
    everyone = enrolled[0].joined(enrolled[1]) if len(parts) > 1 else enrolled[0]
    names, people = everyone.numbered()
    features = everyone.features if METHODS[method].features else in_grey(everyone.faces).reshape(len(people), -1)
    paths, skipped = [path for report in reports for path in report.used], [len(each.skipped) for each in reports]
    counts = len(enrolled[0].labels), sum(skipped), sum(skipped[1:])
    return Dataset(method, reader.network, paths, names, people, everyone.faces, features, *counts)


def rows_of(people: Array) -> list[Array]:
    """Each person's rows."""
    order = np.argsort(people, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(people[order])) + 1)

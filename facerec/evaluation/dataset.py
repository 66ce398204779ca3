"""Labelled pictures, read once for every method and fold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from facerec.arrays import Array, Size
from facerec.extraction.extractor import FaceExtractor
from facerec.extraction.options import ReadOptions, workers_for
from facerec.extraction.plan import choose_plan
from facerec.features.describer import Describer, in_grey
from facerec.features.methods import AUTO, METHODS
from facerec.inputs.labelled import Labelled
from facerec.model.enrolment import Enrolment


@dataclass(frozen=True, eq=False)
class Dataset:
    describer: Describer
    paths: list[str]
    names: list[str]
    people: Array
    pixels: Array  # in colour if some method needs it
    features: Array
    training: int  # the rows past these came from the test source
    skipped: int
    skipped_tests: int  # those of them that came from the test source

    @property
    def method(self) -> str:
        return self.describer.method

    @cached_property
    def faces(self) -> Array:
        return in_grey(self.pixels)

    @cached_property
    def blank(self) -> Array:
        return self.describer.blank(self.faces)


def datasets(
    parts: list[Labelled], methods: list[str], size: Size | None, strict: bool, options: ReadOptions
) -> Iterator[Dataset]:
    """A dataset for each method, of the training pictures and then any test pictures.

    Methods that find and frame faces alike share one reading of the pictures.
    """

    def reading(method: str) -> object:
        return method if method == AUTO else (METHODS[method].frame, METHODS[method].detector, METHODS[method].network)

    read: dict[object, Dataset] = {}
    for method in methods:
        if other := read.get(reading(method)):
            describer = other.describer._replace(method=method)
            yield replace(other, describer=describer, features=describer.describe_many(other.pixels))
        else:
            colour = any(each != AUTO and METHODS[each].colour for each in methods if reading(each) == reading(method))
            _, extractor = choose_plan(parts[0].pictures, method, size, options)
            read[reading(method)] = _read(parts, replace(extractor, colour=colour), strict, options)
            yield read[reading(method)]


def _read(parts: list[Labelled], extractor: FaceExtractor, strict: bool, options: ReadOptions) -> Dataset:
    galleries, reports, describer = [], [], extractor.describer
    assert describer
    for part in parts:
        enrolment = Enrolment(part, strict=strict)
        enrolment.read(extractor, workers_for(options))
        # Picking a face by its likeness to the others would flatter the result, so only size counts here.
        galleries.append(enrolment.finish())
        reports.append(enrolment.report)
    everyone = galleries[0].joined(galleries[1]) if len(parts) > 1 else galleries[0]
    features = everyone.features if describer.traits.features else describer.describe(everyone.faces)
    paths, skipped = [path for report in reports for path in report.used], [len(each.skipped) for each in reports]
    counts = len(galleries[0]), sum(skipped), sum(skipped[1:])
    return Dataset(describer, paths, everyone.names, everyone.people, everyone.faces, features, *counts)

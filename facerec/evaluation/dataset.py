"""Labelled pictures, read once for every method and fold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from facerec.arrays import Array, Size
from facerec.audience import Audience
from facerec.extraction.extractor import FaceExtractor
from facerec.extraction.options import ReadOptions, for_boxes, workers_for
from facerec.extraction.plan import choose_plan
from facerec.features.describer import Describer, in_grey
from facerec.features.likeness import thumbnails
from facerec.features.methods import AUTO, METHODS
from facerec.inputs.labelled import Labelled
from facerec.model.enrolment import Enrolment
from facerec.model.gallery import Gallery
from facerec.model.model import Model
from facerec.recognition.copies import originals_of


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
    audience: Audience

    @property
    def method(self) -> str:
        return self.describer.method

    @cached_property
    def faces(self) -> Array:
        return in_grey(self.pixels)

    @cached_property
    def originals(self) -> Array:
        """For each row, the first of its person's rows that it is a copy of, or else itself."""
        return originals_of(thumbnails(self.faces), self.people)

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
        traits = METHODS.get(method)
        return (traits.frame, traits.detector, traits.network and traits.network.name) if traits else method

    read: dict[object, Dataset] = {}
    for method in methods:
        if other := read.get(reading(method)):
            describer = other.describer._replace(method=method)
            yield replace(other, describer=describer, features=describer.describe_many(other.pixels))
        else:
            colour = any(each != AUTO and METHODS[each].colour for each in methods if reading(each) == reading(method))
            _, extractor = choose_plan(parts[0].pictures, method, size, for_boxes(options, *parts), parts[0].labels)
            read[reading(method)] = _read(parts, extractor._replace(colour=colour), strict, options)
            yield read[reading(method)]


def of_model(model: Model, tests: Labelled, strict: bool, options: ReadOptions) -> Dataset:
    """A model's own faces, and then the test pictures as it sees them."""
    colour, gallery = model.settings.traits.colour, model.gallery
    extractor = model.plan.extractor(for_boxes(options, tests))._replace(colour=colour)
    faces = np.broadcast_to(gallery.faces[..., None], (*gallery.faces.shape, 3)) if colour else gallery.faces
    return _read([tests], extractor, strict, options, gallery.changed(faces=faces))


def _read(
    parts: list[Labelled], extractor: FaceExtractor, strict: bool, options: ReadOptions, enrolled: Gallery | None = None
) -> Dataset:
    galleries, skipped, describer = (
        ([enrolled], [0], extractor.describer) if enrolled else ([], [], extractor.describer)
    )
    paths = (
        [source or f"face {face}" for source, face in zip(enrolled.sources.tolist(), enrolled.ids, strict=True)]
        if enrolled
        else []
    )
    assert describer
    for part in parts:
        enrolment = Enrolment(part, strict=strict)
        enrolment.read(extractor, workers_for(options))
        # Picking a face by its likeness to the others would flatter the result, so only size counts here.
        galleries.append(enrolment.finish())
        paths += enrolment.report.used
        skipped.append(len(enrolment.report.skipped))
    everyone = galleries[0].joined(galleries[1]) if len(galleries) > 1 else galleries[0]
    features = everyone.features if describer.traits.features else describer.describe(everyone.faces)
    counts = len(galleries[0]), sum(skipped), sum(skipped[1:])
    return Dataset(
        describer, paths, everyone.names, everyone.people, everyone.faces, features, *counts, everyone.audience
    )

"""Making a model, and changing who is in it."""

from dataclasses import replace
from typing import NamedTuple, Unpack

import numpy as np

from facerec.arrays import Size
from facerec.errors import FacerecError
from facerec.extraction.optics import choose_optics
from facerec.extraction.reading import ReadOptions, workers_for
from facerec.features.methods import DEFAULT_METHOD
from facerec.files import Paths, as_strings
from facerec.inputs import names
from facerec.inputs.labelled import find_labelled
from facerec.model.enrolment import Enrolment, Report
from facerec.model.learning import Enrolled, check_components, extended, fit
from facerec.model.model import Model
from facerec.notices import listed
from facerec.recognition.settings import Settings


class Trained(NamedTuple):
    model: Model
    report: Report


def train(
    sources: Paths,
    method: str = DEFAULT_METHOD,
    *,
    components: int | None = None,
    variance: float | None = None,
    k: int = 1,
    metric: str | None = None,
    false_accept: float = 0.01,
    size: Size | None = None,
    strict: bool = False,
    **options: Unpack[ReadOptions],
) -> Trained:
    """Learn the people in `sources`: folders with a folder for each person, flat folders, or label lists."""
    settings = Settings(method, components, variance, k, metric or "", false_accept)
    labelled = find_labelled(list(as_strings(sources)))
    check_components(settings, len(labelled.paths))
    optics, reader = choose_optics(labelled.paths, method, size, options)
    enrolment = Enrolment(labelled, strict=strict)
    enrolment.read(reader, workers_for(options))
    enrolment.settle_crowded(lambda enrolled: fit(enrolled, settings, optics))
    enrolled = enrolment.finish()
    check_components(settings, len(enrolled.labels), min(enrolled.faces[0].size, enrolled.features.shape[1]))
    return Trained(fit(enrolled, settings, optics), enrolment.report)


def add(
    model: Model, sources: Paths, *, name: str | None = None, strict: bool = False, **options: Unpack[ReadOptions]
) -> Trained:
    """The model with the people in `sources` too; the same model if it has all of their pictures already.

    With `name`, all the pictures are of that person, whatever their files and folders are called.
    """

    def with_more(newcomers: Enrolled) -> Model:
        return extended(model, newcomers) if newcomers.labels else model

    enrolment = Enrolment(find_labelled(list(as_strings(sources)), model.names, name), model, strict)
    enrolment.read(model.optics.reader(model.settings.method, options, subject_only=True), workers_for(options))
    enrolment.settle_crowded(with_more)
    return Trained(with_more(enrolment.finish()), enrolment.report)


def remove(model: Model, *people: str) -> Model:
    """The model learned afresh without these people, so that nothing of their faces is left in it."""
    kept = ~np.isin(model.arrays["labels"], [_number(model, name) for name in people])
    if not kept.any():
        raise FacerecError("that would leave no one in the model; delete the file instead")
    return fit(Enrolled.of(model, kept), model.settings, model.optics)


def rename(model: Model, old: str, new: str, *, merge: bool = False) -> Model:
    """The model with `old` called `new`. With `merge`, `new` may be in it already, and the two become one."""
    number, new = _number(model, old), names.tidy(new)
    if not new:
        raise FacerecError("the new name is empty")
    same = [index == number or names.key(name) == names.key(new) for index, name in enumerate(model.names)]
    if sum(same) > 1 and not merge:
        raise FacerecError(f"{new} is in the model already. If the two are one person, add --merge.")
    renamed = replace(model, arrays={**model.arrays, "names": np.where(same, new, model.names)})
    return fit(Enrolled.of(renamed), model.settings, model.optics) if sum(same) > 1 else renamed


def _number(model: Model, name: str) -> int:
    keys = [names.key(each) for each in model.names]
    if names.key(name) not in keys:
        from difflib import get_close_matches

        close = get_close_matches(name, model.names)
        hint = f"Did you mean {' or '.join(close)}?" if close else f"It knows {listed(model.names)}."
        raise FacerecError(f"no one in the model is called {name}. {hint}")
    return keys.index(names.key(name))

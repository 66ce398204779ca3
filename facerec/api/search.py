"""Finding the pictures that show some people, or the person in an example."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Unpack

from facerec.api.classify import classified, faces_for
from facerec.api.keywords import DecideOptions, checked
from facerec.api.rows import Classification
from facerec.api.storage import ModelOrPath, opened
from facerec.errors import FacerecError
from facerec.extraction.options import ReadOptions
from facerec.extraction.plan import aligning_plan
from facerec.extraction.records import PictureRecord, faces_in, features_of, pixels_of
from facerec.extraction.subject import subject
from facerec.features.methods import FOR_FACES
from facerec.inputs.listing import Numbering
from facerec.inputs.memory import OnePicture, Pictures, each_given
from facerec.model.gallery import Gallery
from facerec.model.learning import learn
from facerec.model.model import Model
from facerec.model.picking import by_box
from facerec.parallel.blas import one_thread
from facerec.recognition.recognizer import Bar
from facerec.recognition.settings import Settings

EXAMPLE = "example"  # what rows call the person in `like`


class SearchOptions(DecideOptions, total=False):
    any: bool
    only: bool
    every: float | None


@checked
def search(
    pictures: Pictures,
    model: ModelOrPath | None = None,
    person: str | Iterable[str] = (),
    *,
    without: str | Iterable[str] = (),
    like: OnePicture | None = None,
    at: tuple[float, float] | None = None,
    **options: Unpack[SearchOptions],
) -> Iterator[Classification]:
    """`classify`'s rows for the faces of each `person`, in the pictures that show them all, or `any` of them.

    Such a picture shows no one in `without`, and under `only`, no other face. `like` takes the place of the model and
    the person, with the face `at` a point if it has several. A picture that cannot be read gives its error row.
    """
    wanted, unwanted = ([given] if isinstance(given, str) else list(given) for given in (person, without))
    if like is not None:
        if model is not None or wanted or unwanted:
            raise FacerecError("--like cannot go with --model, --person or --without")
        model, wanted = _model_of(like, at, options), [EXAMPLE]
    elif at is not None:
        raise FacerecError("--at goes with --like")
    if model is None or not wanted:
        raise FacerecError("say whom to look for: --model and --person, or --like")
    known, bar = opened(model), Bar(options.get("false_accept"), options.get("threshold"))
    sought, barred = ({known.gallery.number_of(name) for name in each} for each in (wanted, unwanted))
    if sought & barred:
        raise FacerecError(f"{known.names[min(sought & barred)]} is both a --person and in --without")

    def fits(shown: set[int]) -> bool:
        """-1 is an unknown face."""
        enough = sought & shown if options.get("any") else sought <= shown
        return bool(enough) and not barred & shown and not (options.get("only") and shown - sought)

    def found(batch: list[PictureRecord]) -> Iterator[Classification]:
        # Thresholds and rows cost most, so they are only for the pictures in which someone sought comes near.
        near = _with_anyone_near(known, batch, sought, bar)
        rows = classified(known, [each for each in batch if each.error or id(each) in near], bar)
        for _, grouped in groupby(rows, key=lambda row: (row.index, row.time)):
            own = list(grouped)
            people = [numbers.get(row.label or "", -1) for row in own]
            if own[0].error or fits(set(people)):
                yield from (row for row, shown in zip(own, people, strict=True) if row.error or shown in sought)

    numbers = {name: number for number, name in enumerate(known.names)}
    return (row for batch in faces_for(known, pictures, options.get("every"), options) for row in found(batch))


def _with_anyone_near(model: Model, batch: list[PictureRecord], people: set[int], bar: Bar) -> set[int]:
    if not (faces := faces_in(batch)):
        return set()
    with one_thread():
        near = iter(model.recognizer.could_be(features_of(faces), list(people), bar).tolist())
    return {id(picture) for picture in batch if sum(next(near) for _ in picture.faces)}


def _model_of(like: OnePicture, at: tuple[float, float] | None, options: ReadOptions) -> Model:
    plan, picture = aligning_plan(), Numbering().picture(*each_given([like]))
    (record,) = plan.extractor(options).batch([picture])
    if record.error or not record.faces:
        raise FacerecError(record.why_faceless)
    index = by_box(record, (*at, 0, 0)) if at else subject([face.geometry for face in record.faces], record.size)
    if index is None:
        where = ", ".join(
            f"{face.geometry.centre.real:.0f},{face.geometry.centre.imag:.0f}" for face in record.faces[:12]
        )
        raise FacerecError(f"say which face of {record.name} to look for, with --at. Its faces are at {where}")
    face = [record.faces[index]]
    return learn(Gallery.of([EXAMPLE], [""], pixels_of(face), features_of(face)), Settings(FOR_FACES), plan)

"""Whether two faces are one person."""

import os
from typing import NamedTuple, Unpack, overload

from facerec.api.keywords import DecideOptions, checked
from facerec.api.storage import ModelOrPath, opened
from facerec.errors import FacerecError, WrongTypeError
from facerec.extraction.options import workers_for
from facerec.extraction.plan import aligning_plan
from facerec.extraction.records import FaceRecord, PictureRecord, blanks_of, features_of
from facerec.extraction.subject import subject
from facerec.features.methods import FOR_FACES
from facerec.inputs.listing import Numbering
from facerec.inputs.memory import OnePicture, each_given
from facerec.model.model import Model
from facerec.recognition.recognizer import Bar, compare
from facerec.recognition.settings import Settings


class Verdict(NamedTuple):
    """True if `same` is."""

    same: bool
    distance: float
    threshold: float

    def __bool__(self) -> bool:
        return self.same


@overload
def verify(first: OnePicture, second: OnePicture, /, **options: Unpack[DecideOptions]) -> Verdict: ...
@overload
def verify(
    model: ModelOrPath | None = None,
    first: OnePicture = ...,
    second: OnePicture = ...,
    **options: Unpack[DecideOptions],
) -> Verdict: ...
@checked
def verify(
    model: ModelOrPath | OnePicture | None = None,
    first: OnePicture | None = None,
    second: OnePicture | None = None,
    **options: Unpack[DecideOptions],
) -> Verdict:
    """Whether two pictures show one person, who need not be in the model. The rate is for one pair of strangers.

    Without a model, it uses the `learned` method.
    """
    if second is None and not isinstance(model, Model):
        model, first, second = None, model, first
    if first is None or second is None:
        raise WrongTypeError("verify() needs two pictures")
    bar = Bar(options.get("false_accept"), options.get("threshold"))
    pair = list(map(Numbering().picture, each_given([first, second])))
    if model is None:
        settings, plan = Settings(FOR_FACES), aligning_plan()
    elif isinstance(model, Model | str | os.PathLike):
        settings, plan = (model := opened(model)).settings, model.plan
    else:
        raise WrongTypeError(f"verify(): model must be a Model or a path, not {type(model).__name__}")
    batches = plan.extractor(options).extract(pair, workers_for(options))
    faces = [_only_face(picture) for batch in batches for picture in batch]
    features, blank = features_of(faces), blanks_of(faces)
    same, distances, thresholds = compare(features[:1], features[1:], blank[:1] | blank[1:], settings, bar)
    return Verdict(bool(same[0]), float(distances[0]), float(thresholds[0]))


def _only_face(picture: PictureRecord) -> FaceRecord:
    index = subject([face.geometry for face in picture.faces], picture.size)
    if index is None:
        crowded = f"{picture.name} shows {len(picture.faces)} faces; crop it to one"
        raise FacerecError(crowded if picture.faces else picture.why_faceless)
    return picture.faces[index]

"""Whether two faces are one person."""

from typing import NamedTuple, Unpack

from facerec.api.keywords import DecideOptions, checked
from facerec.api.storage import ModelOrPath, opened
from facerec.errors import FacerecError
from facerec.extraction.options import workers_for
from facerec.extraction.records import FaceRecord, PictureRecord, features_of, pixels_of
from facerec.extraction.subject import subject
from facerec.inputs.listing import Numbering
from facerec.inputs.memory import OnePicture, each_given
from facerec.recognition.recognizer import Bar


class Verdict(NamedTuple):
    """True if `same` is."""

    same: bool
    distance: float
    threshold: float

    def __bool__(self) -> bool:
        return self.same


@checked
def verify(model: ModelOrPath, first: OnePicture, second: OnePicture, **options: Unpack[DecideOptions]) -> Verdict:
    """Whether two pictures show one person, who need not be in the model. The rate is for one pair of strangers."""
    model, bar = opened(model), Bar(options.get("false_accept"), options.get("threshold"))
    pair = list(map(Numbering().picture, each_given([first, second])))
    batches = model.plan.extractor(options).extract(pair, workers_for(options))
    faces = [_only_face(picture) for batch in batches for picture in batch]
    features, blank = features_of(faces), model.plan.describer.blank(pixels_of(faces))
    same, distances, thresholds = model.recognizer.compare(features[:1], features[1:], blank[:1] | blank[1:], bar)
    return Verdict(bool(same[0]), float(distances[0]), float(thresholds[0]))


def _only_face(picture: PictureRecord) -> FaceRecord:
    index = subject([face.geometry for face in picture.faces], picture.size)
    if index is None:
        shown = f"{len(picture.faces)} faces; crop it to one" if picture.faces else "no face that could be found"
        raise FacerecError(picture.error or f"{picture.name} shows {shown}")
    return picture.faces[index]

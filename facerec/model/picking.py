"""Which face of a photo its label means. Recognition outranks size."""

from typing import NamedTuple

import numpy as np

from facerec.arrays import Array, blocks, spread_over
from facerec.extraction.records import PictureRecord, faces_in, features_of
from facerec.extraction.subject import is_central, subject
from facerec.inputs.label_list import Box
from facerec.model.model import Model
from facerec.notices import listed
from facerec.recognition.recognizer import Bar, compare
from facerec.recognition.settings import Settings

# The false-accept rates for finding a person in a group photo, and for ruling out a face or outranking its subject.
MATCH_RATE, OVERRULING_RATE = 0.05, 0.01
CERTAIN_RATE = 0.001  # for ruling out a photo's subject in favour of a face that nothing speaks for
SHARED_RATE = 0.02  # the chance that a face of one photo is taken for any of another's
COMPARED = 8  # other photos of the person


class Crowded(NamedTuple):
    """A labelled photo with several faces."""

    picture: PictureRecord
    label: str
    others: dict[int, str]  # the faces that are known to be someone else
    lookalikes: dict[int, str]  # those that may be: they neither win by their size nor make way
    certain: set[int]  # the faces whose match is beyond doubt

    @property
    def candidates(self) -> list[int]:
        return [index for index in range(len(self.picture.faces)) if index not in self.others]


def by_box(picture: PictureRecord, box: Box) -> int | None:
    """The face nearest to the middle of the box, if either holds the other's middle. A point is a box of no size."""
    x, y, width, height = box
    offsets = [face.geometry.centre - complex(x + width / 2, y + height / 2) for face in picture.faces]
    if not offsets:
        return None
    index = min(range(len(offsets)), key=lambda each: abs(offsets[each]))
    offset, face = offsets[index], picture.faces[index].geometry
    inside = abs(offset.real) <= max(width, face.width) / 2 and abs(offset.imag) <= max(height, face.height * 1.3) / 2
    return index if inside else None


def by_recognition(photos: list[Crowded], model: Model) -> list[int | None]:
    """The face that the model takes for each photo's person. Those that it knows as others are noted in the photo."""
    picks: list[int | None] = []
    for some in (photos[block] for block in blocks(len(photos), 256)):
        faces = faces_in(photo.picture for photo in some)
        blank, ends = np.zeros(len(faces), bool), np.cumsum([len(photo.picture.faces) for photo in some])[:-1]
        sure = model.recognizer.predict(features_of(faces), blank, Bar(OVERRULING_RATE))
        likely, certain = (
            model.recognizer.decide(sure.vectors, blank, Bar(rate)) for rate in (MATCH_RATE, CERTAIN_RATE)
        )
        names = np.array([model.names[person] for person in sure.people], object)
        columns = names, sure.named, likely.named, certain.named
        picks += map(_recognised, some, *(np.split(column, ends) for column in columns), strict=True)
    return picks


def _recognised(photo: Crowded, names: Array, sure: Array, likely: Array, certain: Array) -> int | None:
    faces, size = photo.picture.faces, photo.picture.size
    # It takes more to doubt the face in a photo's very middle than one that is only large.
    doubted = likely & [not is_central(face.geometry, size) for face in faces]
    for noted, known in ((photo.others, sure), (photo.lookalikes, doubted)):
        noted.clear()
        noted.update({index: name for index, name in enumerate(names) if known[index] and name != photo.label})
    photo.certain.clear()
    photo.certain.update(np.flatnonzero(certain).tolist())
    plain = subject([face.geometry for face in faces], size)
    if plain is not None and plain not in photo.others:
        likely = sure
    matches = [index for index, name in enumerate(names) if likely[index] and name == photo.label]
    # Of two matches, the farther is a relative, unless both are sure.
    surely = [index for index in matches if sure[index]]
    best = surely if surely else matches
    return plain if plain in best else best[0] if len(best) == 1 else None


def by_sharing(photos: list[Crowded], settings: Settings) -> list[int | None]:
    """For each of one person's photos, the face that is in more of the other photos than any other face is."""
    picks: list[int | None] = []
    order = np.array(sorted(range(len(photos)), key=lambda number: photos[number].picture.name))
    for number, photo in enumerate(photos):
        support = np.zeros(len(photo.candidates), int)
        for other in spread_over(order[order != number], COMPARED):
            support += _shared(photo, photos[other], settings)
        clear = len(support) and support.max() > 0 and np.count_nonzero(support == support.max()) == 1
        picks.append(photo.candidates[support.argmax()] if clear else None)
    return picks


def _shared(photo: Crowded, other: Crowded, settings: Settings) -> Array:
    if not photo.candidates or not other.candidates:
        return np.zeros(len(photo.candidates), bool)
    ours, theirs = (features_of(each.picture.faces[index] for index in each.candidates) for each in (photo, other))
    first, second = np.repeat(ours, len(theirs), axis=0), np.tile(theirs, (len(ours), 1))
    same = compare(first, second, np.zeros(len(first), bool), settings, Bar(SHARED_RATE / len(theirs))).same
    return np.asarray(same.reshape(len(ours), -1).any(axis=1))


def by_size(photo: Crowded) -> int | None:
    if _contested(photo):
        return None
    index = _plain_candidate(photo)
    # The label says that its person is there, so a last face left is theirs.
    return None if index in photo.lookalikes and len(photo.candidates) > 1 else index


def _contested(photo: Crowded) -> str | None:
    """Whom the photo's subject is taken for, if that may be a lookalike. The face left would then be a bystander."""
    index = subject([face.geometry for face in photo.picture.faces], photo.picture.size)
    return None if index is None or index in photo.certain else photo.others.get(index)


def _plain_candidate(photo: Crowded) -> int | None:
    index = subject([photo.picture.faces[each].geometry for each in photo.candidates], photo.picture.size)
    return None if index is None else photo.candidates[index]


def why_not(photo: Crowded) -> str:
    picture = photo.picture
    if not photo.candidates:
        known = listed(sorted(set(photo.others.values())))
        return f"{picture.name} shows {known}, and no face that could be {photo.label}"
    index = _plain_candidate(photo)
    if alike := _contested(photo) or (index is not None and photo.lookalikes[index]):
        return f"the face in {picture.name} that could be {photo.label} is much like {alike}; crop it"
    return f"{picture.name} shows {len(picture.faces)} faces, and none is clearly {photo.label}; crop it"

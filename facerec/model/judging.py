"""Settling by the faces what the names of files and folders leave open."""

import numpy as np

from facerec.arrays import spread_over
from facerec.extraction.plan import aligning_plan
from facerec.extraction.records import FaceRecord, features_of
from facerec.extraction.subject import subject
from facerec.features.methods import FOR_FACES
from facerec.inputs.listing import Numbering
from facerec.parallel.blas import one_thread
from facerec.recognition.recognizer import Bar, compare
from facerec.recognition.settings import Settings

PAIRS, ENOUGH = 7, 3
ALIKE, UNLIKE = 0.01, 0.1  # false-accept rates: a pair is alike if it passes the first, and unlike if it fails both


def one_person(pairs: list[tuple[str, str]]) -> bool | None:
    """Whether most of these pairs of files are each one person. None if their faces do not say."""
    extractor, numbering, faces = aligning_plan().extractor({}), Numbering(), dict[str, FaceRecord | None]()

    def face_in(path: str) -> FaceRecord | None:
        if path not in faces:
            (record,) = extractor.batch([numbering.picture(path)])
            index = subject([face.geometry for face in record.faces], record.size)
            faces[path] = None if index is None else record.faces[index]
        return faces[path]

    votes: list[int] = []
    with one_thread():
        for number in spread_over(np.arange(len(pairs)), PAIRS):
            first, second = map(face_in, pairs[number])
            if first and second:
                both = features_of([first]), features_of([second]), np.zeros(1, bool), Settings(FOR_FACES)
                votes.append(sum(int(compare(*both, Bar(rate)).same[0]) for rate in (ALIKE, UNLIKE)) - 1)
            if abs(sum(votes)) >= ENOUGH:
                break
    return sum(votes) > 0 if sum(votes) else None

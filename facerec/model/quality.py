"""Faces that say too little of who they are. Enrolled, they would draw strangers who are as hard to make out."""

import numpy as np

from facerec.arrays import Array
from facerec.detection.placing import masked
from facerec.features.base import Frame
from facerec.features.describer import in_grey
from facerec.features.likeness import BLURRED, sharpness
from facerec.geometry import UNIT_LANDMARKS, Face, face_pose, fit_similarity, sideways
from facerec.parallel.stacks import by_blocks

SMALLEST = 26  # pixels
PROFILE = 0.145  # how far the nose is to one side, in faces


def flaws(places: list[Face | None], faces: Array, frame: Frame) -> list[str]:
    """What is wrong with each face, or nothing. One with no place is not judged."""
    found = [_by_place(place) if place else "" for place in places]
    judged = np.array([row for row, place in enumerate(places) if place and not found[row]], int)
    pose = fit_similarity(UNIT_LANDMARKS, np.array(frame.landmarks))

    def look(block: slice) -> None:
        rows = judged[block]
        grey = in_grey(faces[rows]).astype(np.float32)
        for row in rows[sharpness(grey) < 0.85 * BLURRED]:
            found[row] = "blurred"
        for row in rows[masked(grey, pose)]:
            found[row] = "masked"

    if abs(pose[1]) >= 48:
        by_blocks(look, len(judged), 32)
    return found


def _by_place(face: Face) -> str:
    if face.side < SMALLEST:
        return "tiny"
    centre, axis = face_pose(landmarks := np.asarray(face.landmarks))
    return "in profile" if abs(sideways((landmarks - centre) / axis)) > PROFILE else ""

"""Which of several faces a photo is of, by their places and sizes alone."""

from facerec.arrays import Size
from facerec.geometry import Face


def subject(faces: list[Face], size: Size) -> int | None:
    """A close-up in its very middle, or else much the largest. None if no face stands out."""
    if len(faces) < 2:
        return 0 if faces else None
    offsets = [abs(face.centre - complex(*size) / 2) / face.side for face in faces]
    largest, second = sorted(range(len(faces)), key=lambda index: -faces[index].side)[:2]
    central = min(range(len(faces)), key=offsets.__getitem__)
    if is_central(faces[central], size):
        if faces[central].side >= max(0.3 * max(size), 0.6 * faces[largest].side):
            return central
        if central != largest:
            return None
    return largest if faces[largest].side >= 1.6 * faces[second].side else None


def is_central(face: Face, size: Size) -> bool:
    return abs(face.centre - complex(*size) / 2) < 0.3 * face.side

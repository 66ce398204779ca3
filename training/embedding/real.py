"""The real faces: found, aligned, and labelled by the teacher."""

import os
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image

from facerec.arrays import Array, unit_rows
from facerec.detection.learned import LearnedDetector
from facerec.detection.yunet import YuNet
from facerec.features import sface
from facerec.features.describer import in_grey
from facerec.geometry import MIRRORED_LANDMARKS, Face, Sampler, to_pixels
from facerec.networks.published import YUNET, locate
from training.embedding import teacher

SMALLEST = 26  # the side of a face, in pixels
SURE = 0.75  # YuNet's score


class Photo(NamedTuple):
    path: str
    source: str  # the name of its set
    person: str  # empty if the set does not say


class Faces(NamedTuple):
    pixels: Array  # grey (n, SIDE, SIDE), in the teacher's frame
    landmarks: Array  # (n, 5), in that frame
    targets: Array  # (n, 128)
    sides: Array  # of the face in its photo
    sources: Array
    people: Array  # a name, or else one made of the photo's path

    def rows(self, chosen: Array) -> Faces:
        return Faces(*(column[chosen] for column in self))


def labelled(photos: list[Photo]) -> Faces:
    yunet, found = YuNet(locate(YUNET), threshold=SURE), []
    for photo in photos:
        image = Image.open(photo.path).convert("RGB")
        for number, face in enumerate(_faces(image, yunet, subject_only=bool(photo.person))):
            assert face.landmarks is not None
            centre, axis = sface.FRAME.pose(face.landmarks)
            pixels = to_pixels(Sampler(image).patches(np.array([[centre, axis]]), (teacher.SIDE, teacher.SIDE))[0])
            landmarks = ((face.landmarks - centre) / axis + 0.5 + 0.5j) * teacher.SIDE
            person = photo.person or f"{photo.source}/{os.path.basename(photo.path)}/{number}"
            found.append((pixels, landmarks, face.side, photo.source, person))
    colour, landmarks, sides, sources, people = map(np.array, zip(*found, strict=True))
    grey = in_grey(colour)
    # Two views err differently, and their mean says more about the person than either.
    targets = teacher.embeddings(torch.tensor(colour)) + teacher.embeddings(torch.tensor(grey).flip(2))
    return Faces(grey, landmarks, unit_rows(targets.cpu().numpy()), sides, sources, people)


def _faces(image: Image.Image, yunet: YuNet, subject_only: bool) -> Iterator[Face]:
    """YuNet says what is a face. The landmarks are the built-in detector's, as they will be in use, if it has any."""
    faces = [face for face in yunet.find(image) if face.side >= SMALLEST]
    if subject_only:
        faces = sorted(faces, key=lambda face: abs(face.centre - complex(*image.size) / 2))[:1]
    for face in faces:
        # A view at one scale suits both detectors, whatever the photo's size.
        pose = np.array([[face.centre, 2 * face.side]])
        view = Image.fromarray(to_pixels(Sampler(image).patches(pose, (128, 128))[0]))
        points = _landmarks(LearnedDetector().find(view))
        if points is None:
            plain, mirrored = (
                _landmarks(yunet.find(each)) for each in (view, view.transpose(Image.Transpose.FLIP_LEFT_RIGHT))
            )
            if plain is None or mirrored is None:
                continue
            points = (plain - mirrored.conj()[MIRRORED_LANDMARKS]) / 2
        yield face._replace(landmarks=face.centre + 2 * face.side * points)


def _landmarks(faces: list[Face]) -> Array | None:
    """Those of the face in the middle of a view, which is a square of side 1 about 0."""
    for face in faces:
        if abs(face.centre - (64 + 64j)) < 22 and face.side > 36 and face.landmarks is not None:
            return np.asarray(face.landmarks / 128 - (0.5 + 0.5j))
    return None

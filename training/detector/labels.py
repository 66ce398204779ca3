"""Model-labelling: where YuNet sees faces, how sure it is, and their landmarks, steadied over several views."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from facerec.arrays import Array
from facerec.detection.yunet import YuNet
from facerec.geometry import MIRRORED_LANDMARKS, Face, Sampler, to_pixels
from facerec.inputs.decoding import OpenPicture
from facerec.networks.published import YUNET, locate

LARGEST_PICTURE = 1024
ENLARGED = 256  # YuNet finds more in a small picture once it is brought to this size
VIEWS = (128, 2.0), (96, 1.8)  # their sides, in pixels and in faces
WORTH_VIEWS = 0.5  # YuNet's score


class Labels(NamedTuple):
    """A row for everything that might be a face."""

    pictures: Array  # the number of its picture
    landmarks: Array  # (n, 5)
    scores: Array  # the mean over the views
    unsteadiness: Array  # how far the views' landmarks are from their mean, in faces
    centres: Array  # of YuNet's boxes
    sides: Array

    def rows(self, chosen: Array | slice) -> Labels:
        return Labels(*(column[chosen] for column in self))


def read(path: str, colour: bool) -> Image.Image:
    with OpenPicture(path, path, colour) as picture:
        return picture.scaled(min(LARGEST_PICTURE / max(picture.size), 1))


def labelled(paths: dict[int, str]) -> Labels:
    yunet, rows = YuNet(locate(YUNET), threshold=0.3), []
    for number, path in paths.items():
        image = read(path, colour=True)
        zoom = min(max(ENLARGED / max(image.size), 1), 2)
        size = round(image.width * zoom), round(image.height * zoom)
        sampler = Sampler(image, black=True)  # YuNet is surer of a tight crop on black than with its edge repeated
        for found in yunet.find(image.resize(size, Image.Resampling.BICUBIC)):
            face = found.moved(0, 1 / zoom)
            steadied = _steadied(sampler, face, yunet) if face.score > WORTH_VIEWS else (face.landmarks, face.score, 1)
            rows.append((number, *steadied, face.centre, face.side))
    example = 0, np.zeros(5, complex), 0.0, 0.0, 0j, 0.0  # gives the columns their kinds, even if there are no rows
    return Labels(*map(np.array, zip(example, *rows, strict=True))).rows(slice(1, None))


def _steadied(sampler: Sampler, face: Face, yunet: YuNet) -> tuple[Array, float, float]:
    axis = face.side * np.exp(1j * np.radians(face.angle))
    scores, views = [face.score], []
    for side, context in VIEWS:
        view = Image.fromarray(to_pixels(sampler.patches(np.array([[face.centre, axis * context]]), (side, side))[0]))
        for mirror in (False, True):
            found = yunet.at_own_size(ImageOps.mirror(view) if mirror else view)
            same = next((each for each in found if abs(each.centre / side - (0.5 + 0.5j)) < 0.15), None)
            scores.append(same.score if same else 0.2)
            if same and same.landmarks is not None:
                points = (same.landmarks / side - (0.5 + 0.5j)) * context
                views.append(-points.conj()[MIRRORED_LANDMARKS] if mirror else points)
    if len(views) < 2:
        return np.asarray(face.landmarks), float(np.mean(scores)), 1
    mean = np.mean(views, axis=0)
    return face.centre + axis * mean, float(np.mean(scores)), float(np.abs(views - mean).mean())

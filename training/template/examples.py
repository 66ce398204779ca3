"""Training examples: faces that YuNet labels, and pictures whose other parts are known to hold no face."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

from facerec.arrays import Array
from facerec.detection.yunet import YuNet
from facerec.geometry import MIRRORED_LANDMARKS, UNIT_LANDMARKS, Face, Sampler, fit_similarity, to_pixels
from facerec.inputs.decoding import OpenPicture

STORED, STORED_CONTEXT = 96, 2.1  # an example's side in pixels, and in faces
LARGEST_PICTURE = 1024
SURE = 0.7  # YuNet's score for a face to learn from


@dataclass(frozen=True)
class Scene:
    image: Image.Image
    faces: list[Face]  # everything that might be a face


def stored(image: Image.Image, poses: Array) -> Array:
    return to_pixels(Sampler(image).patches(poses * [1, STORED_CONTEXT], (STORED, STORED)))


def read(path: str) -> Image.Image:
    with OpenPicture(path, path, colour=True) as picture:
        return picture.scaled(min(LARGEST_PICTURE / max(picture.size), 1))


def labelled_faces(paths: list[str], yunet: YuNet) -> tuple[Array, Array, list[Scene]]:
    """Stored examples, their landmarks on the unit face, and the pictures that they came from."""
    examples, landmarks, scenes = [], [], []
    for path in paths:
        image = read(path)
        faces, grey = yunet.find(image), image.convert("L")
        if any(face.score > SURE for face in faces):  # otherwise its face was missed, and must not count as background
            scenes.append(Scene(grey, faces))
        for face in faces:
            points = _steady_landmarks(image, face, yunet) if face.score > SURE and face.side > 36 else None
            if points is not None:
                centre, axis = fit_similarity(UNIT_LANDMARKS, points)
                examples.append(stored(grey, np.array([[centre, axis]]))[0])
                landmarks.append((points - centre) / axis)
    return np.array(examples), np.array(landmarks), scenes


def _steady_landmarks(image: Image.Image, face: Face, yunet: YuNet) -> Array | None:
    """The mean of YuNet's landmarks on mirrored and rescaled views; None if they disagree or show a profile."""
    assert face.landmarks is not None
    centre, axis = fit_similarity(UNIT_LANDMARKS, face.landmarks)
    border = 4  # YuNet is surer of a tight crop on black than with its edge repeated
    sampler, views = Sampler(ImageOps.expand(image, border)), []
    for side, context in ((128, 2.0), (160, 1.9)):
        pose = np.array([[centre + border * (1 + 1j), axis * context]])
        view = Image.fromarray(to_pixels(sampler.patches(pose, (side, side))[0]))
        for mirror in (False, True):
            found = yunet.find(ImageOps.mirror(view) if mirror else view)
            nearest = min(found, key=lambda each: abs(each.centre / side - (0.5 + 0.5j)), default=None)
            if nearest is None or nearest.landmarks is None:
                return None
            points = (nearest.landmarks / side - (0.5 + 0.5j)) * context
            views.append(-points.conj()[MIRRORED_LANDMARKS] if mirror else points)
    mean = np.mean(views, axis=0)
    if np.abs(np.array(views) - mean).mean() > 0.04 or abs(mean[1] - mean[0]) < 0.25:
        return None
    return np.asarray(centre + axis * mean)


def varied(scenes: list[Scene], copies: int, random: np.random.Generator) -> Iterator[Scene]:
    """The scenes turned, mirrored, rescaled and inverted at random, as a source of things that are not faces."""
    for scene in scenes * copies:
        scale = random.uniform(0.6, 1.6 if scene.faces else 1.25)
        size = max(round(scene.image.width * scale), 1), max(round(scene.image.height * scale), 1)
        image = scene.image.resize(size, Image.Resampling.BICUBIC)
        if scene.faces and random.random() < 0.6:
            yield Scene(image, [face.moved(0, scale) for face in scene.faces])
            continue
        # A face that is at least 70 degrees from upright counts as none, so that a search of all angles tells up.
        angle = float(random.uniform(70, 290) if scene.faces else random.choice([0, 90, 180, random.uniform(0, 360)]))
        image = image.rotate(angle, Image.Resampling.BICUBIC, fillcolor=int(random.integers(256)))
        if random.random() < 0.5:
            image = ImageOps.mirror(image)
        if not scene.faces and random.random() < 0.25:
            image = ImageOps.invert(image)
        if random.random() < 0.2:
            image = ImageOps.autocontrast(image, cutoff=float(random.uniform(0, 25)))
        yield Scene(image, [])


def clear_of_faces(poses: Array, faces: list[Face]) -> Array:
    """Which poses are not on a face. A small window on just an eye or a chin is not."""
    clear = np.ones(len(poses), bool)
    sides = np.abs(poses[:, 1])
    for face in faces:
        near = np.abs(poses[:, 0] - face.centre) < 0.5 * np.maximum(sides, face.side)
        clear &= ~(near & (sides > face.side / 2) & (sides < face.side * 2.2))
    return clear

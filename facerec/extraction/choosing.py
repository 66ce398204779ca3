"""Telling crops from photos, and both from pictures of other things."""

import math
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from facerec.arrays import Size
from facerec.detection.finder import FaceFinder
from facerec.errors import PictureError
from facerec.extraction.framing import FILLS, SIDES, Framing, fill, fitted, usual_frame
from facerec.features.base import Frame
from facerec.geometry import Face
from facerec.inputs.pictures import Picture
from facerec.parallel.blas import one_thread

OWN_SIZE_UP_TO, USUAL_AREA = 40_000, 10_000  # pixels
PROBES, FEW_PROBES = 7, 4
EACH_PERSON = 24  # pictures that are searched before a person is taken to have no face


class _Probe(NamedTuple):
    size: Size
    face: Face | None  # the largest

    @property
    def is_crop(self) -> bool:
        return self.face is not None and fill(self.face, self.size) >= FILLS and abs(self.face.angle) < 45


def choose_framing(
    pictures: list[Picture],
    finder: FaceFinder | None,
    size: Size | None,
    aligned: Frame | None,
    labels: list[str] | None,
) -> Framing:
    """How to frame a training set, from a few pictures spread through it. Their order does not matter.

    `aligned` is the frame for faces in photos; without one, photos are taken whole.
    """
    with one_thread():
        probes = _probes(sorted(pictures, key=Picture.sort_key), finder, aligns=aligned is not None)
        if finder and labels and 3 * sum(bool(face) for _, face in probes) < len(probes):
            probes = _among_scenery(pictures, labels, finder) or probes
    found = [(each, face) for each, face in probes if face]
    crops = [(probe.size, probe.face) for probe in probes if probe.face and probe.is_crop]
    has_faces = bool(found) and 3 * len(found) >= len(probes)  # a stray face among objects does not count
    photos = has_faces and 3 * len(crops) < 2 * len(found)
    if aligned and (photos or not probes):
        return Framing("detect", *aligned)
    if photos or not has_faces:
        return Framing("whole", *usual_frame(size or (_own_size([each for each, _ in probes]) if probes else None)))
    sizes = [each for each, _ in crops]
    size = size or _own_size(sizes)
    landmarks = np.mean([fitted(np.asarray(face.landmarks), each, size) for each, face in crops], axis=0)
    return Framing("crops", size, tuple(np.asarray(landmarks).round(2).tolist()), Counter(sizes).most_common(1)[0][0])


def _probes(pictures: list[Picture], finder: FaceFinder | None, aligns: bool) -> list[_Probe]:
    probes: list[_Probe] = []
    step = max(len(pictures) // PROBES, 1)
    for each in (one for start in range(step) for one in _evens_first(pictures[(start + step // 2) % step :: step])):
        probes += filter(None, [_probe(each, finder)])
        # Crops of one size need no further proof.
        alike = all(face and fill(face, size) >= FILLS and size == probes[0].size for size, face in probes)
        # Once over a third of the probes are photos of faces, the rest could not outvote them.
        photos = aligns and 3 * sum(1 for probe in probes if probe.face and not probe.is_crop) > PROBES
        if photos or len(probes) == (FEW_PROBES if alike else PROBES):
            break
    return probes


def _probe(picture: Picture, finder: FaceFinder | None, least: float = 0) -> _Probe | None:
    """`least` is the smallest face to look for, as a share of the picture's shorter side."""
    with suppress(PictureError), picture.open(bool(finder and finder.detector.colour)) as opened:

        def faces(finder: FaceFinder, share: float) -> list[Face]:
            return replace(finder, min_size=max(min(opened.size) * share, finder.detector.smallest)).faces(opened)

        found = []
        if finder:
            # Looking only for a face that fills the picture is several times quicker, and settles most crops.
            found = faces(finder, least) if least else faces(finder, 1 / 1.6) or finder.faces(opened)
        return _Probe(opened.size, max(found, key=lambda face: face.side, default=None))
    return None


def _among_scenery(pictures: list[Picture], labels: list[str], finder: FaceFinder) -> list[_Probe]:
    """A face for each of a few people, if at least half of them have one among their pictures. Else nothing."""
    own = defaultdict[str, list[Picture]](list)
    for picture, label in zip(pictures, labels, strict=True):
        own[label].append(picture)
    people = [own[label] for label in sorted(own)[:: max(len(own) // FEW_PROBES, 1)][:FEW_PROBES]]
    found: list[_Probe] = []
    for theirs in people:
        spread = sorted(theirs, key=Picture.sort_key)[:: -(-len(theirs) // EACH_PERSON)]
        probes = (_probe(picture, finder, least=1 / 16) for picture in _evens_first(spread))
        found += islice((probe for probe in probes if probe and probe.face), 1)
    return found if 2 * len(found) >= len(people) else []


def _evens_first(pictures: list[Picture]) -> list[Picture]:
    """So that even the first few are spread through the set."""
    return pictures[::2] + pictures[1::2]


def _own_size(sizes: list[Size]) -> Size:
    size, times = Counter(sizes).most_common(1)[0]
    if 2 * times > len(sizes) and size[0] * size[1] <= OWN_SIZE_UP_TO and all(side in SIDES for side in size):
        return size
    shape = min(max(float(np.median([width / height for width, height in sizes])), 1 / 16), 16)
    return round(math.sqrt(USUAL_AREA * shape)), round(math.sqrt(USUAL_AREA / shape))

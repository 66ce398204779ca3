"""Reading a training set: one face from each labelled picture, and a reason for each picture that gives none."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from facerec.arrays import Array
from facerec.audience import Audience
from facerec.errors import FacerecError
from facerec.extraction.extractor import FaceExtractor
from facerec.extraction.plan import ExtractionPlan
from facerec.extraction.records import PictureRecord
from facerec.features.base import Frame
from facerec.geometry import UNIT_LANDMARKS, Face
from facerec.inputs.label_list import Box
from facerec.inputs.labelled import Labelled
from facerec.inputs.pictures import Picture
from facerec.model.doubts import Suspect, doubles, suspects
from facerec.model.gallery import Gallery
from facerec.model.model import Model
from facerec.model.picking import Crowded, by_box, by_recognition, by_sharing, by_size, why_not
from facerec.model.quality import flaws
from facerec.notices import count, log
from facerec.parallel.workers import Workers
from facerec.recognition.settings import Settings

LEAST_BOX = 20  # pixels


@dataclass
class Report:
    """What became of a training set's pictures."""

    used: list[str] = field(default_factory=list)  # in the gallery's order
    skipped: list[str] = field(default_factory=list)  # a sentence for each picture that could not be used
    repeats: list[str] = field(default_factory=list)  # pictures that were there already
    chosen: list[str] = field(default_factory=list)  # pictures in which one of several faces was taken
    poor: list[str] = field(default_factory=list)  # pictures passed over for better ones, each with its flaw
    left_out: list[str] = field(default_factory=list)  # people left with no picture
    suspects: list[Suspect] = field(default_factory=list)  # faces that seem to be under the wrong name
    doubles: list[tuple[str, str]] = field(default_factory=list)  # names that look like one person

    def with_doubts_of(self, model: Model) -> Report:
        return replace(self, suspects=suspects(model), doubles=doubles(model))


class Enrolment:
    def __init__(self, labelled: Labelled, existing: Model | None = None, strict: bool = False) -> None:
        self.report, self._labelled, self._strict = Report(), labelled, strict
        self._labels: list[str] = []
        self._sources: list[str] = []
        self._places: list[int] = []
        self._geometries: list[Face | None] = []  # None: it is taken whatever it is like
        self._poor: set[int] = set()
        self._faces: Array = np.empty(0)
        self._features: Array = np.empty(0)
        self._crowded: list[Crowded] = []
        self._unfound: list[tuple[Picture, str, Box, FaceExtractor]] = []
        self._rows: dict[int, int] = {}  # of the faces taken here, by the hash of their pixels
        self._disputed: set[int] = set()  # rows whose picture has turned up under another name too
        self._owners: dict[int, str] = {}  # by the hash of a face's pixels
        self._known = set(existing.names if existing else [])
        if existing:
            for face, label in zip(existing.gallery.faces, existing.gallery.labels, strict=True):
                self._owners[hash(face.tobytes())] = label
        for reason in labelled.unlabelled:
            self._skip(reason)

    def read(self, extractor: FaceExtractor, workers: Workers) -> None:
        pictures = (picture for batch in extractor.extract(self._labelled.pictures, workers) for picture in batch)
        for picture, label in zip(pictures, self._labelled.labels, strict=True):
            box = self._labelled.boxes.get(picture.index)
            if picture.error or not (picture.faces or box):
                self._skip(picture.why_faceless)
            elif box:
                if (index := by_box(picture, box)) is None:
                    self._unfound.append((self._labelled.pictures[picture.index], label, box, extractor))
                else:
                    self._take(picture, index, label, picked=False)
            elif len(picture.faces) > 1:
                self._crowded.append(Crowded(picture, label, {}, {}, set()))
            else:
                self._take(picture, 0, label)

    def _take_boxes(self) -> None:
        """A box in which no face is found, such as a profile's, is better than nothing for someone with no other."""
        present = self._known.union(self._labels)
        for picture, label, (x, y, width, height), extractor in self._unfound:
            side, centre = math.sqrt(width * height) * 0.85, complex(x + width / 2, y + height * 0.55)
            record = (
                extractor.at(picture, Face.from_landmarks(centre + side * UNIT_LANDMARKS, 0))
                if side >= LEAST_BOX
                else None
            )
            if label in present or not record or record.error or record.faces[0].blank:
                self._skip(f"{picture.name} shows no face that could be found at {x:g},{y:g}")
            else:
                log.warning(
                    "No face could be found in the box of %s in %s, so it is used as it is.", label, picture.name
                )
                self._take(record, 0, label)

    def recognise_crowded(self, provisional: Callable[[Gallery], Model | None], settings: Settings) -> None:
        """Picks faces from the photos that have several, by a model of the other pictures or by what they share."""
        for _ in range(2):  # whoever is enrolled in one round can be recognised in the next
            model = provisional(self._so_far()) if self._crowded else None
            if model:
                self._pick(by_recognition(self._crowded, model))
            known, waiting = set(model.names if model else []), defaultdict[str, list[int]](list)
            for number, photo in enumerate(self._crowded):
                waiting[photo.label] += [number] * (photo.label not in known)
            picks: dict[int, int | None] = {}
            for numbers in waiting.values():
                picks |= zip(numbers, by_sharing([self._crowded[number] for number in numbers], settings), strict=True)
            if not self._pick([picks.get(number) for number in range(len(self._crowded))]):
                break

    def _pick(self, picks: list[int | None]) -> bool:
        """Takes these faces from the waiting photos, and says whether there were any."""
        chosen, self._crowded = list(zip(self._crowded, picks, strict=True)), []
        for photo, index in chosen:
            if index is None:
                self._crowded.append(photo)
            else:
                self._take(photo.picture, index, photo.label)
        return len(self._crowded) < len(chosen)

    def _pass_over_poor(self, frame: Frame) -> None:
        photos, rows = Counter([*self._labels, *self._known]), self._kept()
        places = [
            place if photos[label] > 1 else None for place, label in zip(self._geometries, self._labels, strict=True)
        ]
        found = flaws(places, self._faces, frame)
        served = self._known.union(self._labels[row] for row in rows if not found[row])
        for row in (row for row in rows if found[row] and self._labels[row] in served):
            self._poor.add(row)
            self.report.poor.append(f"{self.report.used[row]} ({found[row]})")

    def finish(self, plan: ExtractionPlan | None = None, settings: Settings | None = None) -> Gallery:
        """Given how a model will see them, poor faces are passed over if their people have better."""
        self._pick([by_size(photo) for photo in self._crowded])
        for photo in self._crowded:
            self._skip(why_not(photo))
        self._take_boxes()
        if plan and settings and settings.views == 1 and settings.traits.for_faces:  # views are there for profiles
            self._pass_over_poor(plan.framing.frame)
        report, enrolled = self.report, self._in_order()
        report.used = [report.used[row] for row in self._kept()]
        present = self._known.union(enrolled.names)
        report.left_out = [name for name in self._labelled.people if name not in present]
        for name in report.left_out:
            self._complain(f"{name} has no usable picture", "Left out")
        if not enrolled and not (self._known and (report.repeats or report.poor)):
            raise FacerecError(f"none of the {count(len(self._labelled.pictures), 'picture')} could be used")
        files = (each.content for each in self._labelled.pictures if isinstance(each.content, str))
        return enrolled.changed(audience=Audience.of(files))

    def _so_far(self) -> Gallery:
        rows = sorted(self._kept())
        return self._gallery(rows, self._faces[rows] if self._disputed else self._faces[: len(rows)])

    def _in_order(self) -> Gallery:
        """The faces move within their own array, a line of pixels at a time, since a copy would double the memory."""
        rows = self._kept()
        if rows != list(range(len(rows))):
            for line in self._faces.swapaxes(0, 1):
                line[: len(rows)] = line[rows]
        return self._gallery(rows, self._faces[: len(rows)])

    def _gallery(self, rows: list[int], faces: Array) -> Gallery:
        chosen = slice(len(rows)) if rows == list(range(len(rows))) else rows  # a slice copies nothing
        features = self._features[chosen] if self._features.size else faces.reshape(len(faces), -1 if rows else 0)
        return Gallery.of([self._labels[row] for row in rows], [self._sources[row] for row in rows], faces, features)

    def _kept(self) -> list[int]:
        """The rows in the input's order."""
        return sorted(set(range(len(self._labels))) - self._disputed - self._poor, key=self._places.__getitem__)

    def _take(self, picture: PictureRecord, index: int, label: str, picked: bool = True) -> None:
        face = picture.faces[index].pixels
        if owner := self._owners.get(key := hash(face.tobytes())):
            if owner == label and self._rows.get(key) not in self._disputed:
                self.report.repeats.append(picture.name)
            elif key in self._rows:
                self._disputed.add(self._rows[key])
                first = self.report.used[self._rows[key]]
                self._skip(f"{picture.name} ({label}) and {first} ({owner}) are one picture, so neither is used")
            else:
                self._skip(f"{picture.name} is labelled {label}, but the model has the same picture as {owner}")
            return
        row = len(self._labels)
        self._faces = self._stored(self._faces, row, face)
        if (described := picture.faces[index].described) is not None:
            self._features = self._stored(self._features, row, described)
        self._owners[key], self._rows[key] = label, row
        self._labels.append(label)
        self._places.append(picture.index)
        pointed_at = self._labelled.boxes.get(picture.index, (1,))[-1] == 0
        self._geometries.append(None if pointed_at or picture.faces[index].whole else picture.faces[index].geometry)
        self._sources.append(picture.path or "")
        self.report.used.append(picture.name)
        if picked and len(picture.faces) > 1:
            self.report.chosen.append(picture.name)

    def _stored(self, stack: Array, row: int, values: Array) -> Array:
        """Room for every picture is made at once; stacking a list at the end would need twice the memory."""
        if not row:
            stack = np.empty((len(self._labelled.pictures), *values.shape), values.dtype)
        stack[row] = values
        return stack

    def _skip(self, reason: str) -> None:
        self._complain(reason, "Skipped")
        self.report.skipped.append(reason)

    def _complain(self, reason: str, outcome: str) -> None:
        if self._strict:
            raise FacerecError(f"{reason}. Nothing was written, because of --strict.")
        log.warning("%s: %s", outcome, reason)

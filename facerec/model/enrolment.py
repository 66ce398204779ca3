"""Reading a training set: one face from each labelled picture, and a reason for each picture that gives none."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from facerec.arrays import Array
from facerec.errors import FacerecError
from facerec.extraction.reading import Reader, Seen, features_of
from facerec.inputs.labelled import Labelled
from facerec.model.learning import Enrolled
from facerec.model.model import Model
from facerec.notices import count, log
from facerec.parallel.workers import Workers

MATCH_RATE = 0.05  # the false-accept rate for picking a person out of a group photo


@dataclass
class Report:
    """What became of a training set's pictures."""

    used: list[str] = field(default_factory=list)  # in the gallery's order
    skipped: list[str] = field(default_factory=list)  # a sentence for each picture that could not be used
    repeats: list[str] = field(default_factory=list)  # pictures that were there already
    chosen: list[str] = field(default_factory=list)  # pictures in which one of several faces was taken
    left_out: list[str] = field(default_factory=list)  # people left with no picture


class Enrolment:
    def __init__(self, labelled: Labelled, existing: Model | None = None, strict: bool = False) -> None:
        self.report, self._labelled, self._strict = Report(), labelled, strict
        self._labels: list[str] = []
        self._faces, self._features = np.empty(0), np.empty(0)
        self._crowded: list[tuple[Seen, str]] = []
        self._rows: dict[int, int] = {}  # of the faces taken here, by the hash of their pixels
        self._disputed: set[int] = set()  # rows whose picture has turned up under another name too
        self._owners: dict[int, str] = {}  # by the hash of a face's pixels
        self._known = set(existing.names if existing else [])
        if existing:
            for face, person in zip(existing.arrays["faces"], existing.arrays["labels"].tolist(), strict=True):
                self._owners[hash(face.tobytes())] = existing.names[person]
        for reason in labelled.unlabelled:
            self._skip(reason)

    def read(self, reader: Reader, workers: Workers) -> None:
        batches = reader.read(self._labelled.paths, workers)
        for seen, label in zip((seen for batch in batches for seen in batch), self._labelled.labels, strict=True):
            if seen.error or not seen.faces:
                self._skip(seen.error or f"{seen.path} shows no face that could be found")
            elif len(seen.faces) > 1:
                self._crowded.append((seen, label))
            else:
                self._take(seen, 0, label)

    def settle_crowded(self, provisional: Callable[[Enrolled], Model] | None) -> None:
        """From each photo with no clear subject, take the one face that a model of the other pictures names so."""
        enrolled = self.enrolled
        known = self._known.union(enrolled.labels)
        model = provisional(enrolled) if provisional and any(label in known for _, label in self._crowded) else None
        for seen, label in self._crowded:
            matches = _matching(model, seen, label) if model else []
            if len(matches) == 1:
                self._take(seen, matches[0], label)
            else:
                self._skip(f"{seen.path} shows {len(seen.faces)} faces, and none is clearly {label}; crop it")
        self._crowded = []

    def finish(self) -> Enrolled:
        report, enrolled = self.report, self.enrolled
        report.used = [path for row, path in enumerate(report.used) if row not in self._disputed]
        present = self._known.union(enrolled.labels)
        report.left_out = [name for name in self._labelled.people if name not in present]
        for name in report.left_out:
            self._complain(f"{name} has no usable picture", "Left out")
        if not enrolled.labels and not (self._known and report.repeats):
            raise FacerecError(f"none of the {count(len(self._labelled.paths), 'picture')} could be used")
        return enrolled

    @property
    def enrolled(self) -> Enrolled:
        rows = [row for row in range(len(self._labels)) if row not in self._disputed]
        chosen = rows if self._disputed else slice(len(rows))  # a slice copies nothing
        faces = self._faces[chosen]
        features = self._features[chosen] if self._features.size else faces.reshape(len(faces), -1 if rows else 0)
        return Enrolled([self._labels[row] for row in rows], faces, features)

    def _take(self, seen: Seen, index: int, label: str) -> None:
        face = seen.pixels[index]
        if owner := self._owners.get(key := hash(face.tobytes())):
            if owner == label and self._rows.get(key) not in self._disputed:
                self.report.repeats.append(seen.path)
            elif key in self._rows:
                self._disputed.add(self._rows[key])
                first = self.report.used[self._rows[key]]
                self._skip(f"{seen.path} ({label}) and {first} ({owner}) are one picture, so neither is used")
            else:
                self._skip(f"{seen.path} is labelled {label}, but the model has the same picture as {owner}")
            return
        row = len(self._labels)
        self._faces = self._stored(self._faces, row, face)
        if seen.features:
            self._features = self._stored(self._features, row, seen.features[index])
        self._owners[key], self._rows[key] = label, row
        self._labels.append(label)
        self.report.used.append(seen.path)
        if seen.others or len(seen.faces) > 1:
            self.report.chosen.append(seen.path)

    def _stored(self, stack: Array, row: int, values: Array) -> Array:
        """Room for every picture is made at once; stacking a list at the end would need twice the memory."""
        if not row:
            stack = np.empty((len(self._labelled.paths), *values.shape), values.dtype)
        stack[row] = values
        return stack

    def _skip(self, reason: str) -> None:
        self._complain(reason, "Skipped")
        self.report.skipped.append(reason)

    def _complain(self, reason: str, outcome: str) -> None:
        if self._strict:
            raise FacerecError(f"{reason}. Nothing was written, because of --strict.")
        log.warning("%s: %s", outcome, reason)


def _matching(model: Model, seen: Seen, label: str) -> list[int]:
    votes = model.recognizer.vote(model.recognizer.space.locate(features_of([seen])), 1)
    near = votes.accepted(model.threshold(MATCH_RATE))
    return [index for index, person in enumerate(votes.people) if near[index] and model.names[person] == label]

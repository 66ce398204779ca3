"""The enrolled faces."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from facerec.arrays import Array
from facerec.audience import EVERYONE, Audience
from facerec.errors import FacerecError
from facerec.inputs.names import key
from facerec.lazy import HasLazyFields, Lazy
from facerec.notices import listed


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Gallery(HasLazyFields):
    """Each array has a row for each face."""

    names: list[str]
    people: Array  # indices into `names`
    ids: Array  # a face keeps its id for life, and no other face ever gets it
    next_id: int
    sources: Lazy[Array] = Lazy()  # each picture's path as it was given; empty if it had none
    faces: Lazy[Array] = Lazy()  # grey bytes (n, height, width)
    features: Lazy[Array] = Lazy()
    audience: Audience = EVERYONE  # who could read the files that the faces came from

    @classmethod
    def of(cls, labels: list[str], sources: list[str], faces: Array, features: Array) -> Gallery:
        names, people = _numbered(labels)
        return cls(
            names=names,
            people=people,
            ids=np.arange(1, len(labels) + 1),
            next_id=len(labels) + 1,
            sources=np.array(sources, str),
            faces=faces,
            features=features,
        )

    def __len__(self) -> int:
        return len(self.people)

    @property
    def labels(self) -> list[str]:
        return [self.names[person] for person in self.people.tolist()]

    def number_of(self, name: str) -> int:
        """The person's index in `names`, however the name is spelled."""
        keys = [key(each) for each in self.names]
        if key(name) not in keys:
            from difflib import get_close_matches

            close = get_close_matches(name, self.names)
            hint = f"Did you mean {' or '.join(close)}?" if close else f"It knows {listed(self.names)}."
            raise FacerecError(f"no one in the model is called {name}. {hint}")
        return keys.index(key(name))

    def having(self, ids: Iterable[int]) -> Array:
        """Which rows are these faces."""
        wanted = set(ids)
        if absent := wanted.difference(self.ids.tolist()):
            raise FacerecError(f"the model has no face {listed(map(str, sorted(absent)))}")
        return np.isin(self.ids, list(wanted))

    def joined(self, newcomers: Gallery) -> Gallery:
        """The newcomers get the next ids."""
        names, people = _numbered(self.labels + newcomers.labels)
        return Gallery(
            names=names,
            people=people,
            ids=np.concatenate([self.ids, self.next_id + np.arange(len(newcomers))]),
            next_id=self.next_id + len(newcomers),
            sources=np.concatenate([self.sources, newcomers.sources]),
            faces=np.concatenate([self.faces, newcomers.faces]),
            features=lambda: np.concatenate([self.features, newcomers.features]),
            audience=self.audience & newcomers.audience,
        )

    def rows(self, kept: Array) -> Gallery:
        names, people = _numbered([self.names[person] for person in self.people[kept].tolist()])
        arrays = {"ids": self.ids[kept], "sources": self.sources[kept], "faces": self.faces[kept]}
        return self.changed(names=names, people=people, features=lambda: self.features[kept], **arrays)

    def renamed(self, old: str, new: str) -> Gallery:
        return self.changed(names=[new if name == old else name for name in self.names])

    def relabelled(self, labels: list[str]) -> Gallery:
        names, people = _numbered(labels)
        return self.changed(names=names, people=people)

    def described_by(self, describe: Callable[[Array], Array]) -> Gallery:
        """Without its features in memory. They come from the faces again if they are needed."""
        faces = self.faces
        return self.changed(features=lambda: describe(faces))


def _numbered(labels: list[str]) -> tuple[list[str], Array]:
    """The names as they first appear, and the number of each face's person."""
    numbers: dict[str, int] = {}
    people = np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int32)
    return list(numbers), people

"""The rows that the commands print and the API yields: one for each face, or one for a picture without any."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from facerec.extraction.records import FaceRecord, PictureRecord, faces_in
from facerec.geometry import Face


@dataclass(kw_only=True, eq=False)
class Result:
    """The box is in the upright, full-size picture. It is None where the picture was taken whole."""

    index: int  # of its picture among those given, from 0
    path: str | None  # None for a picture in memory
    time: float | None = None  # seconds into a video
    status: str
    x: int | None = None
    y: int | None = None
    width: int | None = None
    height: int | None = None
    error: str | None = None
    geometry: Face | None = field(default=None, repr=False)  # as it was found: not rounded, nor cut to the picture

    @property
    def box(self) -> tuple[int | None, ...] | None:
        return (self.x, self.y, self.width, self.height) if self.geometry else None


class Candidate(NamedTuple):
    label: str
    distance: float


@dataclass(kw_only=True, eq=False)
class Classification(Result):
    """Who a face is."""

    label: str | None = None  # set only on a match
    nearest: str | None = None
    distance: float | None = None
    threshold: float | None = None
    top: list[Candidate] | None = None
    face: int | None = None  # the id of the enrolled face that was nearest
    view: int | None = None  # from 1, in a model with several


Fields = dict[str, Any]


def results_of[R: Result](
    kind: type[R], batch: list[PictureRecord], describe: Callable[[list[FaceRecord]], Iterable[list[Fields]]]
) -> Iterator[R]:
    """A batch's rows. `describe` gives the fields of each face's rows, and is called only if there are faces."""
    faces = faces_in(batch)
    described = iter(describe(faces) if faces else ())
    for picture in batch:
        where: Fields = {"index": picture.index, "path": picture.path, "time": picture.time}
        if not picture.faces:
            yield kind(**where, status="error" if picture.error else "no_face", error=picture.error)
        for face in picture.faces:
            box = dict(zip(("x", "y", "width", "height"), face.geometry.box(picture.size), strict=True))
            place = {} if face.whole else {"geometry": face.geometry, **box}
            for fields in next(described):
                yield kind(**{**where, "status": "face", **place, **fields})

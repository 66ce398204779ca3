"""The rows that the commands print and the API yields: one for each face, or one for a picture without any."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from facerec.arrays import Array
from facerec.extraction.reading import Seen
from facerec.geometry import Face


@dataclass(kw_only=True, eq=False)
class Result:
    """The box is in the upright, full-size picture. It is None where the picture was taken whole."""

    path: str
    status: str
    x: int | None = None
    y: int | None = None
    width: int | None = None
    height: int | None = None
    error: str | None = None
    face: Face | None = field(default=None, repr=False)  # as it was found: not rounded, nor cut to the picture

    @property
    def box(self) -> tuple[int | None, ...] | None:
        return (self.x, self.y, self.width, self.height) if self.face else None


class Candidate(NamedTuple):
    label: str
    distance: float


@dataclass(kw_only=True, eq=False)
class Classification(Result):
    label: str | None = None  # set only on a match
    nearest: str | None = None
    distance: float | None = None
    threshold: float | None = None
    top: list[Candidate] | None = None


@dataclass(kw_only=True, eq=False)
class Projection(Result):
    residual: float | None = None
    coordinates: Array | None = None


@dataclass(kw_only=True, eq=False)
class Reconstruction(Result):
    """`original` and `rebuilt` are (height, width) grey values from 0 to 1; `rebuilt` is not clipped."""

    components: int | None = None
    rmse: float | None = None
    original: Array | None = None
    rebuilt: Array | None = None


@dataclass(kw_only=True, eq=False)
class Detection(Result):
    score: float | None = None
    angle: float | None = None  # degrees, clockwise
    landmarks: dict[str, tuple[float, float]] | None = None  # left_eye, right_eye, nose, mouth


@dataclass(kw_only=True, eq=False)
class Grouping(Result):
    group: int | None = None  # from 1, largest first; None for a face that is like no other


R = TypeVar("R", bound=Result)


def results(kind: type[R], batch: list[Seen], describe: Callable[[], Iterable[list[dict[str, Any]]]]) -> Iterator[R]:
    """A batch's rows. `describe` gives the fields of each face's rows, and is called only if there are faces."""
    described = iter(describe() if any(seen.faces for seen in batch) else ())
    for seen in batch:
        if not seen.faces:
            yield kind(path=seen.path, status="error" if seen.error else "no_face", error=seen.error)
        for face in seen.faces:
            box = dict(zip(("x", "y", "width", "height"), face.box(seen.size), strict=True)) if face else {}
            for fields in next(described):
                yield kind(**{"path": seen.path, "status": "face", "face": face, **box, **fields})

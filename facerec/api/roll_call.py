"""Who is present in some pictures, and who is absent."""

from collections.abc import Iterable
from dataclasses import dataclass

from facerec.api.keywords import checked
from facerec.api.rows import Classification
from facerec.api.storage import ModelOrPath, opened
from facerec.notices import count, listed, log


@dataclass
class Attendance:
    name: str
    present: bool = False
    pictures: int = 0
    distance: float | None = None  # in the best of them
    path: str | None = None


@checked
def roll_call(model: ModelOrPath, rows: Iterable[Classification]) -> list[Attendance]:
    """A row for each of the model's people, from the rows of `classify`."""
    people = {name: Attendance(name) for name in opened(model).names}
    latest: dict[str, object] = {}
    faceless, strangers = list[str](), 0
    for row in rows:
        faceless += [row.path or f"picture {row.index}"] * (row.status == "no_face" and row.time is None)
        strangers += row.status == "unknown"
        if row.label in people and row.distance is not None:
            person = people[row.label]
            person.present = True
            person.pictures += latest.get(row.label) != (row.index, row.time)
            latest[row.label] = row.index, row.time
            if person.distance is None or row.distance < person.distance:
                person.distance, person.path = row.distance, row.path
    if faceless:
        log.warning("No face could be found in %s: %s", count(len(faceless), "picture"), listed(faceless, 3))
    if strangers:
        log.info("%s got no name.", count(strangers, "face"))
    return list(people.values())

"""The labels of a model that its faces do not bear out, by name and id."""

from typing import NamedTuple

from facerec.model.model import Model


class Suspect(NamedTuple):
    face: int  # its id
    source: str
    name: str
    looks_like: str | None  # None: it is unlike its person's other photos, and like no one else
    set_aside: bool  # whether it is kept from voting


def suspects(model: Model) -> list[Suspect]:
    gallery, aside = model.gallery, set(model.recognizer.calibration.set_aside.tolist())
    return [
        Suspect(
            int(gallery.ids[row]),
            str(gallery.sources[row]),
            model.names[gallery.people[row]],
            None if other is None else model.names[other],
            row in aside,
        )
        for row, other in model.recognizer.doubts.suspects.items()
    ]


def doubles(model: Model) -> list[tuple[str, str]]:
    """Pairs of names that look like one person, the earlier name first."""
    return [(model.names[first], model.names[second]) for first, second in model.recognizer.doubts.doubles]

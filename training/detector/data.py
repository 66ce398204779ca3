"""Which pictures the detectors learn from."""

from pathlib import Path
from typing import NamedTuple

from facerec.inputs.walk import Walker, as_folder
from training.embedding import data as faces

# folder: how often each of its faces is drawn. The news photos are many, and all much alike.
SETS = {
    "lfw": 0.4,
    "training/lfw": 0.4,
    "training/frames": 1.0,
    "training/web": 0.8,
    "training/candid": 2.2,
    "training/street": 1.0,
    "training/masked": 1.3,
    "profiles": 0.8,
    "training/things": 0,
    "scenes": 0,
}
PROFILED = 5  # the people of `profiles` that it learns from; the others are left to test it
TERMS = (
    f"{faces.TERMS}; {PROFILED} people of UMIST (terms not checked); scenes without faces from Wu, Brubaker, Mullin "
    "and Rehg and from SUN, selected by James Hays (no terms stated)"
)


class Source(NamedTuple):
    path: str
    weight: float  # 0: the picture is known to show no one
    masked: bool = False


def shipped(data: Path) -> list[Source]:
    """No one in `test_people.txt` is used."""
    barred = set((data / "test_people.txt").read_text().split())
    barred |= {person.name for person in sorted((data / "profiles").glob("*"))[PROFILED:]}
    return [
        Source(str(path), weight, folder == "training/masked")
        for folder, weight in SETS.items()
        for path in sorted((data / folder).rglob("*.*"))
        if path.parent.name not in barred
    ]


def own(faces: str, backgrounds: str) -> list[Source]:
    weighted = (as_folder(faces), 1), (as_folder(backgrounds), 0)
    return [Source(path, weight) for folder, weight in weighted for path in Walker().walk(folder)]

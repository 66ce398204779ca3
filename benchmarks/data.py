"""The public face sets, and the ways in which the measurements divide them. docs/accuracy.md gives the layout."""

import math
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from PIL import Image

from facerec.api.rows import Result
from facerec.inputs.walk import natural

People = dict[str, list[Path]]
LFW_CROP = 78, 70, 172, 195  # the slice that scikit-learn's loader takes


def people_in(folder: Path, least: int = 1, most: int | None = None) -> People:
    """The first `most` pictures of everyone who has at least `least`."""
    folders = sorted(folder.iterdir(), key=lambda path: natural(path.name))
    found = {each.name: sorted(each.iterdir(), key=lambda path: natural(path.name)) for each in folders}
    return {name: pictures[:most] for name, pictures in found.items() if len(pictures) >= least}


def only(people: People, names: Iterable[str]) -> People:
    return {name: people[name] for name in names}


def divided(people: People, trains: Callable[[int, Path], bool]) -> tuple[People, People]:
    first, second = (
        {
            name: [path for index, path in enumerate(paths) if trains(index, path) == wanted]
            for name, paths in people.items()
        }
        for wanted in (True, False)
    )
    return first, second


def light_angle(path: Path) -> float:
    """Degrees between a Yale B picture's light and the camera's axis."""
    azimuth, elevation = (math.radians(int(part)) for part in re.findall(r"[AE]([+-]\d+)", path.name))
    return math.degrees(math.acos(math.cos(azimuth) * math.cos(elevation)))


def folder_of(people: People, folder: Path, crop: bool = False) -> str:
    """A SOURCE with these pictures: links to them, or their grey LFW crops."""
    for name, paths in people.items():
        (folder / name).mkdir(parents=True)
        for path in paths:
            if crop:
                with Image.open(path) as image:
                    image.crop(LFW_CROP).convert("L").save(folder / name / f"{path.stem}.png", compress_level=1)
            else:
                os.symlink(path.resolve(), folder / name / path.name)
    return str(folder)


def markdown(header: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [header, ["---"] * len(header), *([str(cell) for cell in row] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def central[R: Result](rows: list[R]) -> list[R]:
    """For each picture, the row of the face nearest its middle."""
    best: dict[int, tuple[float, R]] = {}
    for row in rows:
        offset = abs(row.geometry.centre - complex(*Image.open(str(row.path)).size) / 2) if row.geometry else 0
        best[row.index] = min(best.get(row.index, (offset, row)), (offset, row), key=lambda each: each[0])
    return [row for _, row in best.values()]

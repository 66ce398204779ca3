"""The folders that `cluster` writes: each group's faces, where they are from, and sheets to look through."""

import hashlib
import io
import os
from collections import defaultdict

from PIL import Image, ImageOps

from facerec.api.cluster import Grouping
from facerec.audience import EVERYONE, Audience
from facerec.cli.destinations import OutputFolder
from facerec.cli.formats import Row, csv_writer
from facerec.cli.rows import BOX, fields, for_each_picture
from facerec.cli.saving import save_picture
from facerec.figures.crops import cropped
from facerec.figures.sheets import ACROSS, captioned_rows, sheet
from facerec.files import replacing
from facerec.inputs.own_output import UNGROUPED
from facerec.inputs.pictures import Picture
from facerec.inputs.walk import CONTACT_SHEET
from facerec.notices import count

MARGIN, LARGEST_CROP = 1.9, 400  # enough about a face for a detector to find it again
ON_A_SHEET, GROUPS_SHOWN, THUMBNAIL = 100, 400, 96
SOURCES = "sources.csv"


class _Group:
    def __init__(self) -> None:
        self.rows, self.tiles, self.audience = list[Row](), list[tuple[Image.Image, str]](), EVERYONE
        self.originals = list[tuple[Image.Image, str]]()  # the tiles that are no copies


def write_groups(faces: list[Grouping], folder: str, unique: bool) -> None:
    """With `unique`, the folders' names end in a mark of these faces, which no other run's would have."""
    output, groups = OutputFolder(folder), defaultdict[int, _Group](_Group)
    what = repr([(face.path and os.path.abspath(face.path), face.time, face.box, face.group) for face in faces])
    mark, digits = (
        hashlib.sha256(what.encode()).hexdigest()[:6] * unique,
        len(str(max(face.group or 0 for face in faces))),
    )

    def path(number: int, name: str) -> str:
        own = f"group-{number:0{digits}}{'-' * unique}{mark}" if number else os.path.join(UNGROUPED, mark)
        output.expect(target := os.path.join(folder, own, name))
        return target

    def write_crops(picture: Picture, own: list[Grouping]) -> None:
        with picture.open(colour=True) as opened:
            crops, audience = cropped(opened, own, MARGIN, LARGEST_CROP), Audience.of([picture.name])
        for face, crop in zip(own, crops, strict=True):
            group = groups[face.group or 0]
            group.audience &= audience
            group.rows.append({"crop": f"face-{len(group.rows) + 1}.jpg", **fields(face, ("path", *BOX, "time"))})
            save_picture(crop, path(face.group or 0, group.rows[-1]["crop"]), audience, origin="cluster")
            if len(group.rows) <= ON_A_SHEET:
                group.tiles.append((ImageOps.pad(crop, (THUMBNAIL, THUMBNAIL)), str(len(group.rows))))
                if not (face.copy and group.originals):
                    group.originals.append(group.tiles[-1])

    for _ in for_each_picture(faces, write_crops):
        pass
    overview, audience = [], EVERYONE
    for number, group in sorted(groups.items()):
        save_picture(sheet(group.tiles, ACROSS), path(number, CONTACT_SHEET), group.audience)
        _write_sources(group, path(number, SOURCES))
        if 0 < number <= GROUPS_SHOWN:
            name = os.path.basename(os.path.dirname(path(number, SOURCES)))
            overview.append((f"{name}: {count(len(group.rows), 'face')}", group.originals[:ACROSS]))
            audience &= group.audience
    if overview:
        save_picture(captioned_rows(overview), os.path.join(folder, CONTACT_SHEET), audience)


def _write_sources(group: _Group, path: str) -> None:
    text = io.StringIO()
    write = csv_writer(list(group.rows[0]), text)
    for row in group.rows:
        write(row)
    with replacing(path, group.audience) as file:
        file.write(text.getvalue().encode(errors="surrogateescape"))

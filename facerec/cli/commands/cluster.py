import os
from collections import Counter, defaultdict, deque
from typing import Any

import click
from PIL import Image, ImageOps

import facerec
from facerec.api.rows import Grouping
from facerec.audience import Audience
from facerec.cli import options
from facerec.cli.command import Command
from facerec.cli.destinations import OutputFolder
from facerec.cli.rows import BOX, fields, for_each_picture, print_rows
from facerec.cli.saving import save_picture
from facerec.errors import FacerecError
from facerec.features.methods import AUTO, FOR_FACES, METHODS
from facerec.figures.crops import cropped
from facerec.figures.sheets import sheet
from facerec.inputs.pictures import Picture
from facerec.inputs.walk import CONTACT_SHEET
from facerec.notices import count, log
from facerec.recognition.clustering import ALGORITHMS

FIELDS = "path", "status", "group", *BOX
MARGIN, LARGEST_CROP = 1.9, 400  # enough about a face for a detector to find it again
ON_A_SHEET, THUMBNAIL = 100, 96


@click.command(cls=Command)
@options.pictures
@click.option(
    "--method", type=options.choice(AUTO, *METHODS), help=f"[default: deep if installed, otherwise {FOR_FACES}]"
)
@click.option("--people", type=click.IntRange(1), metavar="N", help="How many groups to make.")
@click.option("--algorithm", type=options.choice(*ALGORITHMS), default="agglomerative", show_default=True)
@click.option("--threshold", type=options.distance, metavar="D", help="Join groups up to this distance.")
@click.option("--sort-into", type=options.FOLDER, metavar="DIR", help="Save each group's faces and a contact sheet.")
@options.finding_afresh
@options.output_format
@options.workers
def command(pictures: tuple[str, ...], sort_into: str | None, format_name: str, **given: Any) -> int:
    """Group the faces in unlabelled photos by person.

    Rename the folders that --sort-into writes, and pass DIR to train or add.

    \b
    Example:
      facerec cluster photos/ --sort-into people/
    """
    if sort_into and os.path.isdir(sort_into) and any(not name.startswith(".") for name in os.listdir(sort_into)):
        raise FacerecError(f"{sort_into} is not empty, and new groups would mix with what is there; name a new folder")
    results = facerec.cluster(pictures, **given)
    status = print_rows(results, lambda result: fields(result, FIELDS), FIELDS, format_name)
    faces = [result for result in results if result.status == "face"]
    groups, alone = max((face.group or 0 for face in faces), default=0), sum(not face.group for face in faces)
    log.info("%s in %s; %d like no other.", count(len(faces), "face"), count(groups, "group"), alone)
    if sort_into and faces:
        _write_groups(faces, sort_into, len(str(groups)))
        log.info("Next: rename the folders in %s after their people, and train on it.", sort_into)
    return status


def _write_groups(faces: list[Grouping], folder: str, digits: int) -> None:
    written, thumbnails = Counter[str](), defaultdict[str, list[tuple[Image.Image, str]]](list)
    output, audiences = OutputFolder(folder), dict[str, Audience]()

    def write_crops(picture: Picture, own: list[Grouping]) -> None:
        with picture.open(colour=True) as opened:
            crops = cropped(opened, own, MARGIN, LARGEST_CROP)
        audience = Audience.of([picture.name])
        for face, crop in zip(own, crops, strict=True):
            group = os.path.join(folder, f"group-{face.group:0{digits}}" if face.group else "_ungrouped")
            written[group] += 1
            audiences[group] = audiences.get(group, audience) & audience
            output.expect(target := os.path.join(group, f"face-{written[group]}.jpg"))
            save_picture(crop, target, audience)
            if written[group] <= ON_A_SHEET:
                thumbnails[group].append((ImageOps.pad(crop, (THUMBNAIL, THUMBNAIL)), str(written[group])))

    deque(for_each_picture(faces, write_crops), maxlen=0)
    for group, tiles in thumbnails.items():
        save_picture(sheet(tiles, 10), os.path.join(group, CONTACT_SHEET), audiences[group])

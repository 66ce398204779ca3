import os
from typing import Any

import click

import facerec
from facerec.cli import options
from facerec.cli.command import Command
from facerec.cli.groups import write_groups
from facerec.cli.rows import BOX, fields, print_rows
from facerec.errors import FacerecError
from facerec.features.methods import AUTO, FOR_FACES, METHODS
from facerec.inputs.own_output import EVERYTHING, written_in
from facerec.notices import count, log
from facerec.recognition.clustering import ALGORITHMS

FIELDS = "path", "status", "group", *BOX


@click.command(cls=Command)
@options.pictures
@click.option(
    "--method", type=options.choice(AUTO, *METHODS), help=f"[default: deep if installed, otherwise {FOR_FACES}]"
)
@click.option("--model", type=options.ANY_PATH, metavar="MODEL", help="Group only the faces that it does not know.")
@click.option("--people", type=click.IntRange(1), metavar="N", help="How many groups to make.")
@click.option("--algorithm", type=options.choice(*ALGORITHMS), default="agglomerative", show_default=True)
@click.option("--threshold", type=options.distance, metavar="D", help="Join groups up to this distance.")
@click.option("--sort-into", type=options.FOLDER, metavar="DIR", help="Save each group's faces and a contact sheet.")
@options.every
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
    own = bool(given["model"] and sort_into and EVERYTHING in written_in(sort_into))  # an earlier month's
    if (
        sort_into
        and not own
        and os.path.isdir(sort_into)
        and any(not name.startswith(".") for name in os.listdir(sort_into))
    ):
        raise FacerecError(f"{sort_into} is not empty, and new groups would mix with what is there; name a new folder")
    results = facerec.cluster(pictures, **given)
    status = print_rows(results, lambda result: fields(result, FIELDS), FIELDS, format_name, bool(given["every"]))
    faces = [result for result in results if result.status == "face"]
    groups, alone = max((face.group or 0 for face in faces), default=0), sum(not face.group for face in faces)
    log.info("%s in %s; %d like no other.", count(len(faces), "face"), count(groups, "group"), alone)
    if sort_into and faces:
        write_groups(faces, sort_into, unique=bool(given["model"]))
        log.info(
            "Next: rename the folders in %s after their people, and %s.",
            sort_into,
            "add it to the model" if given["model"] else "train on it",
        )
    return status

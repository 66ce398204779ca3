from collections.abc import Iterable
from typing import Any

import click
import numpy as np

import facerec
from facerec.api.project import SPACES, dimensions
from facerec.api.rows import Projection
from facerec.audience import Audience
from facerec.cli import options
from facerec.cli.command import Command
from facerec.cli.formats import Row
from facerec.cli.messages import say
from facerec.cli.rows import BOX, fields, print_rows
from facerec.cli.saving import check_output
from facerec.files import replacing
from facerec.notices import count, log

FIELDS = "path", "status", "residual"


@click.command(cls=Command)
@options.model
@options.pictures
@click.option("--components", type=click.IntRange(1), metavar="N", help="Use only the first N.")
@click.option(
    "--space",
    type=options.choice(*SPACES),
    default="face",
    show_default=True,
    help="The eigenfaces, or where the model compares faces.",
)
@click.option("-o", "--output", type=options.FILE, metavar="FILE.npz", help="Save arrays instead of printing rows.")
@options.finding_as_the_model_does
@options.output_format
@options.workers
def command(model_path: str, pictures: tuple[str, ...], output: str | None, format_name: str, **given: Any) -> int:
    """Give each face's coordinates in face space, and its distance from that space.

    \b
    Example:
      facerec project model.npz faces/ --components 10
    """
    model = facerec.load(model_path)
    width, results = dimensions(model, given["space"], given["components"]), facerec.project(model, pictures, **given)
    if output:
        options.exclusive(output=output, format=options.given("format_name"))
        check_output(output, [model_path, *pictures], "projection")
        return _save(results, width, output, model.gallery.audience)

    def row(result: Projection) -> Row:
        coordinates = None if result.coordinates is None else np.round(result.coordinates.astype(float), 6).tolist()
        return fields(result, FIELDS) | {"coordinates": coordinates} | fields(result, BOX)

    return print_rows(results, row, [*FIELDS, *(f"coordinates_{n + 1}" for n in range(width)), *BOX], format_name)


def _save(results: Iterable[Projection], width: int, output: str, audience: Audience) -> int:
    faces, status = [], 0
    for result in results:
        if result.error:
            say(f"Error: {result.error}")
            status = 1
        elif result.status == "no_face":
            log.warning("%s shows no face that could be found.", result.path)
        else:
            faces.append(result)
    if status and not faces:
        return status
    with replacing(output, audience & Audience.of(face.path for face in faces if face.path)) as file:
        np.savez(
            file,
            paths=np.array([face.path for face in faces], str),
            coordinates=np.array([face.coordinates for face in faces], np.float32).reshape(len(faces), width),
            residuals=np.array([face.residual for face in faces], np.float32),
            boxes=np.array([face.box or (-1,) * 4 for face in faces], int).reshape(-1, 4),
        )
    log.info("Saved %s to %s.", count(len(faces), "face"), output)
    return status

from typing import Any

import click

import facerec
from facerec.api.rows import Classification
from facerec.cli import options
from facerec.cli.command import Command
from facerec.cli.destinations import Destinations
from facerec.cli.formats import Row
from facerec.cli.rows import BOX, fields, for_each_picture, print_rows, rounded
from facerec.inputs.pictures import Picture

FIELDS = "path", "status", "label", "nearest", "distance", "threshold", *BOX


@click.command(cls=Command)
@options.model
@options.pictures
@click.option("--top", type=click.IntRange(1), metavar="N", help="Also list the N nearest people.")
@options.deciding
@options.annotate
@click.option(
    "--sort-into",
    "sorted_folder",
    type=options.FOLDER,
    metavar="DIR",
    help="Copy each picture into a folder for each person in it.",
)
@click.option("--link", is_flag=True, help="With --sort-into, make symbolic links instead of copies.")
@options.finding_as_the_model_does
@options.output_format
@options.workers
def command(
    model_path: str,
    pictures: tuple[str, ...],
    top: int | None,
    annotate: str | None,
    sorted_folder: str | None,
    link: bool,
    format_name: str,
    **given: Any,
) -> int:
    """Name the faces in pictures, or call them unknown.

    A PICTURE is a file, a folder, or - for a list of paths on standard input.

    \b
    Example:
      facerec classify model.npz holiday/ --annotate named/
    """
    options.exclusive(false_accept=given["false_accept"], threshold=given["threshold"])
    if link and not sorted_folder:
        raise click.UsageError("--link goes with --sort-into.")
    model = facerec.load(model_path)
    destinations = Destinations(pictures, [annotate, sorted_folder], model.gallery.audience)
    sorter = None
    if sorted_folder:
        from facerec.cli.sorting import Sorter

        sorter = Sorter(destinations.folders[sorted_folder], pictures, link, model.gallery.audience)

    def write_files(picture: Picture, faces: list[Classification]) -> None:
        if annotate:
            from facerec.figures.annotate import annotated

            with picture.open(colour=True) as opened:
                destinations.save(annotated(opened, faces), annotate, picture.name, ".jpg")
        if sorter:
            for person in dict.fromkeys(face.label for face in faces):
                sorter.put(picture.name, person)

    def row(result: Classification) -> Row:
        ranked = [{"label": label, "distance": rounded(distance)} for label, distance in result.top or ()]
        return fields(result, FIELDS) | ({"top": ranked or None} if top else {}) | {"face": result.face}

    ranks = range(1, min(top, len(model.names)) + 1) if top else ()
    columns = [*FIELDS, *(f"top_{rank}_{field}" for rank in ranks for field in ("label", "distance")), "face"]
    results = facerec.classify(model, destinations.pictures, top=top, **given)
    return print_rows(
        for_each_picture(results, write_files if annotate or sorted_folder else None), row, columns, format_name
    )

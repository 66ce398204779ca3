from typing import Any

import click

import facerec
from facerec.api.results import Classification
from facerec.cli import options
from facerec.cli.destinations import Destinations
from facerec.cli.formats import Row
from facerec.cli.rows import BOX, fields, for_each_picture, print_rows, rounded

FIELDS = "path", "status", "label", "nearest", "distance", "threshold", *BOX


@click.command()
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
    model, destinations = facerec.load(model_path), Destinations(pictures, [annotate, sorted_folder])
    sorter = None
    if sorted_folder:
        from facerec.cli.sorting import Sorter

        sorter = Sorter(sorted_folder, link)

    def write_files(path: str, faces: list[Classification]) -> None:
        if annotate:
            from facerec.figures.annotate import annotated

            destinations.save(annotated(path, faces), annotate, path, ".jpg")
        if sorter:
            for person in dict.fromkeys(face.label for face in faces):
                sorter.put(path, person)

    def row(result: Classification) -> Row:
        ranked = [{"label": label, "distance": rounded(distance)} for label, distance in result.top or ()]
        return fields(result, FIELDS) | ({"top": ranked or None} if top else {})

    ranks = range(1, min(top, len(model.names)) + 1) if top else ()
    columns = [*FIELDS, *(f"top_{rank}_{field}" for rank in ranks for field in ("label", "distance"))]
    results = facerec.classify(model, destinations.pictures, top=top, **given)
    return print_rows(
        for_each_picture(results, write_files if annotate or sorted_folder else None), row, columns, format_name
    )

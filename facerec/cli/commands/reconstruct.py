from typing import Any

import click

import facerec
from facerec.api.reconstruct import Reconstruction
from facerec.cli import options
from facerec.cli.command import Command
from facerec.cli.destinations import Destinations
from facerec.cli.formats import Row
from facerec.cli.rows import BOX, fields, for_each_picture, print_rows, view_column
from facerec.figures.sheets import grey_image, sheet
from facerec.inputs.pictures import Picture

FIELDS = "path", "status", "components", "rmse"


@click.command(cls=Command)
@options.model
@options.pictures
@click.option("-o", "--output", required=True, type=options.FOLDER, metavar="DIR", help="Where to save the faces.")
@click.option(
    "--components",
    type=options.counts(0),
    metavar="N,N,...",
    help="How many eigenfaces to use. Several also give a strip.  [default: all]",
)
@options.finding_as_the_model_does
@options.output_format
@options.workers
def command(
    model_path: str,
    pictures: tuple[str, ...],
    output: str,
    components: list[int] | None,
    format_name: str,
    **given: Any,
) -> int:
    """Rebuild faces from the eigenfaces, and report the error on a scale of 0 to 1.

    \b
    Example:
      facerec reconstruct model.npz alice.jpg -o rebuilt/ --components 5,20,50
    """
    model = facerec.load(model_path)
    destinations = Destinations(pictures, [output], model.gallery.audience)
    versions, written = len(components or [None]), dict[Reconstruction, str]()

    def write_files(picture: Picture, rows: list[Reconstruction]) -> None:
        path = picture.name
        for start in range(0, len(rows), versions):
            tag = f"-face{start // versions + 1}" if len(rows) > versions else ""
            tiles = [(grey_image(rows[start].original), "original")] if versions > 1 else []
            for result in rows[start : start + versions]:
                tiles.append((grey_image(result.rebuilt), f"{result.components}: {result.rmse:.3f}"))
                written[result] = destinations.save(tiles[-1][0], output, path, f"{tag}-{result.components}.png")
            if versions > 1:
                destinations.save(sheet(tiles, len(tiles)), output, path, f"{tag}-strip.png")

    last = [*BOX, *view_column(model.settings.views)]

    def row(result: Reconstruction) -> Row:
        return fields(result, FIELDS) | {"output": written.pop(result, None)} | fields(result, last)

    results = facerec.reconstruct(model, destinations.pictures, components=components, **given)
    return print_rows(for_each_picture(results, write_files), row, [*FIELDS, "output", *last], format_name)

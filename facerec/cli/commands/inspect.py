import io

import click
from PIL import Image

import facerec
from facerec.cli import options
from facerec.cli.command import Command
from facerec.cli.destinations import Destinations
from facerec.cli.formats import FORMATS, text, whole_table
from facerec.cli.rows import rounded
from facerec.errors import FacerecError
from facerec.model.model import Model
from facerec.notices import listed, log


@click.command(cls=Command)
@options.model
@click.option("-o", "--output", type=options.FOLDER, metavar="DIR", help="Save the mean face, eigenfaces and plots.")
@click.option("--gallery", is_flag=True, help="List the enrolled faces instead. With -o, draw them with their ids.")
@click.option("--format", "format_name", type=options.choice(*FORMATS), default="table", show_default=True)
@options.quiet
def command(model_path: str, output: str | None, gallery: bool, format_name: str) -> None:
    """Describe a model: its people, settings and variance. As CSV, it lists the people.

    \b
    Example:
      facerec inspect model.npz -o figures/
    """
    model = facerec.load(model_path)
    if gallery:
        _list_gallery(model, output, format_name)
        return
    description = facerec.inspect(model)
    facts = {name: rounded(value) for name, value in description._asdict().items() if name != "people"}
    facts["size"] = "{}x{}".format(*description.size)
    people = [person._asdict() for person in description.people]
    if format_name == "table":
        lines = [f"{name:16}{text(value)}" for name, value in {"people": len(people), **facts}.items()]
        print(*lines, "", *whole_table(["name", "pictures"], description.people), sep="\n")
    else:
        write = FORMATS[format_name](["name", "pictures"])
        for row in people if format_name == "csv" else [facts | {"people": people}]:
            write(row)
    if output:
        _draw(model, output)


def _list_gallery(model: Model, folder: str | None, format_name: str) -> None:
    faces = facerec.inspect(model, gallery=True)
    write = FORMATS[format_name](faces[0]._fields)
    for face in faces:
        write(face._asdict())
    if folder:
        from facerec.figures.sheets import gallery_sheets

        save = Destinations([], [folder], model.gallery.audience).save_as
        sheets = enumerate(gallery_sheets(model.gallery.faces, faces), 1)
        log.info("Saved %s.", listed(save(image, folder, f"faces-{number}.png") for number, image in sheets))


def _draw(model: Model, folder: str) -> None:
    from facerec.figures import plots, sheets

    space, shape = model.face_space, model.size[::-1]
    images = {"mean": sheets.grey_image(space.mean.reshape(shape)), "eigenfaces": sheets.eigenface_sheet(space, shape)}
    try:
        figures = {"variance": plots.cumulative_variance(space), "gallery": plots.gallery(model)}
        images |= {name: Image.open(io.BytesIO(png)) for name, png in figures.items()}
    except FacerecError as error:
        log.info("No plots: %s", error)
    save = Destinations([], [folder], model.gallery.audience).save_as
    log.info("Saved %s.", ", ".join(save(image, folder, f"{name}.png") for name, image in images.items()))

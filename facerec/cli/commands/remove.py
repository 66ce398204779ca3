import click

import facerec
from facerec.cli import options, summaries
from facerec.cli.command import Command
from facerec.notices import listed, log


@click.command(cls=Command)
@options.model
@click.argument("names", metavar="NAME...", nargs=-1)
@click.option("--face", "by_id", is_flag=True, help="Remove single faces: each NAME is a face's id.")
@options.quiet
def command(model_path: str, names: tuple[str, ...], by_id: bool) -> None:
    """Remove people or single faces from a model, which is then learned afresh without them.

    \b
    Example:
      facerec remove model.npz alice "Bob Jones"
      facerec remove model.npz --face 12 40
    """
    if not names:
        raise click.UsageError("say whom to remove.")
    people, faces = ((), [options.face_id(word) for word in names]) if by_id else (names, [])
    model = facerec.edit(model_path, lambda model: facerec.remove(model, *people, face=faces))
    log.info("Removed %s%s. %s has %s.", "face " * by_id, listed(names), model_path, summaries.gallery(model))
    summaries.say_quality(model)

import click

import facerec
from facerec.cli import options, summaries
from facerec.cli.command import Command
from facerec.notices import log


@click.command(cls=Command)
@options.model
@click.argument("old")
@click.argument("new")
@click.option("--merge", is_flag=True, help="If NEW is in the model already, make the two one person.")
@click.option("--face", "by_id", is_flag=True, help="Rename one face: OLD is its id.")
@options.quiet
def command(model_path: str, old: str, new: str, merge: bool, by_id: bool) -> None:
    """Rename a person, or one face, in a model.

    \b
    Example:
      facerec rename model.npz s5 "Ada Lovelace"
      facerec rename model.npz --face 12 Bob
    """
    options.exclusive(face=by_id or None, merge=merge or None)
    renamed = options.face_id(old) if by_id else old
    model = facerec.edit(model_path, lambda model: facerec.rename(model, renamed, new, merge=merge))
    log.info("Renamed %s%s to %s. %s has %s.", "face " * by_id, old, new, model_path, summaries.gallery(model))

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
@options.quiet
def command(model_path: str, old: str, new: str, merge: bool) -> None:
    """Rename a person in a model.

    \b
    Example:
      facerec rename model.npz s5 "Ada Lovelace"
    """
    model = facerec.edit(model_path, lambda model: facerec.rename(model, old, new, merge=merge))
    log.info("Renamed %s to %s. %s has %s.", old, new, model_path, summaries.gallery(model))

import click

import facerec
from facerec.cli import options, summaries
from facerec.cli.command import Command
from facerec.notices import listed, log


@click.command(cls=Command)
@options.model
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@options.quiet
def command(model_path: str, names: tuple[str, ...]) -> None:
    """Remove people from a model, which is then learned afresh without their faces.

    \b
    Example:
      facerec remove model.npz alice "Bob Jones"
    """
    model = facerec.edit(model_path, lambda model: facerec.remove(model, *names))
    log.info("Removed %s. %s has %s.", listed(names), model_path, summaries.gallery(model))
    summaries.say_quality(model)

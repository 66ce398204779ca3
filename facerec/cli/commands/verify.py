from typing import Any

import click

import facerec
from facerec.cli import options
from facerec.cli.command import Command
from facerec.cli.formats import FORMATS
from facerec.cli.rows import rounded
from facerec.model.storage.archive import is_model


@click.command(cls=Command, trouble=2)
@click.argument("paths", metavar="[MODEL] PICTURE PICTURE", nargs=-1, type=options.ANY_PATH)
@options.deciding
@options.finding_as_the_model_does
@options.output_format
@options.cache
@options.quiet
def command(paths: tuple[str, ...], format_name: str, **given: Any) -> int:
    """Say whether two pictures show the same person, who need not be in the model.

    Without a model, it uses the learned method. The exit status is 0 for the same person, 1 for different people,
    and 2 for trouble.

    \b
    Example:
      facerec verify passport.jpg selfie.jpg
    """
    options.exclusive(false_accept=given["false_accept"], threshold=given["threshold"])
    if len(paths) not in (2, 3) or (len(paths) == 2 and is_model(paths[0])):
        raise click.UsageError("give two pictures, after the model if there is one.")
    same, distance, threshold = facerec.verify(paths[0] if len(paths) == 3 else None, paths[-2], paths[-1], **given)
    row = {"status": "same" if same else "different", "distance": rounded(distance), "threshold": rounded(threshold)}
    FORMATS[format_name](list(row))(row)
    return 0 if same else 1

from typing import Any

import click

import facerec
from facerec.cli import options
from facerec.cli.command import Command
from facerec.cli.formats import FORMATS
from facerec.cli.rows import rounded


@click.command(cls=Command, trouble=2)
@options.model
@click.argument("pair", metavar="PICTURE PICTURE", nargs=2, type=options.ANY_PATH)
@options.deciding
@options.finding_as_the_model_does
@options.output_format
@options.quiet
def command(model_path: str, pair: tuple[str, str], format_name: str, **given: Any) -> int:
    """Say whether two pictures show the same person, who need not be in the model.

    The exit status is 0 for the same person, 1 for different people, and 2 for trouble.

    \b
    Example:
      facerec verify model.npz passport.jpg selfie.jpg
    """
    options.exclusive(false_accept=given["false_accept"], threshold=given["threshold"])
    same, distance, threshold = facerec.verify(facerec.load(model_path), *pair, **given)
    row = {"status": "same" if same else "different", "distance": rounded(distance), "threshold": rounded(threshold)}
    FORMATS[format_name](list(row))(row)
    return 0 if same else 1

import click

import facerec
from facerec.audience import Audience
from facerec.cli import options
from facerec.cli.command import Command
from facerec.cli.formats import FORMATS
from facerec.cli.rows import rounded
from facerec.cli.saving import check_output, save_picture


@click.command(cls=Command)
@click.argument("picture", type=options.ANY_PATH)
@click.option("--rank", required=True, type=click.IntRange(1), metavar="N", help="How many singular values to keep.")
@click.option("-o", "--output", required=True, type=options.FILE, help="Where to save the picture.")
@options.output_format
def command(picture: str, rank: int, output: str, format_name: str) -> None:
    """Write the best rank-N approximation of a picture.

    storage_ratio is how many times fewer numbers the truncated SVD needs; the file itself is an ordinary picture.

    \b
    Example:
      facerec compress photo.jpg --rank 20 -o rank20.png
    """
    check_output(output, [picture], "picture that facerec wrote")
    image, ratio, rmse = facerec.compress(picture, rank)
    save_picture(image, output, Audience.of([picture]), origin="compress")
    row = {"path": picture, "rank": rank, "storage_ratio": rounded(ratio), "rmse": rounded(rmse), "output": output}
    FORMATS[format_name](list(row))(row)

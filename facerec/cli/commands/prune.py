import click

import facerec
from facerec.cli import options
from facerec.cli.command import Command
from facerec.notices import count, log


@click.command(cls=Command)
@click.argument("cache", type=options.ANY_PATH, envvar="FACEREC_CACHE")
@options.quiet
def command(cache: str) -> None:
    """Leave nothing in a cache of the pictures that are gone or changed.

    \b
    Example:
      facerec prune faces.db
    """
    kept, dropped = facerec.prune(cache)
    log.info("Dropped %s. %s has %s.", count(dropped, "file"), cache, count(kept, "file"))

import sys
from typing import Any

import click

import facerec
from facerec.api.rows import Classification
from facerec.audience import Audience
from facerec.cli import options
from facerec.cli.command import Command
from facerec.cli.destinations import Destinations
from facerec.cli.messages import printable
from facerec.cli.naming import print_named
from facerec.cli.rows import for_each_picture, readable
from facerec.cli.sorting import Sorter
from facerec.inputs.pictures import Picture


@click.command(cls=Command, trouble=2)
@options.pictures
@click.option("--model", type=options.ANY_PATH, metavar="MODEL", help="The model that knows the people.")
@click.option("--person", multiple=True, metavar="NAME", help="Someone to look for. Repeat it for people together.")
@click.option("--any", is_flag=True, help="One of the people is enough.")
@click.option("--without", multiple=True, metavar="NAME", help="Someone who must not be there.")
@click.option("--only", is_flag=True, help="No one else may be there.")
@click.option("--like", type=options.ANY_PATH, metavar="PICTURE", help="Or look for the person in this picture.")
@click.option("--at", type=options.point, metavar="X,Y", help="With --like: the face at this point.")
@click.option("--list", "listing", is_flag=True, help="Print only the paths.")
@click.option("--sort-into", type=options.FOLDER, metavar="DIR", help="Copy the pictures into this album.")
@options.link
@options.deciding
@options.every
@options.finding_as_the_model_does
@options.output_format
@options.workers
def command(
    pictures: tuple[str, ...], listing: bool, sort_into: str | None, link: bool, format_name: str, **given: Any
) -> int:
    """Find the pictures that show some people, or the person in an example.

    The exit status is 0 if something is found, 1 if nothing is, and 2 for trouble.

    \b
    Example:
      facerec search photos/ --model family.npz --person Ann --person Bob --list
      facerec search photos/ --like party.jpg --at 450,150 --sort-into album/
    """
    options.exclusive(false_accept=given["false_accept"], threshold=given["threshold"])
    options.exclusive(list=listing or None, format=options.given("format_name"))
    options.needs("sort-into", sort_into, link=link)
    audience, timed = Audience.of(filter(None, [given["model"]])), bool(given["every"])
    destinations, found = Destinations(pictures, [sort_into], audience, timed), dict[str, None]()
    sorter = Sorter(destinations.folders[sort_into], pictures, link, audience) if sort_into else None

    def note(picture: Picture, _: list[Classification]) -> None:
        if picture.name not in found:
            found[picture.name] = None
            if listing:
                print(printable(picture.name) if sys.stdout.isatty() else picture.name)
            if sorter:
                sorter.put_in(picture.name, "")

    model = given["model"] = given["model"] and facerec.load(given["model"])
    results, errors = for_each_picture(facerec.search(destinations.pictures, **given), note), list[str]()
    views = model.settings.views if model else 1
    if listing:
        for _ in readable(results, errors):
            pass
    trouble = bool(errors) if listing else print_named(results, format_name, timed, views=views)
    return 2 if trouble else 0 if found else 1

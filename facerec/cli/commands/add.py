from typing import Any

import click

import facerec
from facerec.cli import options, summaries
from facerec.cli.command import Command
from facerec.model.model import Model
from facerec.notices import count, listed, log


@click.command(cls=Command)
@options.model
@options.sources
@click.option("--name", help="All the pictures show this person, whatever they are called.")
@click.option("--at", type=options.point, metavar="X,Y", help="With --name and one picture: the face at this point.")
@options.xmp
@options.strict
@options.finding_as_the_model_does
@options.workers
def command(model_path: str, sources: tuple[str, ...], **given: Any) -> None:
    """Add people, or more pictures of known people, to a model. Its original pictures are not needed.

    \b
    Example:
      facerec add model.npz newcomers/
      facerec add model.npz beach.jpg party.jpg --name "Grace Hopper"
    """
    outcomes = []

    def add(model: Model) -> Model:
        trained = facerec.add(model, sources, **given)
        outcomes.append((trained.report, trained.model.names[len(model.names) :]))
        return trained.model

    model = facerec.edit(model_path, add)
    ((report, new),) = outcomes
    summaries.say_pictures(report)
    news = f" New: {listed(new)}." if new else ""
    log.info("Added %s.%s %s has %s.", count(len(report.used), "picture"), news, model_path, summaries.gallery(model))
    if report.used:
        summaries.say_quality(model)
    summaries.say_doubts(report, model_path)

"""The group of commands, with what it does about usage errors and Ctrl-C."""

import io
import logging
import sys
import warnings
from importlib import import_module

import click

from facerec import __version__
from facerec.cli.messages import MessageHandler, say
from facerec.notices import log

COMMANDS = {
    "train": "Learn who is who, and save a model.",
    "classify": "Name the faces in pictures.",
    "detect": "Find the faces in pictures.",
    "project": "Give each face's coordinates in face space.",
    "reconstruct": "Rebuild faces from the eigenfaces.",
    "evaluate": "Measure how well a method does on your pictures.",
    "inspect": "Describe a model, and draw its eigenfaces.",
    "add": "Add people or pictures to a model.",
    "remove": "Remove people or faces from a model.",
    "rename": "Rename a person or a face in a model.",
    "verify": "Say whether two pictures show the same person.",
    "cluster": "Group the faces in unlabelled photos by person.",
    "search": "Find the pictures that show some people.",
    "prune": "Drop from a cache the pictures that are gone.",
    "compress": "Write the best low-rank approximation of a picture.",
}


class Commands(click.Group):
    """Imports a command only when it is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"facerec.cli.commands.{cmd_name}").command
        command.name, command.short_help = cmd_name, COMMANDS[cmd_name]
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="facerec")
def facerec() -> None:
    """Learn who is who from folders of pictures, then name and find faces.

    \b
    Example:
      facerec train faces/ -o model.npz
      facerec classify model.npz party.jpg
    """


def run(arguments: list[str] | None = None) -> int | None:
    """The exit status, or None after Ctrl-C. Left to find the arguments itself, click expands wildcards on Windows."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    warnings.filterwarnings("ignore", module="PIL")  # about metadata, in pictures that decode well
    log.handlers, log.propagate = [MessageHandler()], False
    log.setLevel(logging.INFO)
    try:
        return int(facerec.main(arguments, "facerec", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.UsageError as error:
        say(f"Error: {error.format_message()}")
        say(f"Try '{error.ctx.command_path if error.ctx else 'facerec'} --help'.")
    except click.Abort:
        return None
    return 2

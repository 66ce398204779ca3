"""Prints docs/commands.md from the commands' own help."""

import click

from facerec.cli.app import COMMANDS, facerec


def reference():
    top = click.Context(facerec, info_name="facerec", terminal_width=100, help_option_names=["-h", "--help"])
    page = ["# Command reference\n\nThis is each command's `--help`. `make reference` rewrites the page.\n"]
    for name in COMMANDS:
        command = facerec.get_command(top, name)
        page.append(f"## {name}\n\n```text\n{command.get_help(click.Context(command, top, name))}\n```\n")
    return "\n".join(page)


if __name__ == "__main__":
    print(reference(), end="")

"""The one place where a command's errors become messages and exit statuses."""

import errno
import os
import sys
from typing import Any

import click

from facerec.cli.messages import say
from facerec.errors import FacerecError

CLOSED_PIPE = 141  # what a shell reports for a program that SIGPIPE ended


class Command(click.Command):
    """`trouble` is its exit status after an error: 2 for a command whose 1 is an answer."""

    def __init__(self, *arguments: Any, trouble: int = 1, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._trouble = trouble

    def invoke(self, ctx: click.Context) -> int:
        try:
            status = super().invoke(ctx) or 0
            sys.stdout.flush()
            return status
        except BrokenPipeError:
            _discard_output()
            return CLOSED_PIPE
        except FacerecError as error:
            message = str(error)
        except MemoryError:
            message = "there is not enough memory. Try fewer --jobs, or a smaller --size."
        except OSError as error:
            if sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename:  # its closed pipe
                _discard_output()
                return CLOSED_PIPE
            message = f"{error.filename or 'cannot write the results'}: {error.strerror or error}"
            try:
                sys.stdout.flush()
            except OSError:
                _discard_output()
        for line in f"Error: {message}".split("\n"):
            say(line)
        return self._trouble


def _discard_output() -> None:
    """Otherwise Python tries again to write what is left as it exits, and complains."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

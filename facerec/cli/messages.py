"""Messages and progress, on standard error."""

import logging
import sys
from typing import Any

_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160))}
_bar: Any = None


def printable(text: str) -> str:
    """A file's name must not be able to steer the terminal."""
    return text.translate(_CONTROLS)


def say(line: str) -> None:
    hide_progress()
    print(printable(line), file=sys.stderr, flush=True)


class MessageHandler(logging.Handler):
    """Says each notice once, though some commands read their pictures twice."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            say(message)


def show_progress(done: int, total: int | None) -> None:
    global _bar
    if _bar is None and done != total and done > 3:
        from tqdm import tqdm

        _bar = tqdm(total=total, initial=done, unit=" pictures", leave=False, delay=0.3)
    if _bar is not None:
        _bar.update(done - _bar.n)
    if done == total:
        end_progress()


def end_progress() -> None:
    global _bar
    if _bar is not None:
        _bar.close()
    _bar = None


def hide_progress() -> None:
    """Makes room on the terminal for a row; the bar comes back when it next moves."""
    if _bar is not None:
        _bar.clear()

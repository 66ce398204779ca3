"""Rows of results on standard output: a table, CSV or JSON lines."""

import csv
import json
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, TextIO

from facerec.cli.messages import hide_progress, printable

Row = dict[str, Any]
Writer = Callable[[Row], None]
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _jsonl(columns: Sequence[str]) -> Writer:
    def write(row: Row) -> None:
        # A path's bytes that are not UTF-8 become \udcXX escapes, which Python's json reads back as that path.
        print(json.dumps(row, ensure_ascii=False).encode(errors="backslashreplace").decode())

    return write


def csv_writer(columns: Sequence[str], file: TextIO | None = None) -> Writer:
    writer = csv.writer(file or sys.stdout, lineterminator="\n")
    writer.writerow(columns)

    def cell(column: str, value: object) -> object:
        if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
            # A spreadsheet would run it. A path with ./ in front is still the same file.
            return os.path.join(os.curdir, value) if column in ("path", "output", "source") else f"'{value}"
        return str(value).lower() if isinstance(value, bool) else value

    def write(row: Row) -> None:
        flat = flattened(row)
        writer.writerow([cell(column, flat.get(column)) for column in columns])

    return write


def _table(columns: Sequence[str]) -> Writer:
    """Rows are written as they come, so a column can only grow."""
    widths: list[int] = []

    def write(row: Row) -> None:
        flat = flattened(row)
        cells = [text(flat.get(column)) for column in columns]
        hide_progress()
        if not widths:
            spare = [3 if isinstance(flat.get(column), str) or column == "label" else 1 for column in columns]
            widths.extend(
                max(len(name), len(cell) + more) for name, cell, more in zip(columns, cells, spare, strict=True)
            )
            print(aligned(columns, widths))
        widths[:] = map(max, widths, map(len, cells), strict=True)
        print(aligned(cells, widths))

    return write


FORMATS: dict[str, Callable[[Sequence[str]], Writer]] = {"table": _table, "csv": csv_writer, "jsonl": _jsonl}


def flattened(row: Row) -> Row:
    """A list becomes `name_1`, `name_2` and so on, and a dictionary `name_key`."""
    flat: Row = {}
    for name, value in row.items():
        if isinstance(value, list):
            flat |= flattened({f"{name}_{number}": each for number, each in enumerate(value, 1)})
        elif isinstance(value, dict):
            flat |= {f"{name}_{key}": each for key, each in value.items()}
        else:
            flat[name] = value
    return flat


def text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value is None else f"{value:.5g}" if isinstance(value, float) else printable(str(value))


def aligned(cells: Sequence[str], widths: Sequence[int]) -> str:
    return "  ".join(cell.ljust(width) for cell, width in zip(cells, widths, strict=True)).rstrip()


def whole_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    """The lines of a table that is all known."""
    cells = [list(header), *([text(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [aligned(row, widths) for row in cells]

"""The rows and cells of a label list, however they are parted."""

import csv
import io
import os
import re
from typing import NamedTuple

from facerec.errors import FacerecError
from facerec.inputs.formats import SUFFIXES, suffix_of
from facerec.inputs.names import visible

SEPARATORS, SAMPLE = ",;\t|", 65536


class Row(NamedTuple):
    line: int
    cells: list[str]
    quoted: bool = False  # whether its first cell is in quotes

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def resolved(cell: str, folder: str) -> str:
    path = visible(cell).replace("\\", "/") if not os.path.isfile(os.path.join(folder, cell)) else cell
    return path if path.startswith("~/") else os.path.join(folder, path)


def is_file(cell: str, folder: str) -> bool:
    return os.path.isfile(os.path.expanduser(resolved(cell, folder)))


def is_path(cell: str, folder: str) -> bool:
    return (suffix_of(visible(cell)) in SUFFIXES and not cell.startswith("#")) or is_file(cell, folder)


def rows_and_path_column(name: str, text: str, folder: str) -> tuple[list[Row], int]:
    """The rows that are not empty, and the column of paths, under the separator that makes the most of them paths."""
    readings = []
    for separator in SEPARATORS + " ":
        try:
            sample = [row for row in _rows(text[:SAMPLE], separator, folder, most=100) if row.filled > 1]
        except csv.Error:
            continue
        for column in range(min(max((len(row.cells) for row in sample), default=0), 50)):
            cells = [row.cell(column) for row in sample]
            files, paths = sum(is_file(cell, folder) for cell in cells), sum(is_path(cell, folder) for cell in cells)
            # In `a.jpg<TAB>;x`, the separator is the one that comes straight after the path.
            snug = separator != " " and sum(f"{cell}{separator}" in text[:SAMPLE] for cell in cells)
            readings.append((bool(paths) and separator != " ", files, paths, snug, -column, separator))
    *_, paths, _, column, separator = max(readings, default=(False, 0, 0, 0, 0, ""))
    if not paths:
        raise FacerecError(f"{name} has no lines such as 'alice/1.jpg,Alice', so it is not a label list")
    try:
        return _rows(text, separator, folder), -column
    except csv.Error as error:
        raise FacerecError(f"{name} cannot be read as a label list: {error}") from None


def _rows(text: str, separator: str, folder: str, most: int | None = None) -> list[Row]:
    lines = io.StringIO(text, newline="").readlines()[: most and 3 * most]
    if separator == " ":
        rows = [Row(number, _about_a_path(line.strip(), folder)) for number, line in enumerate(lines, 1)]
    else:
        reader, rows, start = csv.reader(lines, delimiter=separator, skipinitialspace=True), [], 0
        for cells in reader:
            rows.append(Row(start + 1, [cell.strip() for cell in cells], lines[start].lstrip().startswith('"')))
            start = reader.line_num
    return [row for row in rows if row.filled][:most]


def _about_a_path(line: str, folder: str) -> list[str]:
    """A line in two, at the gap that has a picture on one side. Both the path and the name may hold spaces."""
    halves = [[line[: gap.start()].strip('"'), line[gap.end() :].strip('"')] for gap in re.finditer(r"\s+", line)][:20]
    for test in (is_file, is_path):
        if half := next((half for side in (0, 1) for half in halves if test(half[side], folder)), None):
            return half
    return [line]

"""Label lists: lines of `path,label`, as people and spreadsheets write them."""

import csv
import io
import os
import re

from facerec.errors import FacerecError
from facerec.inputs.decoding import SUFFIXES
from facerec.inputs.names import tidy

MAX_BYTES = 500_000_000
SEPARATORS = ",;\t|"
LABEL_HEADINGS = ("label", "person", "identity", "subject", "class", "who", "name")  # likeliest first
_PATH_LIKE = re.compile(r"\S*\w[./\\]\w\S*")
_SWALLOWED_ROW = re.compile(r"[\r\n][^\r\n]*(" + "|".join(map(re.escape, SUFFIXES)) + r")\b", re.IGNORECASE)

Row = tuple[int, list[str]]  # the line's number, and its cells


def read_label_list(path: str) -> list[tuple[str, str]]:
    """(picture, label) pairs. Pictures' paths are relative to the list."""
    folder = os.path.dirname(path)
    rows, column = _table(path, _text(path), folder)
    first = next((index for index, (_, cells) in enumerate(rows) if _is_path(_cell(cells, column), folder)), 0)
    while first and len(rows[first - 1][1]) > 1 and _PATH_LIKE.fullmatch(_cell(rows[first - 1][1], column)):
        first -= 1  # a missing file is no header
    header = next((cells for _, cells in reversed(rows[:first]) if sum(map(bool, cells)) > 1), [])
    label_column = _label_column(path, header, rows[first], column)
    pairs = []
    for line, cells in rows[first:]:
        if cells == header or (cells[0].startswith("#") and not os.path.isfile(_resolved(cells[0], folder))):
            continue
        if any(_SWALLOWED_ROW.search(cell) for cell in cells):
            raise FacerecError(f"{path}, line {line}: a quote is opened and not closed")
        picture, label = _cell(cells, column), tidy(_cell(cells, label_column))
        if not picture or not label:
            raise FacerecError(f"{path}, line {line}: needs a picture and a name, but has only {max(cells, key=len)!r}")
        if any(cells[max(len(header), column + 1, label_column + 1) :]):
            raise FacerecError(
                f"{path}, line {line}: has more than a picture and a name. "
                "Put quotes about a name that holds the separator, or add a header with a 'label' column."
            )
        pairs.append((_resolved(picture, folder), label))
    return pairs


def _text(path: str) -> str:
    with open(path, "rb") as file:
        data = file.read(MAX_BYTES + 1) if os.fstat(file.fileno()).st_size <= MAX_BYTES else None
    if data is None or len(data) > MAX_BYTES:
        raise FacerecError(f"{path} is larger than the {MAX_BYTES // 10**6} MB that a label list may be")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise FacerecError(f"{path} is not UTF-8 text. If it is a label list, save it as 'CSV UTF-8'.") from None


def _table(path: str, text: str, folder: str) -> tuple[list[Row], int]:
    """The rows that are not empty, and the column of paths, under the separator that makes the most of them paths."""
    readings = []
    for separator in SEPARATORS:
        try:
            sample = _rows(text[:65536], separator)[:100]
        except csv.Error:
            continue
        for column in range(min(max((len(cells) for _, cells in sample), default=0), 50)):
            cells = [_cell(cells, column) for _, cells in sample if sum(map(bool, cells)) > 1]
            files = sum(os.path.isfile(_resolved(cell, folder)) for cell in cells)
            # In `a.jpg<TAB>;x`, the separator is the one that comes straight after the path.
            snug = sum(f"{cell}{separator}" in text[:65536] for cell in cells)
            readings.append((files, sum(_is_path(cell, folder) for cell in cells), snug, -column, separator))
    _, paths, _, column, separator = max(readings, default=(0, 0, 0, 0, ""))
    if not paths:
        raise FacerecError(f"{path} has no lines such as 'alice/1.jpg,Alice', so it is not a label list")
    try:
        return _rows(text, separator), -column
    except csv.Error as error:
        raise FacerecError(f"{path} cannot be read as a label list: {error}") from None


def _rows(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    for cells in reader:
        rows.append((line, [cell.strip() for cell in cells]))
        line = reader.line_num + 1
    return [(line, cells) for line, cells in rows if any(cells)]


def _label_column(path: str, header: list[str], first: Row, path_column: int) -> int:
    line, cells = first
    others = [
        i for i in range(max(len(header), len(cells))) if i != path_column and (_cell(header, i) or _cell(cells, i))
    ]
    words = {index: re.findall(r"[a-z]+", _cell(header, index).lower()) for index in others}
    for heading in LABEL_HEADINGS:
        named = [i for i in others if words[i] == [heading]] or [i for i in others if heading in words[i]]
        if len(named) == 1:
            return named[0]
    if len(others) > 1:
        raise FacerecError(
            f"{path}, line {line}: cannot tell which column holds the name. "
            "Head it 'label', or put quotes about a name that holds the separator."
        )
    return others[0] if others else path_column + 1


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _is_path(cell: str, folder: str) -> bool:
    named_so = os.path.splitext(cell)[1].lower() in SUFFIXES and not cell.startswith("#")
    return named_so or os.path.isfile(_resolved(cell, folder))


def _resolved(cell: str, folder: str) -> str:
    return os.path.join(folder, os.path.expanduser(cell) if cell.startswith("~/") else cell.replace("\\", "/"))

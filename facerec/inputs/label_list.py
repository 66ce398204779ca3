"""Label lists: lines of `path,label`, as people and spreadsheets write them."""

import os
import re
from typing import NamedTuple

from facerec.errors import FacerecError
from facerec.inputs.formats import SUFFIXES
from facerec.inputs.list_rows import Row, is_file, is_path, resolved, rows_and_path_column
from facerec.inputs.names import tidy, visible
from facerec.notices import count, log

MAX_BYTES = 500_000_000
LABEL_HEADINGS = ("label", "person", "identity", "name", "who", "subject", "class")  # likeliest first
_GIVEN = re.compile(r"(first|given|christian) ?names?|forenames?|first")
_FAMILY = re.compile(r"(last|family|sur) ?name|last")
_BOX_HEADINGS = ("x", "y", "width", "height")
_NO_VALUE = re.compile(r"#(N/A|NAME\?|[A-Z_/0]+!)|Err:\d+|NaN|nan|NULL|N/A|<NA>")
_PATH_LIKE = re.compile(r"\S*\w[./\\]\w\S*")
_SWALLOWED_ROW = re.compile(r"[\r\n][^\r\n]*(" + "|".join(map(re.escape, SUFFIXES)) + r")\b", re.IGNORECASE)

type Box = tuple[float, float, float, float]  # x, y, width, height


class Listed(NamedTuple):
    path: str
    label: str
    box: Box | None = None


def read_list(path: str) -> bytes:
    with open(path, "rb") as file:
        data = file.read(MAX_BYTES + 1) if os.fstat(file.fileno()).st_size <= MAX_BYTES else None
    if data is None or len(data) > MAX_BYTES:
        raise FacerecError(f"{path} is larger than the {MAX_BYTES // 10**6} MB that a label list may be")
    return data


def list_text(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise FacerecError(f"{name} is not UTF-8 text. If it is a label list, save it as 'CSV UTF-8'.") from None


def read_label_list(path: str) -> list[Listed]:
    """Pictures' paths are relative to the list, or else to the current folder if only that finds them."""
    return parse_label_list(read_list(path), path, os.path.dirname(path))


def parse_label_list(data: bytes, name: str, folder: str) -> list[Listed]:
    text = list_text(data, name)
    rows, column = rows_and_path_column(name, text, folder)
    found = [any(is_file(row.cell(column), place) for row in rows[:100]) for place in (folder, "")]
    folder = "" if found == [False, True] else folder
    first = next((index for index, row in enumerate(rows) if is_path(row.cell(column), folder)), 0)
    while first and len(rows[first - 1].cells) > 1 and _PATH_LIKE.fullmatch(rows[first - 1].cell(column)):
        first -= 1  # a missing file is no header
    header = next((row for row in reversed(rows[:first]) if row.filled > 1), Row(0, []))
    reader = _Reader(name, folder, header, rows[first:], column)
    listed = [reader.listed(row) for row in rows[first:] if row.cells != header.cells and not reader.is_comment(row)]
    if nameless := sum(not each for each in listed):
        log.info("Passed over %s of %s with no label.", count(nameless, "row"), name)
    return [each for own in listed for each in own]


class _Reader:
    def __init__(self, name: str, folder: str, header: Row, rows: list[Row], column: int) -> None:
        self._name, self._folder, self._column, self._width = name, folder, column, len(header.cells)
        self._headings = [" ".join(re.findall(r"[a-z]+|\d+", visible(cell).lower())) for cell in header.cells]
        self._photos = {column} | {
            index
            for row in rows[:100]
            for index, cell in enumerate(row.cells)
            if index != column and self._is_photo(cell)
        }
        short = [{"w": "width", "h": "height"}.get(heading, heading) for heading in self._headings]
        self._box = [short.index(each) for each in _BOX_HEADINGS] if set(_BOX_HEADINGS) <= set(short) else []
        self._results = {"status", "label"} <= set(self._headings)  # classify's rows, of which some have no name
        self._labels = self._label_columns(rows[0])
        self._all_hashed = all(row.cells[0].startswith("#") for row in rows)

    def _is_photo(self, cell: str) -> bool:
        return is_path(cell, self._folder) and (os.path.splitext(cell)[1].lower() in SUFFIXES or "/" in cell)

    def _label_columns(self, first: Row) -> list[int]:
        """One column, or those of a first name and a surname."""
        headings = [*self._headings, *[""] * len(first.cells)][: max(self._width, len(first.cells))]
        others = {
            i: each
            for i, each in enumerate(headings)
            if i not in {*self._photos, *self._box} and (each or first.cell(i))
        }
        given, family = ([i for i, each in others.items() if kind.fullmatch(each)] for kind in (_GIVEN, _FAMILY))
        choices = [[i for i, each in others.items() if each == heading] for heading in LABEL_HEADINGS[:3]]
        plain = [i for i, each in others.items() if each == "name"]
        if len(family) == 1 and len(given or plain) == 1 and not any(choices):
            return [*(given or plain), *family]
        for heading in LABEL_HEADINGS:
            exact = [i for i, each in others.items() if each == heading]
            # "student name" is likelier than "class", but "file name" and "class teacher" are no one's name.
            loose = [i for i, each in others.items() if each.split()[-1:] == [heading] or each == f"{heading} id"]
            if len(named := exact or ([] if plain else loose)) == 1:
                return named
            if named:
                break
        if len(others) > 1:
            raise self._error(
                first,
                "cannot tell which column holds the name. "
                "Head it 'label', or put quotes about a name that holds the separator.",
            )
        return list(others) or [max(self._photos) + 1]

    def is_comment(self, row: Row) -> bool:
        start = row.cells[0]
        if not start.startswith("#") or row.quoted or is_file(start, self._folder) or _NO_VALUE.fullmatch(start):
            return False
        if start[1:2].strip("# ") and 0 in self._labels and is_file(row.cell(self._column), self._folder):
            if self._all_hashed:
                return False
            raise self._error(
                row, f"is {start!r} a name or a comment? Put quotes about a name, or a space after the #."
            )
        return True

    def listed(self, row: Row) -> list[Listed]:
        if any(_SWALLOWED_ROW.search(cell) for cell in row.cells):
            raise self._error(row, "a quote is opened and not closed")
        parts = [row.cell(column) for column in self._labels]
        if fault := next(filter(_NO_VALUE.fullmatch, parts), None):
            raise self._error(row, f"has {fault} where a name should be")
        label = tidy(" ".join(parts))
        if self._results:
            label = re.sub(r"^'(?=[=+@-])", "", label)  # which kept a spreadsheet from running it
            if not label:
                return []
        photos = [
            i
            for i, cell in enumerate(row.cells)
            if cell and i not in self._labels and (i in self._photos or self._is_photo(cell))
        ]
        if not photos or not label:
            raise self._error(row, f"needs a picture and a name, but has only {max(row.cells, key=len)!r}")
        surplus = any(
            cell for i, cell in enumerate(row.cells) if i >= self._width and i not in (*photos, *self._labels)
        )
        if surplus or re.fullmatch(r"(-?[\d.]+ ){2,}-?[\d.]+", label):
            raise self._error(
                row,
                "has more than a picture and a name. "
                "Put quotes about a name that holds the separator, or add a header with a 'label' column.",
            )
        return [Listed(resolved(row.cells[column], self._folder), label, self._box_of(row)) for column in photos]

    def _box_of(self, row: Row) -> Box | None:
        if not any(cells := [row.cell(column) for column in self._box]):
            return None
        if not all(re.fullmatch(r"-?\d{1,9}([.,]\d*)?", cell) for cell in cells):
            raise self._error(row, f"x, y, width and height must be pixels, not {', '.join(map(repr, cells))}")
        x, y, width, height = (float(cell.replace(",", ".")) for cell in cells)
        if min(width, height) <= 1:
            raise self._error(row, "x, y, width and height must be pixels, and not shares of the picture")
        return x, y, width, height

    def _error(self, row: Row, what: str) -> FacerecError:
        return FacerecError(f"{self._name}, line {row.line}: {what}")

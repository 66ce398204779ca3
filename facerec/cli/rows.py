"""From a job's results to printed rows and an exit status."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice

from facerec.api.rows import Result
from facerec.cli.formats import FORMATS, Row
from facerec.cli.messages import say
from facerec.inputs.pictures import Picture

BOX = "x", "y", "width", "height"


def fields(result: Result, names: Iterable[str]) -> Row:
    return {name: rounded(getattr(result, name)) for name in names}


def view_column(views: int) -> list[str]:
    return ["view"] * (views > 1)


def rounded(value: object) -> object:
    """Six figures are all that single precision supports."""
    return float(f"{value:.6g}") if isinstance(value, float) else value


def print_rows[R: Result](
    results: Iterable[R], row_of: Callable[[R], Row], columns: Sequence[str], format_name: str, timed: bool = False
) -> int:
    """Prints each row as it is ready, and its `time` if `timed`. The exit status is 1 if any picture gave an error."""
    results = iter(results)
    first = list(islice(results, 1))  # an early failure should not leave a header behind
    write, status = FORMATS[format_name]([*columns, *["time"] * timed]), 0
    for result in chain(first, results):
        if result.error:
            say(f"Error: {result.error}")
            status = 1
        write(row_of(result) | fields(result, ["time"] * timed) | ({"error": result.error} if result.error else {}))
        sys.stdout.flush()
    return status


def readable[R: Result](results: Iterable[R], errors: list[str]) -> Iterator[R]:
    """Without the error rows, which are said and added to `errors`."""
    for result in results:
        if result.error:
            say(f"Error: {result.error}")
            errors.append(result.error)
        else:
            yield result


def moment(picture: Picture) -> str:
    """What tells a frame's files from those of its video's other frames."""
    return "" if picture.time is None else f"-{picture.time:09.3f}s"


def for_each_picture[R: Result](results: Iterable[R], action: Callable[[Picture, list[R]], None] | None) -> Iterator[R]:
    """Passes the results on, after `action` has had each readable picture and the rows of its faces."""
    if action is None:
        yield from results
        return
    for (index, time), grouped in groupby(results, key=lambda result: (result.index, result.time)):
        rows = list(grouped)
        if (path := rows[0].path) and not rows[0].error:
            action(Picture.at(index, path, time), [row for row in rows if row.status != "no_face"])
        yield from rows

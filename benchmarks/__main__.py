"""python -m benchmarks [--data FOLDER] [PART...]"""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import click

from benchmarks import accuracy, installs, library, scale, speed
from benchmarks.processes import has_networks
from facerec.features.methods import BUILT_IN, METHODS

TIMINGS = {"speed": speed.tables, "scale": scale.tables, "library": library.tables, "installs": installs.tables}


@click.command()
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), help="The public face sets.")
@click.option("--method", "methods", multiple=True, type=click.Choice(list(METHODS)), help="[default: all]")
@click.argument("parts", nargs=-1, type=click.Choice([*TIMINGS, "accuracy", *accuracy.TABLES]))
def main(data: Path | None, methods: tuple[str, ...], parts: tuple[str, ...]) -> None:
    """Print the measurements as Markdown. Without --data, speed is measured on generated pictures."""
    chosen = list(methods or (METHODS if has_networks() else BUILT_IN))
    with tempfile.TemporaryDirectory() as folder:

        def measured(part: str, scratch: Path) -> Iterator[str]:
            if part in TIMINGS:
                yield from TIMINGS[part](data, scratch)
            elif data is None:
                yield "This needs the public face sets; docs/accuracy.md says how to lay them out.\n"
            else:
                with mock.patch.dict(os.environ, FACEREC_CACHE=os.path.join(folder, "faces.db")):
                    yield accuracy.TABLES[part](data, chosen, scratch)

        for asked in parts or [*TIMINGS, "accuracy"]:
            for part in accuracy.TABLES if asked == "accuracy" else [asked]:
                print(f"\n## {part}\n")
                with tempfile.TemporaryDirectory() as scratch:
                    for text in measured(part, Path(scratch)):
                        print(text, end="", flush=True)


if __name__ == "__main__":
    main()

"""python -m benchmarks [--data FOLDER] [speed] [scale] [accuracy]"""

import tempfile
from pathlib import Path

import click

from benchmarks import accuracy, scale, speed

PARTS = {"speed": speed.tables, "scale": scale.tables, "accuracy": accuracy.tables}


@click.command()
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), help="The public face sets.")
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(data: Path | None, parts: tuple[str, ...]) -> None:
    """Print the measurements as Markdown. Without --data, speed is measured on generated pictures."""
    for part in parts or PARTS:
        print(f"\n## {part}\n")
        with tempfile.TemporaryDirectory() as scratch:
            for text in PARTS[part](data, Path(scratch)):
                print(text, end="", flush=True)


if __name__ == "__main__":
    main()

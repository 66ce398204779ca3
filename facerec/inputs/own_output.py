"""How facerec knows the pictures that it wrote, so that a later run does not take them for input."""

import json
import os
from contextlib import suppress

MARKER = ".facerec-output"  # a line for each file that facerec wrote into this folder
EVERYTHING = "/"  # the line for a folder that holds nothing else; no file has this name
UNKNOWN, UNGROUPED = NO_ONE = "_unknown", "_ungrouped"  # the folders that --sort-into writes for strangers


def written_in(folder: str) -> set[str]:
    names = set()
    with suppress(OSError), open(os.path.join(folder, MARKER), "rb") as file:
        for line in file:
            with suppress(ValueError):
                names.add(str(json.loads(line)))
    return names


def note_written(folder: str, name: str) -> None:
    with open(os.path.join(folder, MARKER), "a", encoding="ascii") as file:
        file.write(json.dumps(name) + "\n")

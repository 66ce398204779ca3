"""What facerec put into a folder of albums, so that it never takes out anything else."""

import json
import os
from contextlib import suppress


class Ledger:
    """Which files facerec put into the albums, and from where. A later line overrules an earlier."""

    def __init__(self, folder: str) -> None:
        self._folder, self._path = folder, os.path.join(folder, ".facerec-albums")

    def note(self, target: str, original: str | None) -> None:
        line = json.dumps([os.path.relpath(target, self._folder), original and os.path.abspath(original)])
        with open(self._path, "a", encoding="ascii", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(line + "\n")

    def entries(self) -> list[tuple[str, str]]:
        latest: dict[str, str] = {}
        with suppress(FileNotFoundError), open(self._path, "rb") as file:
            for line in file:
                with suppress(ValueError, TypeError):
                    target, original = json.loads(line)
                    if not os.path.isabs(target) and os.pardir not in target.split(os.sep):
                        latest[os.path.normpath(os.path.join(self._folder, target))] = original
        return list(latest.items())

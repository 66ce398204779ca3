"""The pictures that PICTURE arguments name: files, folders, standard input and pictures in memory."""

import os
from collections.abc import Iterable, Iterator

from facerec.errors import FacerecError
from facerec.inputs import standard_input
from facerec.inputs.memory import InMemory, Pictures, content_of, each_given
from facerec.inputs.pictures import Picture
from facerec.inputs.walk import Walker, as_folder
from facerec.parallel.workers import Pause


class Numbering:
    """Makes the pictures of one input, each with the next index."""

    def __init__(self) -> None:
        self.count, self._folder = 0, os.getcwd()

    def picture(self, given: str | InMemory) -> Picture:
        index, self.count = self.count, self.count + 1
        if isinstance(given, str):
            return Picture(index, os.path.join(self._folder, given), given)
        return Picture(index, content_of(given, f"picture {index}"))


def stream_pictures(pictures: Pictures, passed_over: Iterable[str] = ()) -> Iterator[Picture | Pause]:
    """Lazily, and with a pause wherever standard input may keep us waiting."""
    numbering = Numbering()
    return (
        each if isinstance(each, Pause) else numbering.picture(each)
        for each in expanded(each_given(pictures), Walker(passed_over))
    )


def list_pictures(pictures: Pictures, passed_over: Iterable[str] = ()) -> list[Picture]:
    return [each for each in stream_pictures(pictures, passed_over) if isinstance(each, Picture)]


def expanded(given: Iterable[str | InMemory], walker: Walker) -> Iterator[str | InMemory | Pause]:
    """With the files of each folder, and the paths on standard input for `-`."""
    folders, found = [], False
    for argument in given:
        for each in standard_input.paths() if isinstance(argument, str) and argument == "-" else [argument]:
            if not isinstance(each, str) or not os.path.isdir(each):
                found = found or not isinstance(each, Pause)
                yield each
                continue
            folders.append(each)
            for path in walker.walk(as_folder(each)):
                found = True
                yield path
    walker.say_passed_over()
    if folders and not found:
        raise FacerecError(f"there are no pictures in {', '.join(folders[:3])}")

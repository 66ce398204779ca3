"""The pictures that PICTURE arguments name: files, folders, standard input and pictures in memory."""

import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace

from facerec.errors import FacerecError, PictureError
from facerec.extras import require
from facerec.inputs import standard_input
from facerec.inputs.formats import VIDEO, suffix_of
from facerec.inputs.memory import InMemory, Pictures, content_of, each_given
from facerec.inputs.opening import as_picture_error
from facerec.inputs.pictures import Picture
from facerec.inputs.video import VideoFrame, frame_times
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

    def frames(self, path: str, every: float | None) -> Iterator[Picture]:
        """Of a video; or one picture that says why there are none."""
        picture = self.picture(path)
        try:
            if every is None:
                raise PictureError(f"{path} is a video; give --every SECONDS to read its frames")
            with as_picture_error(path):
                times = frame_times(str(picture.content), every)
        except PictureError as error:
            yield replace(picture, content=error)
            return
        for time in times:  # they share their video's index
            yield replace(picture, content=VideoFrame(str(picture.content), time), time=time)


def stream_pictures(pictures: Pictures, every: float | None = None) -> Iterator[Picture | Pause]:
    """Lazily, and with a pause wherever standard input may keep us waiting. A video gives a frame `every` so often."""
    if every is not None:
        if not 0 < every < math.inf:
            raise FacerecError(f"--every must be a number of seconds above 0, not {every}")
        require("av", "video")
    return _numbered(expanded(each_given(pictures), Walker(videos=every is not None)), every)


def _numbered(given: Iterable[str | InMemory | Pause], every: float | None) -> Iterator[Picture | Pause]:
    numbering = Numbering()
    for each in given:
        if isinstance(each, str) and suffix_of(each) in VIDEO:
            yield from numbering.frames(each, every)
        else:
            yield each if isinstance(each, Pause) else numbering.picture(each)


def list_pictures(pictures: Pictures, every: float | None = None) -> list[Picture]:
    return [each for each in stream_pictures(pictures, every) if isinstance(each, Picture)]


def list_files(arguments: Iterable[str], passed_over: Iterable[str], videos: bool) -> list[str]:
    return [each for each in expanded(arguments, Walker(passed_over, videos)) if isinstance(each, str)]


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

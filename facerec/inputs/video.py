"""A video's frames, upright, at given times. They need the `video` extra."""

import os
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

from PIL import Image

from facerec.extras import require

FAR = 5  # seconds ahead, from which seeking is quicker than decoding on
_latest = threading.local()


class VideoFrame(NamedTuple):
    path: str
    time: float  # seconds from the first frame

    def image(self) -> Image.Image:
        """A thread keeps its latest video open, since each frame is decoded from those before it."""
        status = os.stat(self.path)
        video = os.getpid(), self.path, status.st_size, status.st_mtime_ns  # a forked worker must open its own
        if getattr(_latest, "video", None) != video:
            _latest.cursor, _latest.video = _Cursor(self.path), video
        cursor: _Cursor = _latest.cursor
        return cursor.image_at(self.time)


def _open(path: str) -> Any:
    # A file may be a playlist that names other places; only files are read.
    container = require("av", "video").open(path, options={"protocol_whitelist": "file"})
    if not container.streams.video:
        container.close()
        raise ValueError("it has no pictures in it")
    return container


def frame_times(path: str, every: float) -> Iterator[float]:
    with _open(path) as container:
        stream = container.streams.video[0]
        if stream.duration or container.duration:
            seconds = float(stream.duration * stream.time_base) if stream.duration else container.duration / 1e6
        else:  # a recording that was cut short does not say
            seconds = max(
                (float(packet.pts * stream.time_base) for packet in container.demux(stream) if packet.pts), default=0
            )
        every = max(every, float(1 / (stream.guessed_rate or 1000)))  # no frame twice
    return (round(step * every, 3) for step in range(max(int(seconds / every - 1e-6), 0) + 1))


class _Cursor:
    def __init__(self, path: str) -> None:
        self._container = _open(path)
        self._stream = self._container.streams.video[0]
        self._start = self._stream.start_time or 0
        self._frames = self._container.decode(self._stream)
        self._shown, self._next = next(self._frames), next(self._frames, None)

    def image_at(self, time: float) -> Image.Image:
        """The frame that is on show at that time."""
        if not self._time(self._shown) <= time < self._time(self._shown) + FAR and (
            time or self._time(self._shown) > 0
        ):
            self._container.seek(self._start + int(time / self._stream.time_base), stream=self._stream)
            self._frames = self._container.decode(self._stream)
            self._shown, self._next = next(self._frames, self._shown), next(self._frames, None)
        while self._next is not None and self._time(self._next) <= time + 1e-3:
            self._shown, self._next = self._next, next(self._frames, None)
        image: Image.Image = self._shown.to_image()
        if (wide := self._stream.sample_aspect_ratio or 1) != 1:
            image = image.resize((round(image.width * wide), image.height))
        return image.rotate(self._shown.rotation, expand=True) if self._shown.rotation else image

    def _time(self, frame: Any) -> float:
        return float(((frame.pts or 0) - self._start) * self._stream.time_base)

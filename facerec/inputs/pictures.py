"""A picture: where it stands among the input, and a way to open it."""

import os
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from PIL import Image

from facerec.errors import PictureError
from facerec.inputs.decoding import Content, OpenPicture
from facerec.inputs.opening import as_picture_error
from facerec.inputs.video import VideoFrame

USUAL_BYTES, USUAL_PIXELS = 12_000, 62_500  # of a picture whose weight is 1
FRAME_WEIGHT = 4  # frames are large, but those in one batch share their decoding


@dataclass(frozen=True, slots=True)
class Picture:
    index: int  # its place in the input, from 0
    content: Content | VideoFrame | PictureError = field(
        repr=False
    )  # a path here is absolute, since workers have other folders
    path: str | None = None  # as it was given
    time: float | None = None  # seconds into a video

    @classmethod
    def at(cls, index: int, path: str, time: float | None = None) -> Self:
        """The picture that a row is of."""
        return cls(index, path if time is None else VideoFrame(path, time), path, time)

    @property
    def name(self) -> str:
        """What messages call it."""
        return f"picture {self.index}" if self.path is None else self.path

    def open(self, colour: bool = False) -> OpenPicture:
        if isinstance(self.content, PictureError):
            raise self.content
        if isinstance(self.content, VideoFrame):
            with as_picture_error(self.name):
                return OpenPicture(self.content.image(), self.name, colour)
        return OpenPicture(self.content, self.name, colour)

    def sort_key(self) -> tuple[str, int]:
        """For an order that does not depend on the input's."""
        if isinstance(self.content, Image.Image):
            row = self.content.height // 2
            return "", zlib.crc32(self.content.crop((0, row, self.content.width, row + 1)).tobytes())
        return self.path or "", zlib.crc32(self.content) if isinstance(self.content, bytes) else 0

    def weight(self) -> float:
        """How many small pictures' worth of work it is."""
        if isinstance(self.content, VideoFrame):
            return FRAME_WEIGHT
        if isinstance(self.content, Image.Image):
            return max(self.content.width * self.content.height / USUAL_PIXELS, 1)
        if isinstance(self.content, str):
            with suppress(OSError, ValueError):
                return max(os.path.getsize(self.content) / USUAL_BYTES, 1)
        return max(len(self.content) / USUAL_BYTES, 1) if isinstance(self.content, bytes) else 1

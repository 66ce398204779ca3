"""Decoding pictures: upright, eight bits a channel, and no larger than the job needs."""

import math
from contextlib import ExitStack
from typing import BinaryIO, Self

from PIL import Image

from facerec.arrays import Size
from facerec.inputs.formats import suffix_of
from facerec.inputs.opening import (
    SIDEWAYS,
    as_picture_error,
    binary_file,
    check_size,
    further_pages,
    open_image,
    turn_of,
)
from facerec.inputs.samples import decoded, eight_bit

type Content = str | bytes | Image.Image  # a path, the bytes of a file, or upright pixels


class OpenPicture:
    """A picture that is decoded on demand. `size` is that of the upright, full-size picture."""

    def __init__(self, content: Content, name: str, colour: bool = False) -> None:
        self.name, self._mode, self._open = name, "RGB" if colour else "L", ExitStack()
        self._decoded: tuple[Image.Image, float] | None = None
        self.size: Size
        self.further_pages = 0
        with as_picture_error(name), ExitStack() as opening:
            if isinstance(content, Image.Image):
                self.size, self._decoded = content.size, (eight_bit(content, self._mode), 1.0)
                return
            self._file = opening.enter_context(binary_file(content))
            self._suffix = suffix_of(content) if isinstance(content, str) else ""
            self._image = opening.enter_context(open_image(self._file, self._suffix))
            self._stored, self.further_pages = self._image.size, further_pages(self._image)
            # Asking a PNG for its orientation decodes it, and its samples may have to be read in another way.
            self._turn = turn_of(open_image(self._file) if self._is_wide_png() else self._image)
            self.size = (self._stored[1], self._stored[0]) if self._turn in SIDEWAYS else self._stored
            self._open = opening.pop_all()

    def _is_wide_png(self) -> bool:
        return self._image.format == "PNG" and any("16" in str(tile.args) for tile in getattr(self._image, "tile", []))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def at_least(self, scale: float) -> tuple[Image.Image, float]:
        """The picture at `scale` or finer (full size at most), and the scale that it has. JPEG decodes faster small."""
        scale = min(scale, 1)
        if self._decoded is None or self._decoded[1] < scale:

            def reopen(file: BinaryIO) -> Image.Image:
                image = open_image(file, self._suffix)
                self._draft(image, scale)
                return image

            with as_picture_error(self.name):
                image = open_image(self._file, self._suffix) if self._decoded else self._image
                reached = self._draft(image, scale)
                image = decoded(image, self._file, reopen, self._mode)
                self._decoded = image if self._turn is None else image.transpose(self._turn), reached
        return self._decoded

    def _draft(self, image: Image.Image, scale: float) -> float:
        if image.format not in ("JPEG", "MPO"):  # a HEIC's draft is its thumbnail, which may be stale
            return 1.0
        drafted = image.draft(self._mode, (math.ceil(self._stored[0] * scale), math.ceil(self._stored[1] * scale)))
        return drafted[1][2] / self._stored[0] if drafted else 1.0

    def scaled(self, scale: float) -> Image.Image:
        image, _ = self.at_least(scale)
        size = max(round(self.size[0] * scale), 1), max(round(self.size[1] * scale), 1)
        return image if image.size == size else image.resize(size, Image.Resampling.BILINEAR, reducing_gap=2)

    def fitted(self, size: Size) -> Image.Image:
        """The largest central part that has the shape of `size`, at that size."""
        image, _ = self.at_least(max(size[0] / self.size[0], size[1] / self.size[1]))
        if image.size == size:
            return image
        from PIL import ImageOps

        return ImageOps.fit(image, size, Image.Resampling.BILINEAR)


def upright_copy(image: Image.Image) -> Image.Image:
    """A caller's image as its file would have been read. Theirs stays as it is."""
    check_size(image.size)
    turn = turn_of(image)
    return image.copy() if turn is None else image.transpose(turn)

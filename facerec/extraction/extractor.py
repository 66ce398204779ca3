"""The per-picture work: decode, find and cut out the faces, and describe them."""

import time
from collections.abc import Iterable, Iterator
from itertools import chain, islice, tee
from typing import NamedTuple

from facerec.arrays import blocks
from facerec.detection.finder import FaceFinder
from facerec.errors import PictureError
from facerec.extraction.framing import Framing
from facerec.extraction.records import FaceRecord, PictureRecord, faces_in, pixels_of
from facerec.features.describer import Describer, in_grey
from facerec.geometry import Face
from facerec.inputs.decoding import OpenPicture
from facerec.inputs.pictures import Picture
from facerec.notices import count, listed, log
from facerec.parallel.workers import BATCH, Pause, Workers, batched
from facerec.version import __version__

LONG_RUN = 60  # seconds


class FaceExtractor(NamedTuple):
    finder: FaceFinder
    framing: Framing | None = None  # None: faces are only found
    describer: Describer | None = None  # None: no features are wanted
    colour: bool = False  # whether to give the faces' pixels in colour
    cache: str | None = None  # the file that remembers its records

    def extract(
        self, pictures: Iterable[Picture | Pause], workers: Workers, gather: int = 0, pixels: bool = True
    ) -> Iterator[list[PictureRecord]]:
        """A record for each picture, in order, in batches of `gather` if that is more than usual.

        Without `pixels`, faces that have features may lack them.
        """
        traits = self.describer.traits if self.describer else None
        threads = traits.threads if traits else self.finder.threads  # which spare loading a network again
        light = self.framing and self.framing.mode != "detect" and not (traits and traits.features)
        size = max(gather, 4 if threads else BATCH * (4 if light else 1))

        def extracted(some: Iterable[Picture | Pause], workers: Workers) -> Iterator[list[PictureRecord]]:
            return workers.map(self.batch, some, size, threads)

        if not self.cache:
            return _with_notices(extracted(pictures, workers), cached=False)
        from facerec.extraction.cache import Cache

        wanted = self.framing if pixels or not (traits and traits.features) else None
        shape = (*wanted.size[::-1], *[3] * self.colour) if wanted else None
        cache = Cache(self.cache, self._reading(), shape)
        if not self.framing or (traits and traits.embeds):
            return _with_notices(cache.through(extracted, pictures, workers), cached=True)
        # These will go through a PCA, whose rounding must be as it is without the cache.
        ours, theirs = (pictures, pictures) if isinstance(pictures, list) else tee(pictures)
        records = chain.from_iterable(cache.through(extracted, theirs, workers))
        return _with_notices(_regrouped(records, batched(ours, size)), cached=True)

    def _reading(self) -> str:
        """Differs whenever the records might."""
        import hashlib

        describer, finder = self.describer, self.finder
        network, shipped = (describer.context.network, describer.traits.shipped) if describer else (None, None)
        method = describer and (describer.method, network and network.sha256, shipped and shipped())
        parts = (
            finder.detector.identity(),
            finder.min_size and float(finder.min_size),
            finder.any_angle,
            self.framing,
            method,
            self.colour,
        )
        return f"{__version__} {hashlib.sha256(repr(parts).encode()).hexdigest()[:24]}"

    def at(self, picture: Picture, face: Face) -> PictureRecord:
        """The record of a face whose place is known."""
        return self.batch([picture], face)[0]

    def batch(self, pictures: list[Picture], known: Face | None = None) -> list[PictureRecord]:
        traits = self.describer.traits if self.describer else None
        colour = self.colour or bool(traits and traits.colour) or self.finder.detector.colour
        parts = (self._records(pictures[some], colour, known) for some in blocks(len(pictures), BATCH))
        records = list(chain.from_iterable(parts))
        faces = faces_in(records) if self.framing else []
        if faces and self.describer and self.describer.traits.features:
            for face, features in zip(faces, self.describer.describe(pixels_of(faces)), strict=True):
                face.described = features
        if faces and self.describer:
            for face, blank in zip(faces, self.describer.blank(pixels_of(faces)).tolist(), strict=True):
                face.blank = blank
        if faces and colour and not self.colour:
            for face, pixels in zip(faces, in_grey(pixels_of(faces)), strict=True):
                face.pixels = pixels
        return records

    def _records(self, pictures: list[Picture], colour: bool, known: Face | None) -> list[PictureRecord]:
        records = [PictureRecord(picture.index, picture.path, picture.name, picture.time) for picture in pictures]
        small: dict[PictureRecord, OpenPicture] = {}
        for picture, record in zip(pictures, records, strict=True):
            try:
                with picture.open(colour) as opened:
                    record.size, record.further_pages = opened.size, opened.further_pages
                    if self.framing and known:
                        record.faces = [FaceRecord(known, pixels=self.framing.aligned(opened, [known])[0])]
                    elif self.framing and not self.framing.searches(opened.size):
                        record.faces = self.framing.cut(opened, None)
                    elif self.finder.is_small(opened):
                        opened.at_least(1)  # from here on it needs no file, and cannot fail
                        small[record] = opened
                    else:
                        record.faces = self._cut(opened, self.finder.faces(opened))
            except PictureError as error:
                record.error = str(error)
        if small:
            for record, faces in zip(small, self.finder.faces_in_small(list(small.values())), strict=True):
                record.faces = self._cut(small[record], faces)
        for record in records:
            for face in record.faces:
                face.picture = record.index, record.time
        return records

    def _cut(self, picture: OpenPicture, faces: list[Face]) -> list[FaceRecord]:
        return self.framing.cut(picture, faces) if self.framing else list(map(FaceRecord, faces))


def _regrouped(records: Iterator[PictureRecord], like: Iterator[list[Picture]]) -> Iterator[list[PictureRecord]]:
    yield from (list(islice(records, len(batch))) for batch in like if batch)
    next(records, None)  # closes the cache


def _with_notices(batches: Iterator[list[PictureRecord]], cached: bool) -> Iterator[list[PictureRecord]]:
    pages, start = dict[str, int](), time.monotonic()
    for batch in batches:
        pages |= {record.name: record.further_pages for record in batch if record.further_pages}
        yield batch
    if not cached and time.monotonic() - start > LONG_RUN:
        log.info("With --cache FILE, the next run over these pictures would not read them again.")
    if pages:
        unread = count(sum(pages.values()), "further page")
        log.warning("Passed over %s, since only a file's first is read: %s", unread, listed(pages, 3))

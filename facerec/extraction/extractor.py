"""The per-picture work: decode, find and cut out the faces, and describe them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from facerec.detection.finder import FaceFinder
from facerec.errors import PictureError
from facerec.extraction.framing import Framing
from facerec.extraction.records import FaceRecord, PictureRecord, faces_in, pixels_of
from facerec.features.describer import Describer, in_grey
from facerec.inputs.pictures import Picture
from facerec.notices import count, listed, log
from facerec.parallel.workers import BATCH, Pause, Workers


@dataclass(frozen=True)
class FaceExtractor:
    finder: FaceFinder
    framing: Framing | None = None  # None: faces are only found
    describer: Describer | None = None  # None: no features are wanted
    colour: bool = False  # whether to give the faces' pixels in colour

    def extract(
        self, pictures: Iterable[Picture | Pause], workers: Workers, gather: int = 0
    ) -> Iterator[list[PictureRecord]]:
        """A record for each picture, in order, in batches of `gather` if that is more than usual."""
        traits = self.describer.traits if self.describer else None
        # Threads spare loading a network again.
        if traits.threads if traits else self.finder.threads:
            return _counting_pages(workers.map(self.batch, pictures, max(gather, 4), threads=True))
        light = self.framing and self.framing.mode != "detect" and not (traits and traits.features)
        return _counting_pages(workers.map(self.batch, pictures, max(gather, BATCH * (4 if light else 1))))

    def batch(self, pictures: list[Picture]) -> list[PictureRecord]:
        traits = self.describer.traits if self.describer else None
        colour = self.colour or bool(traits and traits.colour) or self.finder.detector.colour
        records = [self._record(picture, colour) for picture in pictures]
        faces = faces_in(records) if self.framing else []
        if faces and self.describer and self.describer.traits.features:
            for face, features in zip(faces, self.describer.describe(pixels_of(faces)), strict=True):
                face.described = features
        if faces and colour and not self.colour:
            for face, pixels in zip(faces, in_grey(pixels_of(faces)), strict=True):
                face.pixels = pixels
        return records

    def _record(self, picture: Picture, colour: bool) -> PictureRecord:
        record = PictureRecord(picture.index, picture.path, picture.name, picture.time)
        try:
            with picture.open(colour) as opened:
                record.size, record.further_pages = opened.size, opened.further_pages
                if self.framing:
                    record.faces = self.framing.cut(opened, self.finder)
                else:
                    record.faces = [FaceRecord(face) for face in self.finder.faces(opened)]
        except PictureError as error:
            record.error = str(error)
        for face in record.faces:
            face.picture = picture.index
        return record


def _counting_pages(batches: Iterator[list[PictureRecord]]) -> Iterator[list[PictureRecord]]:
    pages: dict[str, int] = {}
    for batch in batches:
        pages |= {record.name: record.further_pages for record in batch if record.further_pages}
        yield batch
    if pages:
        unread = count(sum(pages.values()), "further page")
        log.warning("Passed over %s, since only a file's first is read: %s", unread, listed(pages, 3))

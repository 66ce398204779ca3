"""Reading a photo's named faces, from its sidecar or from itself."""

import os
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from typing import NamedTuple

from facerec.arrays import Size
from facerec.errors import PictureError
from facerec.inputs.formats import suffix_of
from facerec.inputs.names import tidy
from facerec.inputs.opening import SIDEWAYS, TURNS, as_picture_error, binary_file, open_image, orientation_of
from facerec.inputs.xmp.packet import MAX_BYTES, RDF, Node, children, field, items, parse, struct

MWG, AREA = "http://www.metadataworkinggroup.com/schemas/regions/", "http://ns.adobe.com/xmp/sType/Area#"
DIMENSIONS = "http://ns.adobe.com/xap/1.0/sType/Dimensions#"
_MICROSOFT = "http://ns.microsoft.com/photo/1.2/t/"
GUESS = "Named by facerec: "  # and then the name, in a region's description. Whoever changes the name makes it theirs.


class Region(NamedTuple):
    """In shares of the upright picture."""

    name: str
    centre: complex
    width: float
    height: float

    def covers(self, other: Region) -> bool:
        offset = self.centre - other.centre
        return (
            abs(offset.real) < max(self.width, other.width) / 2
            and abs(offset.imag) < max(self.height, other.height) / 2
        )

    def turned(self, orientation: int) -> Region:
        """From the stored pixels to the upright picture, under that EXIF orientation."""
        x, y = (self.centre.imag, self.centre.real) if orientation > 4 else (self.centre.real, self.centre.imag)
        centre = complex(1 - x if orientation in (2, 3, 6, 7) else x, 1 - y if orientation in (3, 4, 7, 8) else y)
        return Region(self.name, centre, *((self.height, self.width) if orientation > 4 else (self.width, self.height)))


class Tags(NamedTuple):
    document: Node
    size: Size  # of the upright picture
    orientation: int
    sidecars: list[str]  # that were read
    elsewhere: Sequence[Region] = ()  # named by people in a place that `document` hides


def sidecar_of(photo: str) -> str:
    """The one that is there, in either letter case, or else the one to write."""
    return next((path for path in (f"{photo}.xmp", f"{photo}.XMP") if os.path.isfile(path)), f"{photo}.xmp")


def read_tags(photo: str) -> Tags:
    """From `photo.jpg.xmp`, or else `photo.xmp`, or else the photo."""
    with as_picture_error(photo), binary_file(photo) as file, open_image(file, suffix_of(photo)) as image:
        orientation, size = orientation_of(image), image.size
        embedded = image.info.get("xmp") or image.info.get("XML:com.adobe.xmp", "").encode()
        if image.format not in ("TIFF", "HEIF") and TURNS.get(orientation) in SIDEWAYS:  # those two arrive turned
            size = size[1], size[0]
    stem = os.path.splitext(photo)[0]
    sidecars = [path for path in (sidecar_of(photo), sidecar_of(stem)) if os.path.isfile(path)]
    documents = list(map(_read_sidecar, sidecars))
    with suppress(PictureError) if documents else nullcontext():
        documents.append(parse(embedded, f"the metadata of {photo}"))
    tags = Tags(documents[0], size, orientation, sidecars)
    # Where people have named no one, facerec's guesses must not hide the names that they set elsewhere.
    for document in documents[1:]:
        if not named_by_people(tags):
            tags = tags._replace(elsewhere=named_by_people(Tags(document, size, orientation, [])))
    return tags


def _read_sidecar(path: str) -> Node:
    with as_picture_error(path), open(path, "rb") as file:
        data = file.read(MAX_BYTES + 1)
    return parse(data, path)


def adopt(document: Node, prop: Node) -> Node:
    """Copies a property of another document into a description of its own, with the prefixes that it was under."""
    (top, *_), node = document.getElementsByTagNameNS(RDF, "RDF"), prop.parentNode
    description = top.appendChild(document.createElementNS(RDF, f"{top.prefix}:Description"))
    about = next((each.getAttributeNS(RDF, "about") for each in children(top, RDF, "Description")), "")
    description.setAttributeNS(RDF, f"{top.prefix}:about", about)
    while node.attributes is not None:
        for name, value in node.attributes.items():
            if name.startswith("xmlns:") and not description.hasAttribute(name):
                description.setAttribute(name, value)
        node = node.parentNode
    return description.appendChild(document.importNode(prop, True))


def is_guess(item: Node) -> bool:
    return field(item, MWG, "Description") == GUESS + field(item, MWG, "Name")


def stored_orientation(tags: Tags) -> int:
    """That of the pixels which MWG's regions lie on. Some programs put them on the upright picture, and say so."""
    for dimensions in tags.document.getElementsByTagNameNS(MWG, "AppliedToDimensions"):
        with suppress(ValueError):
            width, height = (float(field(dimensions, DIMENSIONS, side)) for side in "wh")
            if tags.orientation > 4 and (width - height) * (tags.size[0] - tags.size[1]) > 0:
                return 1
    return tags.orientation


def named_by_people(tags: Tags) -> list[Region]:
    """Without facerec's own guesses. digiKam writes each face in both ways, and it counts once."""
    regions, orientation = list[Region](), stored_orientation(tags)
    for item in items(tags.document, MWG, "RegionList"):
        with suppress(ValueError, IndexError):
            area = children(struct(item), MWG, "Area")[0]
            x, y, width, height = (float(field(area, AREA, name)) for name in "xywh")
            if field(item, MWG, "Type").lower() in ("face", "") and not is_guess(item):
                regions.append(Region(tidy(field(item, MWG, "Name")), complex(x, y), width, height).turned(orientation))
    theirs = {region.name for region in regions}
    for item in items(tags.document, _MICROSOFT + "RegionInfo#", "Regions"):
        with suppress(ValueError):
            x, y, width, height = map(float, field(item, _MICROSOFT + "Region#", "Rectangle").split(","))
            if (name := tidy(field(item, _MICROSOFT + "Region#", "PersonDisplayName"))) not in theirs:
                regions.append(Region(name, complex(x + width / 2, y + height / 2), width, height))
    sound = [each for each in regions if each.name and abs(each.centre) < 2 and 0 < min(each[2:]) <= max(each[2:]) < 2]
    return [*sound, *tags.elsewhere]

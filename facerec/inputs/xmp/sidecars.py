"""Writing named faces to a sidecar, among whatever it holds already."""

import re
from collections.abc import Iterable
from xml.dom import minidom
from xml.sax.saxutils import escape

from facerec.audience import Audience
from facerec.files import locked, replacing
from facerec.inputs.xmp.packet import RDF, Node, children, field, items, parse, struct
from facerec.inputs.xmp.regions import (
    AREA,
    DIMENSIONS,
    GUESS,
    MWG,
    Region,
    Tags,
    adopt,
    is_guess,
    named_by_people,
    read_tags,
    sidecar_of,
    stored_orientation,
)

_UNDOING = {6: 8, 8: 6}  # every other orientation undoes itself
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_NAMESPACES = f'xmlns:rdf="{RDF}" xmlns:mwg-rs="{MWG}" xmlns:stArea="{AREA}" xmlns:stDim="{DIMENSIONS}"'


def write_sidecar(photo: str, faces: Iterable[tuple[str, tuple[float, ...] | None]], audience: Audience) -> bool:
    """Replaces facerec's earlier guesses by these names and boxes, and says whether that changed anything.

    A face that a person has named keeps that name. A new sidecar starts from the tags that it would hide.
    """
    with locked(sidecar_of(photo)):
        tags = read_tags(photo)
        before, theirs, (width, height) = tags.document.toxml(), named_by_people(tags), tags.size
        for item in filter(is_guess, list(items(tags.document, MWG, "RegionList"))):
            item.parentNode.removeChild(item)
        for region in tags.elsewhere:
            _insert(tags, region, guess=False)
        for name, box in faces:
            x, y, across, down = box or (0, 0, width, height)
            region = Region(
                name, complex((x + across / 2) / width, (y + down / 2) / height), across / width, down / height
            )
            if not any(map(region.covers, theirs)):
                _insert(tags, region, guess=True)
        # A document that is read back has its attributes in another order than one that was just built.
        after = parse(tags.document.toxml().encode(), photo).toxml()
        if after == before:
            return False
        with replacing(sidecar_of(photo), audience & Audience.of(tags.sidecars)) as file:
            file.write(b"".join(node.toxml().encode() + b"\n" for node in tags.document.childNodes))
    return True


def _insert(tags: Tags, region: Region, guess: bool) -> None:
    orientation = stored_orientation(tags)
    name, centre, width, height = region.turned(_UNDOING.get(orientation, orientation))
    name = escape(_NOT_IN_XML.sub("\ufffd", name))
    description = f"<mwg-rs:Description>{GUESS}{name}</mwg-rs:Description>" if guess else ""
    item = _built(f"""<rdf:li {_NAMESPACES} rdf:parseType="Resource">
 <mwg-rs:Name>{name}</mwg-rs:Name><mwg-rs:Type>Face</mwg-rs:Type>{description}
 <mwg-rs:Area stArea:x="{centre.real:.5f}" stArea:y="{centre.imag:.5f}"
  stArea:w="{width:.5f}" stArea:h="{height:.5f}" stArea:unit="normalized"/>
</rdf:li>""")
    bag = _bag(tags, orientation)
    # An older digiKam stops at the first region with no name, so these go before any such.
    nameless = (each for each in children(bag, RDF, "li") if not field(each, MWG, "Name"))
    bag.insertBefore(tags.document.importNode(item, True), next(nameless, None))


def _bag(tags: Tags, orientation: int) -> Node:
    """The list of regions, with whatever it lacks put about it."""
    document, (width, height) = tags.document, tags.size[::-1] if orientation > 4 else tags.size
    regions = next(iter(document.getElementsByTagNameNS(MWG, "Regions")), None)
    regions = struct(regions or adopt(document, _built(f'<mwg-rs:Regions {_NAMESPACES} rdf:parseType="Resource"/>')))
    # Immich ignores regions without the dimensions.
    parts = {
        "AppliedToDimensions": f"<mwg-rs:AppliedToDimensions {_NAMESPACES} "
        f'stDim:w="{width}" stDim:h="{height}" stDim:unit="pixel"/>',
        "RegionList": f"<mwg-rs:RegionList {_NAMESPACES}/>",
    }
    for name, text in parts.items():
        if not children(regions, MWG, name):
            regions.appendChild(document.importNode(_built(text), True))
    listing = children(regions, MWG, "RegionList")[0]
    bags = children(listing, RDF, "Bag") + children(listing, RDF, "Seq")
    return bags[0] if bags else listing.appendChild(document.importNode(_built(f'<rdf:Bag xmlns:rdf="{RDF}"/>'), True))


def _built(text: str) -> Node:
    return minidom.parseString(text).documentElement

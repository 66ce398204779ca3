"""An XMP packet as a document whose prefixes, comments and wrapper survive a change. It is not trusted."""

from collections.abc import Iterator
from typing import Any
from xml.dom import minidom
from xml.parsers import expat

from facerec.errors import PictureError

MAX_BYTES, MAX_DEPTH = 16_000_000, 100
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_EMPTY = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{RDF}"/></x:xmpmeta>
<?xpacket end="w"?>""".encode()
Node = Any  # minidom's own types cannot say what a node's children are


def parse(data: bytes | None, name: str) -> Node:
    data, depth = (data or b"").rstrip(b"\0 \r\n") or _EMPTY, 0

    def refuse(*_: object) -> None:
        raise ValueError("it declares a document type, or nests too deeply")

    def step(by: int) -> None:
        nonlocal depth
        depth += by
        if depth > MAX_DEPTH:
            refuse()

    try:
        if len(data) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES // 10**6} MB")
        # Entities, which can expand without end or name other files, need a document type. XMP has none.
        checker = expat.ParserCreate()
        checker.StartDoctypeDeclHandler = refuse
        checker.StartElementHandler, checker.EndElementHandler = lambda *_: step(1), lambda *_: step(-1)
        checker.Parse(data, True)
        document = minidom.parseString(data)
        if not document.getElementsByTagNameNS(RDF, "RDF"):
            raise ValueError("it holds no RDF")
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise PictureError(f"{name} is not usable XMP: {error}") from None
    return document


def children(node: Node, namespace: str, name: str) -> list[Node]:
    return [each for each in node.childNodes if (each.namespaceURI, each.localName) == (namespace, name)]


def struct(node: Node) -> Node:
    """What holds a structure's fields: the node itself, or a description inside it."""
    return next(iter(children(node, RDF, "Description")), node)


def field(node: Node, namespace: str, name: str) -> str:
    """A field's text, which may be an attribute or an element."""
    texts = (
        text.data
        for each in children(struct(node), namespace, name)
        for text in each.childNodes
        if hasattr(text, "wholeText")
    )
    return str(struct(node).getAttributeNS(namespace, name) or "".join(texts))


def items(document: Node, namespace: str, name: str) -> Iterator[Node]:
    for listing in document.getElementsByTagNameNS(namespace, name):
        for container in children(listing, RDF, "Bag") + children(listing, RDF, "Seq"):
            yield from children(container, RDF, "li")

"""People's names: when two are the same, and what a file's name says."""

import os
import re
import unicodedata

_NUMBERING = re.compile(r"([ _.-]+\d+|\s*\(\d+\))$")
_VARIANT = re.compile(r"(?<=\d)\.[^\W\d]+$")  # subject01.happy.gif
_CAMERA_PREFIXES = (
    r"(fb_|mv)?img(_e)?|mg|dsc[a-z]?|pxl|p\d{5}|gopr|dji|win|signal|received|snapchat|whatsapp image"
    r"|image|pic|picture|photo( on)?|scan|frame|face|screen ?shot( from)?"
)
_CAMERA_NAME = re.compile(rf"[\W\d_]*(({_CAMERA_PREFIXES})([\W_]*\d.*)?)?", re.IGNORECASE)


def tidy(name: str) -> str:
    """Accents composed, as macOS does not store them, and runs of white space made one."""
    return " ".join(unicodedata.normalize("NFC", name).replace("\0", " ").split())


def key(name: str) -> str:
    """Names with the same key are the same person."""
    return tidy(name).casefold()


def from_file_name(path: str) -> str | None:
    """`alice` for `alice_2.jpg`; None for a name such as `7.jpg` or `IMG_0042.jpg`, which says nothing."""
    stem = os.path.splitext(os.path.basename(path))[0]
    return None if _CAMERA_NAME.fullmatch(stem) else _NUMBERING.sub("", _VARIANT.sub("", stem))

"""People's names, and when two are the same."""

import re
import unicodedata

_JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"  # invisible, but part of how some scripts are spelled
_SAME_MARKS = str.maketrans("\u2018\u2019\u02bc\u2010\u2013", "'''--", _JOINERS + "\ufe0e\ufe0f")
PLACEHOLDER = re.compile(
    r"group-\d+(-[0-9a-f]{6})?(~\d+)?", re.IGNORECASE
)  # what `cluster` calls a group that has no name yet


def visible(text: str) -> str:
    """Without the marks that come along when text is copied from a page or a chat."""
    if text.isascii():
        return text
    return "".join(each for each in text if each in _JOINERS or unicodedata.category(each) != "Cf")


def tidy(name: str) -> str:
    """Accents composed, as macOS does not store them, and runs of white space made one."""
    return " ".join(unicodedata.normalize("NFC", visible(name)).replace("\0", " ").split()).strip(_JOINERS + " ")


def key(name: str) -> str:
    """Names with the same key are the same person."""
    return tidy(unicodedata.normalize("NFKC", name).translate(_SAME_MARKS)).casefold()

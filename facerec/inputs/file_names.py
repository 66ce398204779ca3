"""Who loose pictures show, by what their files and folders are called. Where that is ambiguous, the faces decide."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise

from facerec.errors import FacerecError
from facerec.inputs.names import key
from facerec.notices import count, log

# Whether most of these pairs of pictures are each one person. None if their faces do not say.
type Judge = Callable[[list[tuple[str, str]]], bool | None]

_COPY = re.compile(r"(\s*\(\d+\)|[ _-]+copy( \d+)?)+$", re.IGNORECASE)
_VARIANT = re.compile(r"(?<=\d)\.[^\W\d]+$")  # subject01.happy.gif
_DATE = re.compile(
    r"(?<!\d)((19|20)\d\d([-_.]?)[01]\d\3[0-3]\d|\d\d?([-_.])\d\d?\4(19|20)\d\d)(([ _T-]| at )\d[\d_.:-]{3,})?(?!\d)"
)
_NUMBERED = re.compile(r"(.*?[^\W_]|.*?\))(?:([ _.#-]+)|(?<!\d))(\d+)")
_CAMERA_PREFIXES = (
    r"(fb_|mv)?img(_e)?|mg|dsc[a-z]?|pxl|p\d{5}|gopr|dji|win|signal|received|snapchat|whatsapp image"
    r"|image|pic|picture|photo( on)?|scan|frame|face|screen ?shot( from)?"
)
_CAMERA_NAME = re.compile(rf"[\W\d_]*({_CAMERA_PREFIXES})([\W_]*\d.*)?", re.IGNORECASE)
_DCF_NAME = re.compile(r"([A-Z\d_]{4})\d{4}")  # how the DCF standard has any camera name its files
_TWO_NUMBERS = re.compile(r"\d+[ _.-]\d+")


def stem_of(path: str) -> str | None:
    """A file's name without its dates and marks of a copy. None for one such as `7.jpg` or `IMG_0042.jpg`."""
    whole = os.path.splitext(os.path.basename(path))[0]
    stem = _DATE.sub("", _COPY.sub("", _VARIANT.sub("", whole))).strip(" _.-")
    wordless = not re.search(r"[^\W\d_]", stem) and not _TWO_NUMBERS.fullmatch(stem)
    return None if wordless or _CAMERA_NAME.fullmatch(whole) or _CAMERA_NAME.fullmatch(stem) else stem


def by_file_names(paths: list[str], known: Iterable[str], judge: Judge) -> dict[str, str | None]:
    """A name for each picture. A number at its end may count one person's photos, or be part of who it is."""
    stems = {path: stem_of(path) for path in paths}
    firsts = {stem: path for path, stem in reversed(stems.items()) if stem}
    sure = {*map(key, known), *map(key, firsts)}
    styles = defaultdict[bool, dict[str, list[re.Match[str]]]](lambda: defaultdict(list))
    names: dict[str | None, str | None] = {stem: stem for stem in firsts}
    for stem in reversed(firsts):
        if match := _NUMBERED.fullmatch(stem):
            if key(match[1]) in sure:
                names[stem] = match[1]
            else:
                styles[bool(match[2])][key(match[1])].append(match)
    for parted, series in styles.items():
        pairs = [(firsts[a[0]], firsts[b[0]]) for matches in series.values() for a, b in pairwise(matches)]
        photos = judge(pairs) if pairs else None
        if photos is None and parted and pairs and len(series) == 1:
            (matches,) = series.values()
            if min(int(match[3]) for match in matches) > 2:
                raise FacerecError(
                    f"cannot tell whether {pairs[0][0]} and {pairs[0][1]} show one person or two. "
                    "Give each person a folder, or use a label list."
                )
        for match in (match for matches in series.values() for match in matches):
            if photos or (photos is None and parted):
                names[match[0]] = match[1] if photos or not match[1].isdigit() else None
            elif _TWO_NUMBERS.fullmatch(match[0]):
                names[match[0]] = None
    return {path: names.get(stem) for path, stem in stems.items()}


def name_loose(folders: dict[str, list[str]], whole: bool, known: Iterable[str], judge: Judge) -> dict[str, str | None]:
    """A name for each picture of these folders. `whole` says that a folder was given, and not only files in it."""
    names: dict[str, str | None] = {}
    telling = {folder: paths for folder, paths in folders.items() if _says_something(paths)}
    if telling:
        own = [folder_name(folder) for folder in telling]
        names = by_file_names([path for paths in telling.values() for path in paths], [*known, *own], judge)
        if (whole or len(telling) > 1) and _folders_are_people(list(telling.values()), names, judge):
            names = {}
    for folder, paths in folders.items():
        if not any(names.get(path) for path in paths):
            names |= dict.fromkeys(paths, folder_name(folder))
            if whole and len(folders) == 1:
                log.warning(
                    "Taking the %s in %s to show %s.", count(len(paths), "picture"), folder, folder_name(folder)
                )
    return names


def _says_something(paths: list[str]) -> bool:
    stems = [stem for stem in map(stem_of, paths) if stem]
    cameras = {match and match[1] for match in map(_DCF_NAME.fullmatch, stems)}
    return bool(stems) and (None in cameras or len(cameras) > 1)


def _folders_are_people(folders: list[list[str]], names: dict[str, str | None], judge: Judge) -> bool:
    """Whether a folder's different names are one person, or one name in different folders is several."""
    firsts = [{key(name): path for path in paths if (name := names[path])} for paths in folders]
    if within := [pair for each in firsts for pair in pairwise(each.values())]:
        return bool(judge(within))
    across = [(a[name], b[name]) for a, b in pairwise(firsts) for name in a.keys() & b.keys()]
    alike = judge(across) if across else True
    return alike is False or (alike is None and len(across) == len(folders) - 1)


def folder_name(folder: str) -> str:
    return os.path.basename(os.path.abspath(folder))

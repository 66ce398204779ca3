"""The labelled pictures that SOURCE arguments name."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from facerec.errors import FacerecError, WrongTypeError
from facerec.inputs import names
from facerec.inputs.decoding import is_picture
from facerec.inputs.label_list import read_label_list
from facerec.inputs.listing import Numbering, expanded
from facerec.inputs.memory import InMemory, Pictures, each_given
from facerec.inputs.pictures import Picture
from facerec.inputs.walk import entries, is_folder, walk
from facerec.notices import count, log
from facerec.parallel.workers import Pause

NO_ONE = "_unknown", "_ungrouped"  # the folders that --sort-into writes for strangers


@dataclass
class Labelled:
    pictures: list[Picture] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    people: list[str] = field(default_factory=list)  # everyone named, even with no picture
    unlabelled: list[str] = field(default_factory=list)  # why each stray picture has no label


def find_labelled(
    sources: Pictures, labels: Iterable[object] | None = None, known: Iterable[str] = (), everyone: str | None = None
) -> Labelled:
    """Spellings that differ only in case or in how accents are stored become the `known` one, or else the first.

    `labels` has a name for each source. With `everyone`, all the pictures get that name.
    """
    given = list(each_given(sources))
    found, spellings, numbering = Labelled(), {names.key(name): name for name in known}, Numbering()
    for source, label in zip(given, _given_labels(len(given), labels, everyone), strict=True):
        for spelled, own in _labelled(source, label, found.unlabelled):
            name = spellings.setdefault(names.key(spelled), names.tidy(spelled))
            found.people.append(name)
            found.pictures += map(numbering.picture, own)
            found.labels += [name] * len(own)
    if not found.pictures:
        raise FacerecError(f"there are no people in {', '.join(map(str, given)) or 'an empty list of sources'}")
    found.people = list(dict.fromkeys(found.people))
    return found


def _given_labels(sources: int, labels: Iterable[object] | None, everyone: str | None) -> list[str | None]:
    if everyone is not None and not names.tidy(everyone):
        raise FacerecError("--name is empty")
    if labels is None:
        return [everyone] * sources
    if everyone is not None:
        raise FacerecError("give name or labels, not both")
    if isinstance(labels, str | bytes):
        raise WrongTypeError("labels must hold a name for each picture, and not be one name")
    given = list(labels)
    if len(given) != sources:
        raise FacerecError(f"there are {count(sources, 'picture')}, but {count(len(given), 'label')}")
    for index, label in enumerate(given):
        if label is None or label != label or not names.tidy(str(label)):  # NaN is how a table says "missing"
            raise FacerecError(f"label {index} is empty")
    return [str(label) for label in given]


def _labelled(
    source: str | InMemory, label: str | None, unlabelled: list[str]
) -> Sequence[tuple[str, Sequence[str | InMemory]]]:
    if label:
        return [(label, [each for each in expanded([source]) if not isinstance(each, Pause)])]
    if not isinstance(source, str):
        raise FacerecError("a picture in memory does not say who it shows; give labels, with a name for each")
    if _folder_name(source) in NO_ONE:
        log.warning("Passing over %s, which is no one's folder.", source)
        return []
    try:
        pairs = _pairs(source, unlabelled)
    except OSError as error:
        raise FacerecError(f"cannot read {source}: {error.strerror}") from None
    if not any(paths for _, paths in pairs):
        raise FacerecError(f"there are no pictures in {source}")
    return pairs


def _pairs(source: str, unlabelled: list[str]) -> list[tuple[str, list[str]]]:
    if not os.path.isdir(source):
        if not is_picture(source):
            return [(label, [path]) for path, label in read_label_list(source)]
        return [(names.from_file_name(source) or _folder_name(os.path.dirname(source)), [source])]
    found = entries(source)
    folders = [entry for entry in found if is_folder(entry) and entry.name.strip() and entry.name not in NO_ONE]
    people = [(entry.name, list(walk(entry.path))) for entry in folders]
    loose = [entry.path for entry in found if not is_folder(entry) and is_picture(entry.path)]
    if any(paths for _, paths in people):
        unlabelled += [f"{path} is in no person's folder" for path in loose]
        depths = [{os.path.dirname(path) for path in paths} for _, paths in people]
        if all(len(inner) > 1 and entry.path not in inner for entry, inner in zip(folders, depths, strict=True)):
            log.warning(
                "Each folder in %s holds only folders. If those are the people, name %s.", source, folders[0].path
            )
        return people
    labels = [names.from_file_name(path) for path in loose]
    if loose and not any(labels):
        log.warning("Taking the %s in %s to show %s.", count(len(loose), "picture"), source, _folder_name(source))
        return [(_folder_name(source), loose)]
    unlabelled += [
        f"{path} is not named after a person" for path, label in zip(loose, labels, strict=True) if not label
    ]
    return [(label, [path]) for path, label in zip(loose, labels, strict=True) if label]


def _folder_name(folder: str) -> str:
    return os.path.basename(os.path.abspath(folder))

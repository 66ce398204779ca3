"""The labelled pictures that SOURCE arguments name."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from facerec.errors import FacerecError
from facerec.inputs import names
from facerec.inputs.label_list import read_label_list
from facerec.inputs.pictures import is_picture
from facerec.inputs.walk import entries, find_pictures, is_folder, walk
from facerec.notices import count, log

NO_ONE = "_unknown", "_ungrouped"  # the folders that --sort-into writes for strangers


@dataclass
class Labelled:
    paths: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    people: list[str] = field(default_factory=list)  # everyone named, even with no picture
    unlabelled: list[str] = field(default_factory=list)  # why each stray picture has no label


def find_labelled(sources: list[str], known: Iterable[str] = (), everyone: str | None = None) -> Labelled:
    """Spellings that differ only in case or in how accents are stored become the `known` one, or else the first.

    With `everyone`, all the pictures get that name.
    """
    if everyone is not None and not names.tidy(everyone):
        raise FacerecError("--name is empty")
    found, spellings = Labelled(), {names.key(name): name for name in known}
    for source in sources:
        if not everyone and _folder_name(source) in NO_ONE:
            log.warning("Passing over %s, which is no one's folder.", source)
            continue
        try:
            pairs = (
                [(everyone, [*filter(None, find_pictures([source]))])] if everyone else _pairs(source, found.unlabelled)
            )
        except OSError as error:
            raise FacerecError(f"cannot read {source}: {error.strerror}") from None
        if not any(paths for _, paths in pairs):
            raise FacerecError(f"there are no pictures in {source}")
        for label, paths in pairs:
            name = spellings.setdefault(names.key(label), names.tidy(label))
            found.people.append(name)
            found.paths += paths
            found.labels += [name] * len(paths)
    if not found.paths:
        raise FacerecError(f"there are no people in {', '.join(sources) or 'an empty list of sources'}")
    found.people = list(dict.fromkeys(found.people))
    return found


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

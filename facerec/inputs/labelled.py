"""The labelled pictures that SOURCE arguments name."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count as counting
from typing import NamedTuple

from facerec.errors import FacerecError, PictureError, WrongTypeError
from facerec.inputs import names, standard_input
from facerec.inputs.file_names import Judge, folder_name, name_loose
from facerec.inputs.folders import is_one_person
from facerec.inputs.label_list import MAX_BYTES, Box, parse_label_list, read_label_list
from facerec.inputs.listing import Numbering, expanded
from facerec.inputs.memory import InMemory, Pictures, each_given
from facerec.inputs.opening import is_picture
from facerec.inputs.own_output import EVERYTHING, NO_ONE, written_in
from facerec.inputs.pictures import Picture
from facerec.inputs.walk import Walker, as_folder
from facerec.notices import count, listed, log
from facerec.parallel.workers import Pause


@dataclass
class Labelled:
    pictures: list[Picture] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    boxes: dict[int, Box] = field(default_factory=dict)  # by a picture's index: where its labelled face is
    people: list[str] = field(default_factory=list)  # everyone named, even with no picture
    unlabelled: list[str] = field(default_factory=list)  # why each stray picture has no label


class _Found(NamedTuple):
    """Some pictures of one person."""

    label: str | None  # None: a loose picture, which is named once all are known
    pictures: list[str | InMemory]
    origin: str = ""  # the folder or list that gave the label; empty if the caller did
    box: Box | None = None


def find_labelled(
    sources: Pictures,
    judge: Judge,
    labels: Iterable[object] | None = None,
    known: Iterable[str] = (),
    everyone: str | None = None,
    adding: bool = False,
    xmp: bool = False,
) -> Labelled:
    """Spellings that differ only in case or in how accents are stored become the `known` one, or else the first.

    `labels` has a name for each source. With `everyone`, all the pictures get that name. With `xmp`, the
    names and boxes are those of the pictures' own tags.
    """
    if xmp and (labels is not None or everyone is not None):
        raise FacerecError("--xmp takes the names from the photos, so it cannot go with --name or labels")
    given, known, finder = list(each_given(sources)), list(known), _Finder(judge, adding)
    found = [
        each
        for source, label in zip(given, _given_labels(len(given), labels, everyone), strict=True)
        for each in (finder.tagged(source) if xmp else finder.pictures_of(source, label))
    ]
    finder.walker.say_passed_over()
    result, spellings, numbering = Labelled(unlabelled=finder.unlabelled), {names.key(n): n for n in known}, Numbering()
    for label, own, _, box in _placeholders_apart(finder.with_loose_named(found, known), adding):
        name = spellings.setdefault(names.key(str(label)), names.tidy(str(label)))
        result.people.append(name)
        result.boxes |= {numbering.count: box} if box else {}
        result.pictures += [_from_home(numbering.picture(each)) for each in own]
        result.labels += [name] * len(own)
    if not result.pictures and xmp:
        raise FacerecError(f"no picture in {listed(map(str, given))} has a face that a person has named")
    if not result.pictures:
        raise FacerecError(f"there are no people in {', '.join(map(str, given)) or 'an empty list of sources'}")
    result.people = list(dict.fromkeys(result.people))
    return result


def _from_home(picture: Picture) -> Picture:
    """A list's `~/` stays in the path that a model keeps, which then says no more of the user's folders."""
    home = picture.path is not None and picture.path.startswith("~/")
    return replace(picture, content=os.path.expanduser(picture.name)) if home else picture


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


class _Finder:
    def __init__(self, judge: Judge, adding: bool) -> None:
        self.walker, self.unlabelled = Walker(), list[str]()
        self._judge, self._adding, self._whole = judge, adding, False

    def pictures_of(self, source: str | InMemory, label: str | None) -> list[_Found]:
        if label:
            return [_Found(label, [each for each in expanded([source], self.walker) if not isinstance(each, Pause)])]
        if not isinstance(source, str):
            raise FacerecError("a picture in memory does not say who it shows; give labels, with a name for each")
        if folder_name(source) in NO_ONE:
            log.warning("Passing over %s, which is no one's folder.", source)
            return []
        try:
            found = self._on_standard_input() if source == "-" else self._at(source)
        except OSError as error:
            raise FacerecError(f"cannot read {source}: {error.strerror}") from None
        if not any(each.pictures for each in found):
            self.walker.say_passed_over()
            raise FacerecError(f"there are no pictures in {source}")
        return found

    def tagged(self, source: str | InMemory) -> Iterator[_Found]:
        from facerec.inputs.xmp.regions import named_by_people, read_tags

        for path in expanded([source], self.walker):
            if isinstance(path, Pause):
                continue
            if not isinstance(path, str):
                raise FacerecError("--xmp reads the tags of files, and not of pictures in memory")
            try:
                tags = read_tags(path)
            except PictureError as error:
                self.unlabelled.append(str(error))
                continue
            for name, centre, across, down in named_by_people(tags):
                (width, height), x, y = tags.size, centre.real - across / 2, centre.imag - down / 2
                yield _Found(name, [path], path, (round(x * width), round(y * height), across * width, down * height))

    def _on_standard_input(self) -> list[_Found]:
        data = standard_input.everything(MAX_BYTES)
        lines = [line for line in standard_input.paths(iter([data])) if isinstance(line, str)]
        if os.path.exists(lines[0]):
            return [
                found
                for line in lines
                for found in self.pictures_of(os.path.join(".", line) if line == "-" else line, None)
            ]
        return [_Found(label, [path], "-", box) for path, label, box in parse_label_list(data, standard_input.NAME, "")]

    def _at(self, source: str) -> list[_Found]:
        if not os.path.isdir(source):
            if is_picture(source):
                return [_Found(None, [source], os.path.dirname(source))]
            return [_Found(label, [path], source, box) for path, label, box in read_label_list(source)]
        top = as_folder(source)
        entries = self.walker.entries(top, top) or []
        folders = [each for each in entries if each.real and names.tidy(each.name) and each.name not in NO_ONE]
        people = [(each, list(self.walker.walk(each, top))) for each in folders]
        people = [(each, paths) for each, paths in people if paths or EVERYTHING not in written_in(each.path)]
        loose = [each.path for each in entries if not each.real]
        if not any(paths for _, paths in people):
            self._whole = True
            return [_Found(None, [path], source) for path in loose]
        if is_one_person(top, people, self._adding, self._judge):
            log.warning("Taking all the folders in %s to show %s.", source, top.name)
            return [_Found(top.name, [*loose, *(path for _, paths in people for path in paths)], source)]
        self.unlabelled += [f"{path} is in no person's folder" for path in loose]
        return [_Found(each.name, [*paths], each.path) for each, paths in people]

    def with_loose_named(self, found: list[_Found], known: list[str]) -> Iterator[_Found]:
        folders = defaultdict[str, list[str]](list)
        for each in found:
            if each.label is None:
                folders[each.origin] += map(str, each.pictures)
        named = name_loose(folders, self._whole, known, self._judge)
        for each in found:
            if each.label is not None:
                yield each
            elif (label := named[str(each.pictures[0])]) and label not in NO_ONE:
                yield each._replace(label=label)
            else:
                self.unlabelled.append(f"{each.pictures[0]!s} is not named after a person")


def _placeholders_apart(found: Iterable[_Found], adding: bool) -> list[_Found]:
    """One run's `group-2` is not another's. `train` keeps them apart, and `add` waits for a real name."""
    kept, waiting, given = [], dict[str, None](), dict[tuple[str, str], str]()
    for each in found:
        label = str(each.label).lower()
        if not each.origin or not names.PLACEHOLDER.fullmatch(label):
            kept.append(each)
        elif adding:
            waiting[label] = None
        else:
            unused = (name for n in counting(1) if (name := label + f"~{n}" * (n > 1)) not in given.values())
            if (place := (os.path.realpath(each.origin), label)) not in given:
                given[place] = next(unused)
            kept.append(each._replace(label=given[place]))
    if waiting:
        notice = f"{count(len(waiting), 'group')} with no name yet ({listed(waiting, 3)}). Rename each after its person"
        if not kept:
            raise FacerecError(f"there is nothing to add but {notice}, or give --name.")
        log.warning("Passed over %s.", notice)
    return kept

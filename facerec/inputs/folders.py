"""Who is who in a folder of folders."""

import os
import re
from itertools import pairwise

from facerec.errors import FacerecError
from facerec.inputs.file_names import Judge
from facerec.inputs.walk import Entry

People = list[tuple[Entry, list[str]]]  # each subfolder, and its pictures

_PERIOD = re.compile(r"(19|20)\d\d([ _.-].*|[01]\d([0-3]\d)?)?")
_SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation", "dev", "gallery", "probe"}


def is_one_person(top: Entry, people: People, adding: bool, judge: Judge) -> bool:
    """Whether the subfolders are one person's years or events, and not people. A layout that is neither is refused."""
    people = [(folder, paths) for folder, paths in people if paths]
    splits = [folder for folder, _ in people if folder.name.lower() in _SPLITS]
    training = next((folder for folder in splits if folder.name.lower().startswith(("train", "gallery"))), None)
    inner = [_first_in_each_subfolder(folder, paths) for folder, paths in people]
    if training and (len(splits) > 1 or inner[[folder for folder, _ in people].index(training)]):
        raise FacerecError(
            f"{top.path} holds the parts of a data set, and not people. Name one, such as {training.path}"
        )

    firsts = [paths[0] for _, paths in people]
    if all(_PERIOD.fullmatch(folder.name) for folder, _ in people):
        if judge(list(pairwise(firsts if len(firsts) > 1 else people[0][1]))):
            return True
        raise FacerecError(
            f"the folders in {top.path} are named like dates, and not like people. "
            f"If they all show one person, use add --name, or put {top.path} in a folder of people; else a label list."
        )
    if all(len(each) > 1 for each in inner) and judge([pair for each in inner for pair in pairwise(each)]) is False:
        raise FacerecError(f"each folder in {top.path} holds folders of different people. Name {people[0][0].path}")
    return adding and len(firsts) > 1 and bool(judge(list(pairwise(firsts))))


def _first_in_each_subfolder(folder: Entry, paths: list[str]) -> list[str]:
    """Nothing, if the folder has pictures of its own."""
    firsts: dict[str, str] = {}
    for path in paths:
        subfolder, inside, _ = path[len(folder.path) + 1 :].partition(os.sep)
        if not inside:
            return []
        firsts.setdefault(subfolder, path)
    return list(firsts.values())

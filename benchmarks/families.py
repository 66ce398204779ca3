"""Small galleries: how many of their people are named, and how many strangers of each kind."""

from pathlib import Path

import numpy as np

import facerec
from benchmarks.data import central, folder_of, markdown, only, people_in
from facerec.arrays import Array
from facerec.evaluation.dataset import datasets
from facerec.inputs.labelled import find_labelled
from facerec.model.judging import one_person
from facerec.recognition.recognizer import Recognizer, compare
from facerec.recognition.settings import Settings

SIZES, PHOTOS = (1, 2, 3, 5, 7, 11), (1, 3, 15)


def named(data: Path, methods: list[str], scratch: Path) -> str:
    people, alone = people_in(data / "snapshots", 20), people_in(data / "lfw", 1, 2)
    strangers = folder_of(only(alone, [name for name in alone if len(alone[name]) == 1][:200]), scratch / "strangers")

    def cell(method: str, photos: int) -> str:
        right, wrong, names = list[bool](), list[bool](), iter(people)
        for size in SIZES:
            family = [next(names) for _ in range(size)]
            train = [path for name in family for path in people[name][:photos]]
            model = facerec.train(train, method, labels=[path.parent.name for path in train]).model
            own = central(list(facerec.classify(model, [path for name in family for path in people[name][15:]])))
            right += [row.label == Path(str(row.path)).parent.name for row in own]
            wrong += [row.label is not None for row in central(list(facerec.classify(model, strangers)))]
        return f"{100 * np.mean(right):.0f} ({100 * np.mean(wrong):.1f})"

    rows = ([f"`{m}`", *(cell(m, n) for n in PHOTOS)] for m in ("learned", "hog", "deep") if m in methods)
    return markdown(["Method", *(f"{n} each" for n in PHOTOS)], rows)


def by_group(data: Path, methods: list[str]) -> str:
    """Each cell: strangers named by galleries of five, and pairs of strangers that `verify` accepts."""

    def cell(features: Array, settings: Settings) -> str:
        others, seen = features[40:], np.zeros(len(features), bool)
        galleries = (Recognizer.fit(features[first : first + 5], np.arange(5), settings) for first in range(0, 40, 5))
        names = np.mean([each.predict(others, seen[40:]).named for each in galleries])
        pairs = np.mean([compare(features, np.roll(features, step, 0), seen, settings).same for step in range(1, 20)])
        return f"{100 * names:.1f} / {100 * pairs:.1f}"

    rows = []
    for group, paths in people_in(data / "groups").items():
        read = datasets([find_labelled(paths, one_person, range(len(paths)))], methods, None, False, {})
        rows.append(
            [group.replace("_", " ").capitalize(), *(cell(each.features, Settings(each.method)) for each in read)]
        )
    return markdown(["Group", *(f"`{method}`" for method in methods)], rows)

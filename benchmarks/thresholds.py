"""Measures the thresholds that are the reference of each method that is no embedding.

python -m benchmarks.thresholds DATA > new.json && mv new.json facerec/recognition/measured_thresholds.json
"""

import json
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.data import folder_of, people_in
from facerec.arrays import Array, rows_of
from facerec.evaluation.dataset import Dataset, datasets
from facerec.features.methods import METHODS
from facerec.inputs.labelled import find_labelled
from facerec.model.judging import one_person
from facerec.recognition.neighbors import METRICS
from facerec.recognition.recognizer import Recognizer
from facerec.recognition.reference import scale_of
from facerec.recognition.settings import Settings
from facerec.recognition.space import decompose
from facerec.recognition.thresholds import RATES, tail_quantiles

GALLERY_SIZES, PICTURES_EACH = (1, 2, 4, 11), (1, 6)
WORST = 3


def face_sets(data: Path, methods: list[str]) -> Iterator[tuple[str, Dataset]]:
    """Studio crops, crops under moving light, news crops, and faces aligned from snapshots."""
    with tempfile.TemporaryDirectory() as scratch:
        crops = folder_of(people_in(data / "lfw", 8, 8), Path(scratch), crop=True)
        for name, source in {
            "ORL": data / "orl",
            "Yale B": data / "yaleb",
            "LFW crops": crops,
            "snapshots": data / "snapshots",
        }.items():
            suited = [method for method in methods if (method, name) != ("deep", "Yale B")]  # too dark to find faces in
            yield from (
                (name, each) for each in datasets([find_labelled(str(source), one_person)], suited, None, False, {})
            )


def draw(data: Dataset, people: int, pictures: int, random: np.random.Generator) -> tuple[Array, Array, Array]:
    """The rows of a random gallery, of its people's other pictures, and of some strangers."""
    everyone = rows_of(data.people)
    shuffled = [random.permutation(everyone[index]) for index in random.permutation(len(everyone))]
    return (
        np.concatenate([rows[:pictures] for rows in shuffled[:people]]),
        np.concatenate([rows[pictures:][:5] for rows in shuffled[:people]]),
        np.concatenate([rows[:4] for rows in shuffled[people:][:40]]),
    )


def stranger_distances(data: Dataset, people: int, pictures: int) -> dict[str, list[Array]]:
    random, distances = np.random.default_rng(0), defaultdict(list)
    for _ in range(20 + 40 // people):
        train, _, strangers = draw(data, people, pictures, random)
        settings = Settings(data.method)
        decomposition = decompose(data.features[train], data.people[train], settings)
        projected = None
        for metric in METRICS:
            index = Recognizer.fit(decomposition, data.people[train], replace(settings, metric=metric)).index
            projected = index.space.project(data.features[strangers]) if projected is None else projected
            votes = index.vote(index.space.place(projected), 1)
            distances[metric].append(votes.distances / scale_of(decomposition, index))
    return distances


def main(data: Path) -> None:
    """Each threshold holds for all the sets together, and gives none of them more than WORST times its rate."""
    samples: dict[tuple[str, int], list[Array]] = defaultdict(list)
    for (_, faces), people, pictures in product(
        face_sets(data, [name for name, method in METHODS.items() if not method.embeds]), GALLERY_SIZES, PICTURES_EACH
    ):
        for metric, distances in stranger_distances(faces, people, pictures).items():
            samples[f"{faces.method} {metric}", people].append(np.concatenate(distances))
    rates, table = np.array(RATES), defaultdict[str, dict[int, Array]](dict)
    for (key, people), sets in samples.items():
        each = [tail_quantiles(one, np.minimum(WORST * rates, 0.99), trials=1000) for one in sets]
        table[key][people] = np.min([tail_quantiles(np.concatenate(sets), rates, trials=1000), *each], axis=0)
    rounded = {
        key: {n: [float(f"{value:.4g}") for value in values] for n, values in row.items()} for key, row in table.items()
    }
    print("{\n" + ",\n".join(f"{json.dumps(key)}: {json.dumps(row)}" for key, row in sorted(rounded.items())) + "\n}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

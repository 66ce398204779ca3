"""The figures of docs/accuracy.md."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

import facerec
from benchmarks import detection, strangers
from benchmarks.data import divided, folder_of, light_angle, markdown, only, people_in
from benchmarks.processes import has_networks, output, peer
from facerec.api.rows import R
from facerec.evaluation.robustness import CHANGES
from facerec.features.methods import BUILT_IN, METHODS
from facerec.model.model import Model
from facerec.recognition.clustering import ALGORITHMS

PEERS = "scikit-learn SVM", "OpenCV Eigen", "OpenCV Fisher", "OpenCV LBPH"


def central(rows: list[R]) -> list[R]:
    """For each picture, the row of the face nearest its middle."""
    best: dict[int, tuple[float, R]] = {}
    for row in rows:
        offset = abs(row.geometry.centre - complex(*Image.open(str(row.path)).size) / 2) if row.geometry else 0
        best[row.index] = min(best.get(row.index, (offset, row)), (offset, row), key=lambda each: each[0])
    return [row for _, row in best.values()]


def errors(model: Model, test: str) -> str:
    """A picture in which no face is found counts as an error."""
    rows = central(list(facerec.classify(model, test)))
    wrong, named = (
        np.mean([getattr(row, field) == Path(str(row.path)).parent.name for row in rows])
        for field in ("nearest", "label")
    )
    return f"{100 - 100 * wrong:.1f} ({100 * named:.0f})"


def peer_errors(name: str, train: str, test: str, model: Path) -> str:
    output(peer(name, "train", train, model, components=150))
    lines = [line.split("\t") for line in output(peer(name, "classify", model, test)).splitlines()]
    return f"{100 * np.mean([Path(path).parent.name != label for path, label in lines]):.1f}"


def recognition(sets: dict[str, tuple[str, str]], methods: list[str], scratch: Path) -> str:
    rows = [
        [f"`{method}`", *(errors(facerec.train(train, method).model, test) for train, test in sets.values())]
        for method in methods
    ]
    for name in PEERS:
        rows.append([name, *(peer_errors(name, *pair, scratch / "peer") for pair in list(sets.values())[:4]), "", ""])
    for name in ("dlib", "OpenCV deep")[: 1 + has_networks()]:
        rows.append([name, *[""] * 5, peer_errors(name, *sets["One each"], scratch / "peer")])
    return markdown(["Method", *sets], rows)


def robustness(data: Path, methods: list[str]) -> str:
    rows = (
        [
            f"`{each.settings.method}`",
            *(f"{100 * share:.0f}" for share in (each.accuracy, *(each.robustness or {}).values())),
        ]
        for each in facerec.evaluate(data / "orl", [method for method in methods if method != "deep"], robustness=True)
    )
    return markdown(["Method", "Unchanged", *(name.title() for name in CHANGES)], rows)


def additions(data: Path, scratch: Path) -> str:
    """So few people are added at a time that the model keeps its PCA."""
    train, test = divided(people_in(data / "lfw", most=12), lambda index, _: index % 3 != 1)
    tested, right = [name for name in test if test[name]], list[list[bool]]()
    for turn in range(4):
        late = tested[turn::8]
        parts = only(train, (name for name in train if name not in late)), only(train, late), only(test, late)
        first, later, pictures = (folder_of(part, scratch / f"{turn}-{n}", crop=True) for n, part in enumerate(parts))
        added, retrained = facerec.add(facerec.train(first).model, later).model, facerec.train([first, later]).model
        assert added.added_since_pca
        rows = zip(facerec.classify(added, pictures), facerec.classify(retrained, pictures), strict=True)
        right += [[row.nearest == Path(str(row.path)).parent.name for row in pair] for pair in rows]
    shares, total = 100 * np.mean(right, axis=0), sum(map(len, train.values()))
    return f"{total:,} LFW crops, {len(right)} tests: added later {shares[0]:.1f}% right, retrained {shares[1]:.1f}%.\n"


def clustering(data: Path, methods: list[str]) -> str:
    from sklearn.metrics import adjusted_rand_score

    def index(method: str, algorithm: str, people: int | None = None) -> str:
        rows = central(facerec.cluster(data / "snapshots", method, algorithm=algorithm, people=people))
        groups = [row.group or -number for number, row in enumerate(rows)]
        return f"{adjusted_rand_score([Path(str(row.path)).parent.name for row in rows], groups):.3f}"

    count = len(people_in(data / "snapshots"))
    rows = (
        [f"`{m}`", *(index(m, name) for name in ALGORITHMS), index(m, "agglomerative", count)]
        for m in ("hog", "deep")
        if m in methods
    )
    return markdown(["Method", *(f"`{name}`" for name in ALGORITHMS), f"`--people {count}`"], rows)


def tables(data: Path | None, scratch: Path) -> Iterator[str]:
    if data is None:
        yield "Accuracy needs the public face sets; docs/accuracy.md says how to lay them out.\n"
        return
    methods, orl, pairs = (
        list(METHODS if has_networks() else BUILT_IN),
        people_in(data / "orl"),
        people_in(data / "lfw", 2, 2),
    )
    protocols = {
        "ORL 5": divided(orl, lambda index, _: index < 5),
        "ORL 2": divided(orl, lambda index, _: index < 2),
        "Yale B": divided(people_in(data / "yaleb"), lambda _, path: light_angle(path) <= 12.5),
        "LFW crops": divided(people_in(data / "lfw", 20, 20), lambda index, _: index % 4 != 3),
        "Snapshots": divided(people_in(data / "snapshots", 20), lambda index, _: index % 4 != 3),
        "One each": divided(only(pairs, list(pairs)[:300]), lambda index, _: index == 0),
    }
    sets = {
        name: (
            folder_of(train, scratch / name / "train", "crops" in name),
            folder_of(test, scratch / name / "test", "crops" in name),
        )
        for name, (train, test) in protocols.items()
    }
    yield f"Errors, % (right name given, %)\n\n{recognition(sets, methods, scratch)}"
    yield f"\nStrangers named, % when 1% / 5% is asked\n\n{strangers.table(data, methods)}"
    yield f"\nAccuracy on changed ORL faces, %\n\n{robustness(data, methods)}"
    yield f"\nDetection\n\n{detection.table(data)}"
    yield f"\nAdjusted Rand index on the snapshots\n\n{clustering(data, methods)}"
    yield f"\n{additions(data, scratch)}"

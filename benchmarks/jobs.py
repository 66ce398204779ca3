"""The jobs that `speed` times: each command, its Python call, and the peers that do the same."""

import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import facerec as api
from benchmarks import generated
from benchmarks.data import divided, folder_of, only, people_in
from benchmarks.peers import files
from benchmarks.processes import Command, facerec, has_networks, output, peer

SFACE_PRODUCTS, LEARNED_PRODUCTS = 5.75e8, 4.4e7  # multiply-adds for one face


@dataclass
class Job:
    name: str
    command: Command | None
    call: Callable[[], object] | None
    reads: str = ""  # the folder whose pictures it must decode
    products: float = 0  # the multiply-adds that the mathematics needs, at the least
    peers: dict[str, Command] = field(default_factory=dict)
    before: Callable[[], object] = lambda: None


@dataclass
class Inputs:
    small: tuple[str, str]  # each: training pictures, test pictures
    medium: tuple[str, str]
    large: tuple[str, str]
    photos: tuple[str, str]
    scenes: str


def inputs(data: Path | None, scratch: Path) -> Inputs:
    if data is None:
        shapes = {
            "small": (40, 200, 200),
            "medium": (33, 495, 165),
            "large": (2000, 5500, 1400),
            "photos": (300, 300, 300),
        }
        small, medium, large, photos = (
            (
                generated.people(scratch / name / "train", people, train, name in ("large", "photos")),
                generated.people(scratch / name / "test", people, test, name in ("large", "photos"), first=train),
            )
            for name, (people, train, test) in shapes.items()
        )
        return Inputs(small, medium, large, photos, str(generated.SAMPLES / "photos"))
    everyone, pairs = people_in(data / "lfw"), people_in(data / "lfw", 2, 2)
    sets = {
        "small": divided(people_in(data / "orl"), lambda index, _: index < 5),
        "medium": divided(people_in(data / "lfw", 20, 20), lambda index, _: index % 4 != 3),
        "large": (everyone, only(everyone, list(everyone)[::4])),
        "photos": divided(only(pairs, list(pairs)[:300]), lambda index, _: index == 0),
    }
    small, medium, large, photos = (
        (
            folder_of(train, scratch / name / "train", name == "medium"),
            folder_of(test, scratch / name / "test", name == "medium"),
        )
        for name, (train, test) in sets.items()
    )
    return Inputs(small, medium, large, photos, str(data / "cmu_upright/images"))


def recognition_jobs(
    title: str, sets: tuple[str, str], model: Path, settings: dict[str, object], peers: list[str], each: float
) -> Iterator[Job]:
    """`each` is the multiply-adds for one picture."""
    train, test = sets
    flags = [f"--{name}={'x'.join(map(str, v)) if isinstance(v, tuple) else v}" for name, v in settings.items()]
    options = {"components": int(str(settings.get("components", 100))), "side": 100 if "size" in settings else 0}
    trains = {name: peer(name, "train", train, f"{model}.{name}", **options) for name in peers}
    classifies = {name: peer(name, "classify", f"{model}.{name}", test, **options) for name in peers}
    pictures, tests = len(files(train)), len(files(test))
    yield Job(
        f"`train`, {title}, {pictures:,}",
        facerec("train", train, "-o", model, *flags),
        lambda: api.train(train, **settings),  # type: ignore[arg-type]
        train,
        pictures * each * (2 if settings.get("method") == "eigenfaces" else 1),
        trains,
    )
    call = lambda: list(api.classify(api.load(model), test))  # noqa: E731
    yield Job(f"`classify`, {title}, {tests:,}", facerec("classify", model, test), call, test, tests * each, classifies)


def jobs(given: Inputs, scratch: Path) -> Iterator[Job]:
    small, medium, large, photos, deep = (scratch / f"{name}.npz" for name in ("s", "m", "l", "p", "d"))
    eigen = ["scikit-learn", "OpenCV Eigen"]
    whole = {"method": "eigenfaces", "components": 150, "size": (100, 100), "faces": "whole"}
    yield Job("`--help`", facerec("--help"), None)
    yield from recognition_jobs(
        "eigenfaces, crops", given.small, small, {"method": "eigenfaces", "components": 50}, eigen, 5e5
    )
    yield from recognition_jobs("eigenfaces, photos whole", given.large, large, whole, eigen[:1], 1.5e6)
    yield from recognition_jobs(
        "default, crops",
        given.medium,
        medium,
        {},
        ["scikit-learn SVM", "OpenCV Fisher", "OpenCV LBPH"],
        LEARNED_PRODUCTS,
    )
    for name in ("dlib", "OpenCV deep")[: 1 + has_networks()]:
        yield from recognition_jobs("default, photos", given.photos, photos, {}, [name], LEARNED_PRODUCTS)
    if has_networks():
        yield from recognition_jobs(
            "deep, photos", given.photos, deep, {"method": "deep"}, ["OpenCV deep"], SFACE_PRODUCTS
        )

    first, second = files(given.small[1])[:2]
    one = folder_of({"someone": [first]}, scratch / "one")
    default = scratch / "default.npz"
    output(facerec("train", given.small[0], "-o", default))
    theirs = {name: peer(name, "classify", f"{small}.{name}", one) for name in eigen}
    yield Job(
        "`classify`, default, 1 crop",
        facerec("classify", default, one),
        lambda: list(api.classify(api.load(default), one)),
        one,
        0,
        theirs,
    )
    yield Job(
        "`verify`",
        facerec("verify", default, first, second, "--threshold=9"),
        lambda: api.verify(api.load(default), first, second),
    )
    yield Job("`inspect`", facerec("inspect", default), lambda: api.load(default).pictures)
    yield from space_jobs(small, given.small, scratch, components=50, side=0)
    yield from space_jobs(large, given.large, scratch, components=150, side=100)
    yield from editing_jobs(default, given.small[1], scratch / "edited-small")
    yield from library_jobs(photos, given.photos, scratch)
    output(facerec("train", given.large[0], "-o", default))
    yield from editing_jobs(default, given.small[1], scratch / "edited-large")
    output(facerec("train", given.large[0], "-o", default, "--faces=whole", "--method=hog"))
    yield from editing_jobs(default, given.small[1], scratch / "edited-hog")

    phone = generated.phone_photo(scratch / "phone")
    for title, folder, peers in (
        (f"{len(files(given.scenes))} scenes", given.scenes, ["OpenCV Haar", "dlib"]),
        ("48 megapixels", phone, []),
    ):
        theirs = {name: peer(name, "detect", folder) for name in peers}
        yield Job(f"`detect`, {title}", facerec("detect", folder), lambda: list(api.detect(folder)), folder, 0, theirs)  # noqa: B023
    for picture in (generated.SAMPLES / "photos/astronaut.jpg", scratch / "large.jpg"):
        Image.open(generated.SAMPLES / "photos/astronaut.jpg").resize((4000, 3000)).save(scratch / "large.jpg")
        theirs = {"scikit-learn": peer("scikit-learn", "compress", picture, scratch / "theirs.jpg")}
        command = facerec("compress", picture, "--rank=20", "-o", scratch / "rank.jpg")
        yield Job(
            "`compress`, {}x{}".format(*Image.open(picture).size),
            command,
            partial(api.compress, picture, 20),
            "",
            0,
            theirs,
        )
    if has_networks():
        source, theirs = given.photos[0], {"OpenCV deep": peer("OpenCV deep", "cluster", given.photos[0], deep)}
        yield Job(
            "`detect`, deep, scenes",
            facerec("detect", given.scenes, "--detector=deep"),
            lambda: list(api.detect(given.scenes, detector="deep")),
            given.scenes,
            0,
            {"OpenCV deep": peer("OpenCV deep", "detect", given.scenes)},
        )
        yield Job(
            "`cluster`, deep, 300",
            facerec("cluster", source, "--method=deep"),
            lambda: api.cluster(source, "deep"),
            source,
            300 * SFACE_PRODUCTS,
            theirs,
        )


def library_jobs(model: Path, sets: tuple[str, str], scratch: Path) -> Iterator[Job]:
    (train, test), loaded = sets, api.load(model)
    first, tests, name = files(train)[0], len(files(test)), loaded.names[0]
    array, group = np.asarray(Image.open(first)), generated.phone_photo(scratch / "group", (4000, 3000))
    yield Job("`classify`, 1 array, in a running program", None, lambda: list(api.classify(loaded, array)))
    asked: dict[str, tuple[list[object], Callable[[], object], str]] = {
        "`classify`, 1 photo": (["classify", model, first], lambda: list(api.classify(model, first)), ""),
        "`classify`, 5 faces in 12 megapixels": (
            ["classify", model, group],
            lambda: list(api.classify(model, group)),
            group,
        ),
        f"`classify --by person`, {tests}": (
            ["classify", model, test, "--by=person"],
            lambda: list(api.roll_call(model, api.classify(model, test))),
            test,
        ),
        f"`search`, {tests}": (
            ["search", first, test, "--model", model, "--person", name],
            lambda: list(api.search([first, test], model, name)),
            test,
        ),
        f"`search --like`, {tests}": (
            ["search", first, test, "--like", first],
            lambda: list(api.search([first, test], like=first)),
            test,
        ),
        f"`cluster`, default, {tests}": (
            ["cluster", test, "--method=learned"],
            lambda: api.cluster(test, "learned"),
            test,
        ),
        f"`evaluate` of a model, {tests}": (
            ["evaluate", model, "--test", test],
            lambda: api.evaluate(model, test=test),
            test,
        ),
    }
    for title, (words, call, reads) in asked.items():
        yield Job(title, facerec(*words), call, reads)


def space_jobs(model: Path, sets: tuple[str, str], scratch: Path, components: int, side: int) -> Iterator[Job]:
    (train, test), each, out = sets, components * 1e4, scratch / "rebuilt"
    pictures, tests = len(files(train)), len(files(test))
    size, flags = ((side, side), [f"--size={side}x{side}"]) if side else (None, [])

    def theirs(*words: object) -> dict[str, Command]:
        return {"scikit-learn": peer("scikit-learn", *words, components=components, side=side)}

    yield Job(
        f"`project`, {tests:,}",
        facerec("project", model, test),
        lambda: list(api.project(api.load(model), test)),
        test,
        tests * each,
        theirs("project", f"{model}.scikit-learn", test),
    )
    yield Job(
        f"`reconstruct`, {tests:,}",
        facerec("reconstruct", model, test, "-o", out),
        lambda: list(api.reconstruct(api.load(model), test)),
        test,
        2 * tests * each,
        theirs("reconstruct", f"{model}.scikit-learn", test, out),
    )
    command = facerec("evaluate", train, "--method=eigenfaces", "--faces=whole", f"--components={components}", *flags)
    yield Job(
        f"`evaluate`, eigenfaces, {pictures:,}",
        command,
        lambda: api.evaluate(train, "eigenfaces", faces="whole", components=components, size=size),
        train,
        9 * pictures * each,
        theirs("evaluate", train),
    )


def editing_jobs(original: Path, crops: str, folder: Path) -> Iterator[Job]:
    newcomer, model, loaded = (
        folder_of({"newcomer": files(crops)[:5]}, folder),
        folder / "model.npz",
        api.load(original),
    )
    name, pictures = loaded.names[0], sum(loaded.pictures.values())

    def restore() -> None:
        shutil.copy(original, model)
        os.sync()  # or the job would wait for this copy to reach the disk

    changes: dict[str, tuple[list[str], Callable[[], object]]] = {
        "add": ([newcomer], lambda: api.add(api.load(model), newcomer)),
        "remove": ([name], lambda: api.remove(api.load(model), name)),
        "rename": ([name, "other"], lambda: api.rename(api.load(model), name, "other")),
    }
    for verb, (words, call) in changes.items():
        yield Job(
            f"`{verb}`, {loaded.settings.method} model of {pictures:,}",
            facerec(verb, model, *words),
            call,
            before=restore,
        )

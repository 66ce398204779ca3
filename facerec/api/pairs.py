"""Measuring methods on pairs of pictures."""

import os
from collections.abc import Iterable
from typing import Unpack

import numpy as np

from facerec.api.evaluate import checked_seed, method_names, several
from facerec.api.keywords import SpaceOptions, checked
from facerec.arrays import Array
from facerec.errors import FacerecError
from facerec.evaluation.folds import SEED
from facerec.evaluation.grid import grid_of
from facerec.evaluation.pairs import PairEvaluation, folds_of, margins_of
from facerec.extraction.extractor import FaceExtractor
from facerec.extraction.options import workers_for
from facerec.extraction.plan import choose_plan
from facerec.extraction.subject import subject
from facerec.features.methods import AUTO
from facerec.files import Path
from facerec.inputs.listing import list_pictures
from facerec.inputs.pairs import read_pairs
from facerec.inputs.pictures import Picture
from facerec.notices import count, listed, log
from facerec.recognition.settings import Settings


@checked
def evaluate_pairs(
    folder: Path,
    pairs: Path,
    method: str | Iterable[str] | None = None,
    *,
    components: int | Iterable[int] | None = None,
    folds: int | None = None,
    seed: int = SEED,
    **options: Unpack[SpaceOptions],
) -> list[PairEvaluation]:
    """Measure how well each method tells pairs of one person from pairs of two.

    `pairs` is LFW's pairs.txt, or a list of picture,picture,same; its pictures are in `folder`.
    """
    if options.get("xmp"):
        raise FacerecError("--xmp cannot go with --pairs, which needs no names")
    if not os.path.isdir(folder) or not os.path.isfile(pairs):
        raise FacerecError(f"--pairs needs a folder of pictures and a list, and not {folder} and {pairs}")
    methods, given = method_names(method or AUTO, options), read_pairs(os.fspath(pairs), os.fspath(folder))
    counts: list[int | None] = [*several(components)] or [None]
    for name in methods:
        grid_of(Settings.of(name, options), counts, [1])  # refuses bad settings before any picture is read
    (fold_of, protocol), pictures = folds_of(given, folds, checked_seed(seed)), list_pictures(given.paths)
    evaluations = []
    for name in methods:
        plan, extractor = choose_plan(pictures, name, options.get("size"), options)
        grid = grid_of(Settings.of(plan.method, options), counts, [1])
        for settings, margins in zip(
            grid, margins_of(*_features(pictures, extractor, options), given, fold_of, grid), strict=True
        ):
            evaluations.append(PairEvaluation(settings, given.same, margins, fold_of, protocol, seed))
    return evaluations


def _features(pictures: list[Picture], extractor: FaceExtractor, options: SpaceOptions) -> tuple[Array, Array]:
    """Those of each picture's subject, or else of its face nearest the middle; and whether it has a face."""
    found, unusable = {}, []
    for picture in (
        each for batch in extractor.extract(pictures, workers_for(options), pixels=False) for each in batch
    ):
        places, middle = [face.geometry for face in picture.faces], complex(*picture.size) / 2
        if not places:
            unusable.append(picture.why_faceless)
            continue
        index = subject(places, picture.size)
        index = int(np.argmin([abs(face.centre - middle) for face in places])) if index is None else index
        found[picture.index] = picture.faces[index].features
    if not found or (unusable and options.get("strict")):
        raise FacerecError(unusable[0])
    if unusable:
        log.warning("The pairs of %s are called different: %s", count(len(unusable), "picture"), listed(unusable, 3))
    blank = np.zeros_like(next(iter(found.values())))
    return np.stack([found.get(row, blank) for row in range(len(pictures))]), np.isin(
        np.arange(len(pictures)), list(found)
    )

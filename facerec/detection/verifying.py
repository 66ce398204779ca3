"""From proposed poses to faces: judge each (`verifier`), correct it, and place its parts (`parts`)."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from facerec.arrays import Array, blocks, rows_of, sigmoid
from facerec.detection import parts, verifier
from facerec.detection.base import without_overlaps
from facerec.geometry import MIRRORED_LANDMARKS, Face, Sampler, corrected, overlap_groups, patches_of

BATCH = 12  # keeps the verifier's matrices in the cache
USUAL_SCORE = 0.7
COMPANY, SURE, SMALL = 0.65, 2.5, 18  # a logit for being beside a face with this margin, for one of this side
SECOND_LOOK = 3  # how far under the threshold a first logit may be
OTHER_TURNS = 2.5  # added to a threshold when several orientations are searched, each with its chances of a false alarm


class Proposals(NamedTuple):
    """Where one picture may have faces. A face has USUAL_SCORE if its logit is the bar of its pose."""

    picture: Sampler
    poses: Array
    bars: Array


def verified(proposed: list[Proposals], score: float, weights: Mapping[str, Array]) -> list[list[Face]]:
    """Each picture's faces of at least a score."""
    slack = max(2 * (_logit(USUAL_SCORE) - _logit(score)), 0)
    owners = np.repeat(np.arange(len(proposed)), [len(each.poses) for each in proposed])
    pictures = [proposed[owner].picture for owner in owners]
    poses, bars = np.concatenate([each.poses for each in proposed]), np.concatenate([each.bars for each in proposed])
    first = first_looks(pictures, poses, weights)
    poses = corrected(poses, first[:, 1:5])
    leaders, found = _leaders(owners, poses, first[:, 0] - bars, -SECOND_LOOK - slack), [list[Face]() for _ in proposed]
    for some in (leaders[block] for block in blocks(len(leaders), BATCH // 2)):
        # Now that each patch sits on its face, look again, and in a mirror: the three verdicts err differently.
        patches = _patches([pictures[row] for row in some], poses[some])
        features = verifier.trunk(np.concatenate([patches, patches[..., ::-1]]), weights)
        logits = (first[some, 0] + verifier.verdicts(features, weights)[:, 0].reshape(2, -1).sum(axis=0)) / 3
        margins = logits - bars[some]
        if (kept := margins > -COMPANY - slack).any():
            landmarks = poses[some[kept], :1] + poses[some[kept], 1:] * _landmarks(features[np.tile(kept, 2)], weights)
            for owner, points, margin in zip(owners[some[kept]], landmarks, margins[kept].tolist(), strict=True):
                found[owner].append(Face.from_landmarks(points, margin))
    return [[face for face in _scored(without_overlaps(faces)) if face.score >= score] for faces in found]


def first_looks(pictures: list[Sampler], poses: Array, weights: Mapping[str, Array]) -> Array:
    """The verdict on each pose, in its picture."""
    looks = [verifier.judged(_patches(pictures[some], poses[some]), weights) for some in blocks(len(poses), BATCH)]
    return np.concatenate(looks) if looks else np.empty((0, 5), np.float32)


def _leaders(owners: Array, poses: Array, margins: Array, least: float) -> Array:
    """The rows of the best of each picture's overlapping poses."""
    kept, leaders = np.flatnonzero(margins > least), []
    for rows in (kept[own] for own in rows_of(owners[kept])):
        groups = overlap_groups(poses[rows, 0], np.abs(poses[rows, 1]), margins[rows], reach=0.25, ratio=1.45)
        leaders += [rows[group[0]] for group in groups]
    return np.array(leaders, np.intp)


def _scored(faces: list[Face]) -> Iterator[Face]:
    """Faces that come with margins for scores, with true ones.

    Beside sure faces of its own size, a doubtful one is likelier; on a far larger head, it is an ear or a curl.
    """
    sure = [face for face in faces if face.score > SURE]
    centres, sides = np.array([face.centre for face in sure]), np.array([face.side for face in sure])
    for face in faces:
        if face.score > SURE or not ((sides > 2 * face.side) & (np.abs(centres - face.centre) < 0.8 * sides)).any():
            company = np.count_nonzero(np.abs(np.log(sides / face.side)) < 0.5) > (face.score > SURE)
            yield face._replace(score=_score(face.score + COMPANY * bool(company and face.side > SMALL)))


def _score(margin: float) -> float:
    return float(sigmoid(np.array(margin / 2 + _logit(USUAL_SCORE))))


def _logit(score: float) -> float:
    return math.log(max(score, 1e-9) / max(1 - score, 1e-9))


def _patches(pictures: list[Sampler], poses: Array) -> Array:
    return patches_of(pictures, poses * [1, verifier.CONTEXT], (verifier.PATCH, verifier.PATCH))


def _landmarks(features: Array, weights: Mapping[str, Array]) -> Array:
    """Landmarks (n, 5) on the unit face, from the features of n patches and then of their mirror images."""
    responses = verifier.part_responses(features, weights).transpose(3, 0, 2, 1)
    logits = np.split(responses[0] - responses[0].max(axis=2, keepdims=True), 2)
    places = np.split(verifier.cell_centres() + responses[1] + 1j * responses[2], 2)
    found = parts.peaks(
        np.concatenate([logits[0], logits[1][:, MIRRORED_LANDMARKS]], axis=2),
        np.concatenate([places[0], -places[1][:, MIRRORED_LANDMARKS].conj()], axis=2),
    )
    return np.array([parts.assign(candidates) for candidates in found])

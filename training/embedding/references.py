"""The references for calibration: the centres of kinds of face, and how to correct by them."""

import numpy as np

from facerec.arrays import Array, blocks, squared_lengths, unit_rows
from facerec.recognition.reference import Kinds
from facerec.recognition.thresholds import RATES
from training.embedding import data
from training.embedding.real import Faces

CENTRES, MEMBERS, TRAITS, ROUNDS = 1024, 20, 16, 3
CLEAR = 40  # the side of a face, in pixels, under which a likeness is mostly one of blur
ONE_PERSON = 0.55  # the teacher's cosine from which two faces may well be one person's
RECOGNISED = 0.97  # the share of one person's pairs of photos that a tightened curve still accepts at 1%
# A half for each face would cancel a kind's likeness, if its centre were known exactly.
GAINS = 0.5, 0.6, 0.7, 0.8, 0.9
SPARED = 0.01  # the share of one person's pairs that a higher gain may lose, at a rate of 0.1%


def lookalikes(real: Faces, vectors: Array) -> Array:
    """Rows (CENTRES, MEMBERS) of different people whose vectors are alike. A row's mean is no one's own.

    The rows are spread over the leading components, since a fair sample would hold too few of a rare kind.
    """
    rows = np.unique(real.people, return_index=True)[1]
    rows = rows[real.sides[rows] >= CLEAR]
    # Sets without names show some people many times.
    likest = [
        np.tril(real.targets[rows[block]] @ real.targets[rows].T, block.start - 1).max(axis=1)
        for block in blocks(len(rows), 1024)
    ]
    rows = rows[np.concatenate(likest) < ONE_PERSON]
    centred = vectors[rows] - vectors[rows].mean(axis=0)
    people, traits = unit_rows(centred), np.linalg.eigh(centred.T @ centred)[1][:, -TRAITS:]
    # A centre starts from a person's traits alone: the mean of those nearest to a whole face would be that face again.
    centres = centred[_far_apart(centred @ traits, CENTRES)] @ traits @ traits.T
    for _ in range(ROUNDS):
        members = np.argsort(centres @ people.T, axis=1, kind="stable")[:, -MEMBERS:]
        centres = people[members].mean(axis=1)
    return np.asarray(rows[members])


def _far_apart(points: Array, count: int) -> list[int]:
    chosen, distances = [0], np.full(len(points), np.inf)
    while len(chosen) < count:
        distances = np.minimum(distances, squared_lengths(points - points[chosen[-1]]))
        chosen.append(int(distances.argmax()))
    return chosen


def reference(centres: Array, vectors: Array, judged: Faces) -> dict[str, Array]:
    """The arrays that `Kinds.load` reads, from the centres and the judged faces' unit vectors.

    The judged people are mostly of one kind, so they cannot show what the others need. The gain is therefore the
    highest that costs little in recognising them.
    """
    mean = centres.mean(axis=0)
    unit = float(max(np.abs(centres - mean).max(), 1e-9) / 127)
    whole = np.rint((centres - mean) / unit).astype(np.int8)
    named, cosines = data.named(judged), vectors @ vectors.T
    both = named & named[:, None]
    one_person = judged.people == judged.people[:, None]
    same, different = both & one_person & ~np.eye(len(vectors), dtype=bool), both & ~one_person

    def trial(gain: float) -> tuple[float, Kinds]:
        plain = Kinds(mean, whole.astype(np.float32), unit, gain, 0, 0, np.empty(0))
        tried = plain._replace(usual_crowding=float(plain.crowding(vectors[named]).mean()))
        crowding = tried.crowding(vectors)
        likeness = cosines - crowding - crowding[:, None]
        curve = np.quantile(1 - likeness[different], RATES)
        missed = float(np.mean(1 - likeness[same] > curve[RATES.index(0.001)]))
        # What an embedding has to spare also goes to the strangers of other kinds.
        curve -= max(curve[RATES.index(0.01)] - np.quantile(1 - likeness[same], RECOGNISED), 0)
        return missed, tried._replace(usual_likeness=likeness[different].mean(), curve=curve)

    trials = list(map(trial, GAINS))
    best = [kinds for missed, kinds in trials if missed <= min(each[0] for each in trials) + SPARED][-1]
    arrays = {name: np.asarray(value) for name, value in best._asdict().items() if name not in best._field_defaults}
    return arrays | {"centres": whole}

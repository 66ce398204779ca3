"""How well vectors tell apart people whom the network has not seen."""

import numpy as np

from facerec.arrays import Array, unit_rows


def scores(vectors: Array, people: Array) -> dict[str, float]:
    """Over every pair of one person's photos, in percent: `errors`, the chance that one of 299 other people is nearer,
    and `accepted`, the pairs that pass a threshold which one pair of strangers in a thousand passes."""
    likeness = unit_rows(vectors) @ unit_rows(vectors).T
    same = people[:, None] == people
    rows, columns = np.nonzero(same & ~np.eye(len(people), dtype=bool))
    paired = np.isin(np.arange(len(people)), rows)
    strangers = ~same & paired & paired[:, None]
    own = likeness[rows, columns]
    nearer = ((likeness[rows] > own[:, None]) & strangers[rows]).sum(axis=1) / strangers[rows].sum(axis=1)
    return {
        "errors": round(100 * float(np.mean(1 - (1 - nearer) ** 299)), 2),
        "accepted": round(100 * float(np.mean(own > np.quantile(likeness[strangers], 0.999))), 2),
    }

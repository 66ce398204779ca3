"""python -m training.embedding DATA WORK"""

import json
import logging
from importlib.metadata import version
from pathlib import Path
from typing import Any

import click
import numpy as np
import torch
from threadpoolctl import threadpool_limits

from facerec.arrays import digest, unit_rows
from facerec.networks import embedding
from facerec.networks.published import SFACE, locate
from training.embedding import data, finishing, fitting, real, references, validation
from training.embedding.invented import Inventor
from training.embedding.lots import Lots
from training.saving import kept, save

PARTS = 32  # of the real photos, each saved as it is labelled
log = logging.getLogger(__name__)


@click.command()
@click.argument("folder", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("-o", "--output", default="facerec", type=click.Path(file_okay=False, path_type=Path), show_default=True)
@click.option("--steps", default=6600, show_default=True)
@click.option("--lots", default=102, show_default=True, help="Of made-up people.")
@click.option("--lot-size", default=2048, show_default=True)
@click.option("--batch", default=512, show_default=True)
@click.option(
    "--start", type=click.Path(exists=True, dir_okay=False), help="Weights to go on from, such as the shipped."
)
@click.option("--rate", default=0.02, show_default=True, help="Of learning; lower it to tune.")
@click.option("--seed", default=0, show_default=True)
@click.option("--threads", default=1, show_default=True)
def main(folder: Path, work: Path, output: Path, lot_size: int, start: str | None, threads: int, **plan: Any) -> None:
    """Train the learned method's network on the photos in DATA. Run it again with the same WORK folder to resume."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    threadpool_limits(1)
    torch.set_num_threads(threads)
    work.mkdir(parents=True, exist_ok=True)
    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
    torch.set_float32_matmul_precision("high" if torch.cuda.is_available() else "highest")
    schedule, everyone = fitting.Schedule(**plan), _real_faces(data.photos(folder), work)
    kept_back = data.kept_back(everyone)
    learned_from, judged = everyone.rows(~kept_back), everyone.rows(kept_back)
    inventor = Inventor(learned_from, torch.as_tensor(data.shares(learned_from)).float())
    lots = Lots(inventor, schedule.lots, lot_size, schedule.seed, work)
    weights = fitting.fit(learned_from, judged, lots, schedule, work / "checkpoint.pt", start).exported()
    weights = embedding.packed(finishing.steadied(weights, learned_from))
    rounded = embedding.unpacked(weights)
    about = {
        "data": data.TERMS,
        "labels": f"model-labelled by SFace (Apache-2.0), SHA-256 {locate(SFACE).sha256}",
        "real_faces": len(learned_from.pixels),
        "made_up_faces": schedule.lots * lot_size,
        "went_on_from_other_weights": start and json.loads(np.load(start)["about"].item()),
        **schedule._asdict(),
        "validation": validation.scores(fitting.embedded(rounded, judged.pixels), judged.people),
        "versions": {name: version(name) for name in ("numpy", "pillow", "torch")},
    }
    log.info("%s", about)
    save(
        output / "networks/embedding.npz",
        {**weights, "about": np.array(json.dumps(about)), "digest": np.array(digest(*weights.values()))},
    )

    embeddings = {
        "learned": [unit_rows(fitting.embedded(rounded, each.pixels)) for each in (learned_from, judged)],
        "sface": [learned_from.targets, judged.targets],
    }
    described = np.array(f"Means of the embeddings of {references.MEMBERS} people each, from: {data.TERMS}")
    for name, (known, vectors) in embeddings.items():
        centres = known[references.lookalikes(learned_from, known)].mean(axis=1)
        arrays = references.reference(centres, vectors, judged)
        save(output / f"features/{name}_reference.npz", arrays | {"about": described})


def _real_faces(photos: list[real.Photo], work: Path) -> real.Faces:
    parts = [
        kept(work / f"real-{part}.npz", lambda: real.labelled(photos[part::PARTS])._asdict())  # noqa: B023
        for part in range(min(PARTS, len(photos)))
    ]
    return real.Faces(*(np.concatenate([part[name] for part in parts]) for name in real.Faces._fields))


if __name__ == "__main__":
    main()

"""python -m training.template FACES BACKGROUNDS -o WEIGHTS.npz"""

import json
import logging
from importlib.metadata import version

import click
import numpy as np
import torch
from threadpoolctl import threadpool_limits

from facerec.detection.yunet import YuNet
from facerec.inputs.walk import walk
from facerec.networks.published import YUNET, locate
from facerec.notices import log
from training.template import examples, scan_stage, verifier_stage

BACKGROUND_SHARE = 0.25  # of the scenes searched for mistakes; the rest are the pictures of faces


@click.command()
@click.argument("faces", type=click.Path(exists=True, file_okay=False))
@click.argument("backgrounds", type=click.Path(exists=True, file_okay=False))
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False))
@click.option("--about", default="", help="What the pictures are; recorded in the weights.")
@click.option("--seed", default=0)
@click.option("--effort", default=1.0, help="Scales the amount of training.")
def main(faces: str, backgrounds: str, output: str, about: str, seed: int, effort: float) -> None:
    """Learn the built-in detector from pictures with FACES in them, and BACKGROUNDS with none."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    # One thread, so that the result does not depend on the number of cores.
    threadpool_limits(1)
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)

    labeller = YuNet(locate(YUNET), threshold=0.3)
    stored, landmarks, scenes = examples.labelled_faces(list(walk(faces)), labeller)
    empty = [examples.Scene(examples.read(path).convert("L"), []) for path in walk(backgrounds)]
    if not len(stored) or not empty:
        raise click.ClickException(f"found {len(stored)} faces and {len(empty)} backgrounds; both are needed")
    log.info("%d faces, %d backgrounds", len(stored), len(empty))
    scenes += empty * max(round(len(scenes) * BACKGROUND_SHARE / (1 - BACKGROUND_SHARE) / len(empty)), 1)

    weights = scan_stage.train(stored, landmarks, scenes, effort, random)
    weights |= verifier_stage.train(stored, landmarks, scenes, weights, effort, random)
    record = {
        "data": about,
        "faces": len(stored),
        "backgrounds": len(empty),
        "labels": f"model-labelled by YuNet, SHA-256 {labeller.network.sha256}",
        "seed": seed,
        "effort": effort,
        "versions": {name: version(name) for name in ("numpy", "pillow", "torch")},
    }
    arrays = {name: np.asarray(values, np.float16) for name, values in weights.items()}
    np.savez(output, allow_pickle=False, about=json.dumps(record), **arrays)


if __name__ == "__main__":
    main()

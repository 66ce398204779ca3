import json
import os
import shutil
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from PIL import Image

import facerec
from facerec.cli.app import run

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # some tests import onnxruntime themselves

os.environ.pop("FACEREC_CACHE", None)

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_data"
TRAIN, TEST, STRANGERS, PHOTOS = (SAMPLES / name for name in ("train", "test", "strangers", "photos"))
FACE, SCENE, ASTRONAUT = TEST / "s11/9.pgm", PHOTOS / "scene.png", PHOTOS / "astronaut.jpg"
PROGRAM = [sys.executable, "-m", "facerec"]

settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=5000, derandomize=False)
settings.load_profile("quick")

needs_networks = pytest.mark.skipif(
    not (os.environ.get("FACEREC_NETWORKS") and find_spec("onnxruntime")),
    reason="install the deep extra, and set FACEREC_NETWORKS to a folder with YuNet and SFace",
)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    def refused(self, *words, status=1):
        """Failed with a short message that holds the words."""
        assert self.status == status, self.err
        message = self.err[self.err.rindex("Error: ") :]
        assert len(message.splitlines()) <= 2
        for word in words:
            assert str(word) in message


class Cli:
    """Runs commands in this process."""

    def __init__(self, capfd):
        self._capfd = capfd

    def __call__(self, *words):
        status = run([str(word) for word in words])
        return Outcome(status, *self._capfd.readouterr())

    def ok(self, *words):
        outcome = self(*words)
        assert outcome.status == 0, outcome.err
        return outcome

    def rows(self, *words):
        return [json.loads(line) for line in self.ok(*words, "--format", "jsonl").out.splitlines()]


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Cli(capfd)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


def _saved(tmp_path_factory, *arguments, **options):
    path = tmp_path_factory.mktemp("models") / "model.npz"
    facerec.save(facerec.train(TRAIN, *arguments, **options).model, path)
    return path


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return _saved(tmp_path_factory)


@pytest.fixture(scope="session")
def eigen_model(tmp_path_factory):
    return _saved(tmp_path_factory, "eigenfaces", components=30)


@pytest.fixture
def own_model(model, tmp_path):
    """A copy that a test may change."""
    return Path(shutil.copy(model, tmp_path / "own.npz"))


def person(row):
    return Path(row["path"]).parent.name


def copy_people(folder, *names, source=TRAIN):
    for name in names:
        shutil.copytree(source / name, Path(folder) / name)
    return folder


def pictures(folder):
    return sorted(Path(folder).glob("*/*"))


def made_up(folder, people, numbers):
    """Even blends of four sample people each, so that a model of them holds no real person's embedding."""
    real = sorted(TRAIN.iterdir())
    for person in people:
        for number in numbers:
            blend = np.mean([Image.open(real[(person + step) % 10] / f"{number}.pgm") for step in (0, 1, 3, 7)], axis=0)
            Path(folder, f"p{person}").mkdir(parents=True, exist_ok=True)
            Image.fromarray(blend.round().astype(np.uint8)).save(Path(folder, f"p{person}", f"{number}.png"))
    return folder


def together(path, *faces):
    """A photo of these sample faces, side by side, each 200 pixels from the last."""
    image = Image.new("L", (200 * len(faces), 260), 60)
    for place, face in enumerate(faces):
        image.paste(Image.open(face).resize((138, 168)), (200 * place + 30, 30))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    image.save(path)
    return path

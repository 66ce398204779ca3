"""How much disk each tool takes once it is installed."""

import re
from collections.abc import Iterator
from importlib.metadata import distribution, requires
from pathlib import Path

import facerec
from benchmarks.data import markdown


def megabytes(*names: str) -> float:
    files = (Path(str(file.locate())) for name in names for file in distribution(name).files or ())
    return sum(file.stat().st_size for file in files if file.suffix != ".pyc" and file.exists()) / 1e6


def tables(data: Path | None, scratch: Path) -> Iterator[str]:
    needs = [re.split(r"[^\w-]", each)[0] for each in requires("facerec") or () if "extra ==" not in each]
    own = (file for file in Path(facerec.__file__).parent.rglob("*.*") if file.suffix != ".pyc")
    sizes = {
        "facerec": megabytes(*needs) + sum(file.stat().st_size for file in own) / 1e6,
        "dlib, with face_recognition's models": megabytes("dlib-bin", "face-recognition-models", "numpy", "pillow"),
        "OpenCV, without YuNet and SFace": megabytes("opencv-contrib-python-headless", "numpy"),
    }
    yield markdown(["Tool", "MB"], [[name, f"{size:.0f}"] for name, size in sizes.items()])

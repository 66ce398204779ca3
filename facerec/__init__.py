"""Face recognition: train on folders of pictures, then name, project, reconstruct and find faces.

model = facerec.train("faces").model
for face in facerec.classify(model, "party.jpg"):
    print(face.label, face.x, face.y)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from facerec.version import __version__ as __version__

if TYPE_CHECKING:
    from facerec.errors import FacerecError as FacerecError
    from facerec.evaluation.run import evaluate as evaluate
    from facerec.evaluation.sweep import tune as tune
    from facerec.jobs.clustering import cluster as cluster
    from facerec.jobs.compressing import compress as compress
    from facerec.jobs.finding import detect as detect
    from facerec.jobs.gallery import add as add
    from facerec.jobs.gallery import remove as remove
    from facerec.jobs.gallery import rename as rename
    from facerec.jobs.gallery import train as train
    from facerec.jobs.naming import classify as classify
    from facerec.jobs.naming import verify as verify
    from facerec.jobs.projecting import project as project
    from facerec.jobs.projecting import reconstruct as reconstruct
    from facerec.model import Model as Model
    from facerec.model_file import edit as edit
    from facerec.model_file import load as load
    from facerec.model_file import save as save
else:
    # Each name is imported on first use, so that a command pays only for its own.
    _MODULES = {
        "errors": "FacerecError",
        "evaluation.run": "evaluate",
        "evaluation.sweep": "tune",
        "jobs.clustering": "cluster",
        "jobs.compressing": "compress",
        "jobs.finding": "detect",
        "jobs.gallery": "add remove rename train",
        "jobs.naming": "classify verify",
        "jobs.projecting": "project reconstruct",
        "model": "Model",
        "model_file": "edit load save",
    }
    _HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'facerec' has no attribute {name!r}")
        return getattr(import_module(f"facerec.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]

"""Face recognition: train on folders of pictures, then name, project, reconstruct and find faces.

model = facerec.train("faces").model
for face in facerec.classify(model, "party.jpg"):
    print(face.label, face.x, face.y)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from facerec.version import __version__ as __version__

if TYPE_CHECKING:
    from facerec.api.clustering import cluster as cluster
    from facerec.api.compressing import compress as compress
    from facerec.api.finding import detect as detect
    from facerec.api.gallery import add as add
    from facerec.api.gallery import remove as remove
    from facerec.api.gallery import rename as rename
    from facerec.api.gallery import train as train
    from facerec.api.naming import classify as classify
    from facerec.api.naming import verify as verify
    from facerec.api.projecting import project as project
    from facerec.api.projecting import reconstruct as reconstruct
    from facerec.errors import FacerecError as FacerecError
    from facerec.evaluation.run import evaluate as evaluate
    from facerec.evaluation.sweep import tune as tune
    from facerec.model.model import Model as Model
    from facerec.model.storage.file import edit as edit
    from facerec.model.storage.file import load as load
    from facerec.model.storage.file import save as save
else:
    # Each name is imported on first use, so that a command pays only for its own.
    _MODULES = {
        "errors": "FacerecError",
        "evaluation.run": "evaluate",
        "evaluation.sweep": "tune",
        "api.clustering": "cluster",
        "api.compressing": "compress",
        "api.finding": "detect",
        "api.gallery": "add remove rename train",
        "api.naming": "classify verify",
        "api.projecting": "project reconstruct",
        "model.model": "Model",
        "model.storage.file": "edit load save",
    }
    _HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'facerec' has no attribute {name!r}")
        return getattr(import_module(f"facerec.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]

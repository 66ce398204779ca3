"""Giving names to photo managers."""

import os
from collections.abc import Iterable

from facerec.api.keywords import checked
from facerec.api.rows import Classification
from facerec.audience import EVERYONE, Audience
from facerec.files import Path
from facerec.inputs.xmp.sidecars import write_sidecar
from facerec.model.model import Model


@checked
def write_tags(photo: Path, faces: Iterable[Classification], model: Model | None = None) -> bool:
    """Put the names in a photo's rows into `photo.jpg.xmp`, and say whether that changed it. The photo is not touched.

    The sidecar is no more readable than the photo, or than the `model` if that is given.
    """
    named = [
        (face.label, (face.x or 0, face.y or 0, face.width or 0, face.height or 0) if face.box else None)
        for face in faces
        if face.label
    ]
    audience = Audience.of([photo]) & (model.gallery.audience if model else EVERYONE)
    return write_sidecar(os.fspath(photo), named, audience)

"""Model format 1, which facerec 0.1.0 wrote. It is format 2 without ids and sources."""

import numpy as np

from facerec.model.model import Model
from facerec.model.storage import format_2
from facerec.model.storage.archive import Archive


def read(record: format_2.Record, archive: Archive) -> Model:
    pictures = len(archive["labels"])
    archive.supply("ids", np.arange(1, pictures + 1))
    archive.supply("sources", np.full(pictures, ""))
    return format_2.read(record | {"next_id": pictures + 1}, archive)

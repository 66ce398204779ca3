"""Model format 2, which is the one that is written."""

from dataclasses import asdict, fields
from typing import Any

import numpy as np

from facerec.detection.detectors import ALIGNING
from facerec.errors import check_choice
from facerec.extraction.framing import Framing
from facerec.extraction.plan import ExtractionPlan
from facerec.model.gallery import Gallery
from facerec.model.model import FACE_SPACE, FEATURE_SPACE, VIEW_SPACES, Model
from facerec.model.storage.archive import Archive
from facerec.model.storage.shapes import check_shapes
from facerec.recognition.calibration import Calibration
from facerec.recognition.estimate import HeldOut
from facerec.recognition.index import Index
from facerec.recognition.pca import Subspace
from facerec.recognition.recognizer import Recognizer
from facerec.recognition.settings import Settings
from facerec.recognition.space import Decomposition, Space

Record = dict[str, Any]  # the file's `settings`


def record_of(model: Model) -> Record:
    framing = model.plan.framing
    return asdict(model.settings) | {
        "faces": framing.mode,
        "size": framing.size,
        "crop_size": framing.crop_size,
        "landmarks": [(point.real, point.imag) for point in framing.landmarks],
        "black_border": framing.black_border,
        "detector": model.plan.detector,
        "network": model.plan.network,
        "unseen": model.added_since_pca,
        "held_out": model.held_out and model.held_out._asdict(),
        "next_id": model.gallery.next_id,
    }


def read(record: Record, archive: Archive) -> Model:
    """Shapes are checked now, and each large array is read when it is first needed."""
    settings = Settings(**{field.name: record[field.name] for field in fields(Settings)})
    plan, figures = _plan(record, settings), record["held_out"]
    check_shapes(archive.headers, archive["labels"], plan.describer, settings)
    aside, pictures = archive["set_aside"], len(archive["labels"])
    if len(aside) >= pictures or ((aside < 0) | (aside >= pictures)).any():
        raise ValueError("it sets aside faces that it does not have, or all of them")
    # Embeddings by other weights than this release's are made again from the faces.
    shipped = settings.traits.shipped
    current = not shipped or plan.network == shipped()
    gallery = _gallery(archive, plan, int(record["next_id"]), stored=settings.traits.stored and current)
    return Model(
        settings=settings,
        plan=plan._replace(network=shipped()) if shipped else plan,
        gallery=gallery,
        face_space=lambda: _subspace(archive, FACE_SPACE),
        recognizer=lambda: (
            _recognizer(archive, settings) if current else Recognizer.fit(gallery.features, gallery.people, settings)
        ),
        added_since_pca=int(record["unseen"]),
        held_out=HeldOut(int(figures["pictures"]), float(figures["right"]), float(figures["named"]))
        if figures
        else None,
    )


def _plan(record: Record, settings: Settings) -> ExtractionPlan:
    landmarks, crop = tuple(complex(x, y) for x, y in record["landmarks"]), record["crop_size"]
    crop_size = crop and (int(crop[0]), int(crop[1]))
    framing = Framing(record["faces"], tuple(record["size"]), landmarks, crop_size, bool(record["black_border"]))
    check_choice("its detector", record["detector"], ALIGNING)
    network = str(record["network"]) if settings.traits.network or settings.traits.shipped else None
    return ExtractionPlan(settings.method, framing, record["detector"], network)


def _gallery(archive: Archive, plan: ExtractionPlan, next_id: int, stored: bool) -> Gallery:
    ids, describer = archive["ids"], plan.describer
    if ids[0] < 1 or not ids[-1] < next_id < 2**62 or (np.diff(ids) < 1).any():
        raise ValueError("its faces' ids do not count upward")
    return Gallery(
        names=archive["names"].tolist(),
        people=archive["labels"],
        ids=ids,
        next_id=next_id,
        sources=lambda: archive["sources"],
        faces=lambda: archive["faces"],
        features=lambda: archive["features"] if stored else describer.describe_many(archive["faces"]),
    )


def _recognizer(archive: Archive, settings: Settings) -> Recognizer:
    basis, views = None, tuple[Subspace, ...]()
    if "coordinates" in archive:
        basis = _subspace(archive, FEATURE_SPACE if settings.own_basis else FACE_SPACE)
    if basis and settings.views > 1:
        views = tuple(map(Subspace._make, zip(*(archive[name] for name in VIEW_SPACES), strict=True)))
    lda = archive.get("whitening"), archive.get("discriminants")
    space = Space(settings.distance, basis, *lda, settings.skip_components, archive.get("deviations"), views)
    return Recognizer(
        settings=settings,
        index=Index(space, archive["gallery"], archive["labels"]),
        decomposition=lambda: Decomposition(basis, archive["coordinates" if basis else "gallery"], views),
        calibration=Calibration(archive["thresholds"], archive["set_aside"]),
    )


def _subspace(archive: Archive, names: tuple[str, ...]) -> Subspace:
    mean, axes, eigenvalues, total = (archive[name] for name in names)
    return Subspace(mean, axes, eigenvalues, float(total))

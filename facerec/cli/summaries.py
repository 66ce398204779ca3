"""What the commands that make or change a model say about it."""

from facerec.model.enrolment import Report
from facerec.model.model import Model
from facerec.notices import count, listed, log
from facerec.recognition.calibration import LEAST_PEOPLE

POOR_ACCURACY, POOR_NAMING, MANY_PEOPLE = 0.85, 0.5, 20


def gallery(model: Model) -> str:
    return f"{count(len(model.names), 'person', 'people')}, {count(len(model.gallery), 'picture')}"


def say_pictures(report: Report) -> None:
    if report.chosen:
        log.info(
            "Took the subject from %s with several faces: %s",
            count(len(report.chosen), "photo"),
            listed(report.chosen, 3),
        )
    if report.repeats:
        log.info("Passed over %s already there: %s", count(len(report.repeats), "picture"), listed(report.repeats, 3))
    if report.skipped or report.left_out:
        people = count(len(report.left_out), "person", "people")
        log.warning("Skipped %s, and left out %s.", count(len(report.skipped), "picture"), people)


def say_quality(model: Model) -> None:
    origin = "calibrated on held-out people"
    if not model.recognizer.calibration.from_gallery:
        origin = f"from figures measured for the method, since calibrating needs {LEAST_PEOPLE} people"
    log.info(
        "Threshold %.4g, to name %g%% of strangers: %s.", model.threshold(), 100 * model.settings.false_accept, origin
    )
    if figures := model.held_out:
        tested, right, named = count(figures.pictures, "held-out picture"), 100 * figures.right, 100 * figures.named
        log.info("Of %s, %.0f%% were nearest the right person and %.0f%% got the name.", tested, right, named)
    if model.settings.traits.embeds:
        return
    if figures and (figures.right < POOR_ACCURACY or figures.named < POOR_NAMING):
        log.info("Those figures are poor. For faces, --method deep should do much better.")
    elif not figures and len(model.names) >= MANY_PEOPLE:
        log.info("With one picture each, expect many mistakes. For faces, --method deep should do much better.")

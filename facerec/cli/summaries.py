"""What the commands that make or change a model say about it."""

import shlex

from facerec.model.enrolment import Report
from facerec.model.model import Model
from facerec.notices import count, listed, log
from facerec.recognition.calibration import gallery_share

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
    if report.poor:
        poor = count(len(report.poor), "face")
        log.warning(
            "Passed over %s of people who have clearer ones: %s. 'add --at' takes any face.",
            poor,
            listed(report.poor, 3),
        )
    if report.skipped or report.left_out:
        people = f", and left out {count(len(report.left_out), 'person', 'people')}" if report.left_out else ""
        log.warning("Skipped %s%s.", count(len(report.skipped), "picture"), people)


def say_doubts(report: Report, model_path: str) -> None:
    """Each with the command that mends it."""

    def command(verb: str, *words: object) -> str:
        return shlex.join(["facerec", verb, model_path, *map(str, words)])

    for face, source, name, other, set_aside in report.suspects:
        photo, removal = source or f"Face {face}", command("remove", "--face", face)
        if other is None:
            log.warning(
                "%s is unlike the other photos of %s, but still votes. If it is someone else: %s", photo, name, removal
            )
        else:
            fate = ", so it gets no vote" if set_aside else ""
            renaming = command("rename", "--face", *_after_options(str(face), other))
            log.warning("%s is labelled %s but looks like %s%s. If so: %s", photo, name, other, fate, renaming)
    for first, second in report.doubles:
        merging = command("rename", "--merge", *_after_options(second, first))
        log.warning("%s and %s look like one person. If so: %s", first, second, merging)


def _after_options(*words: str) -> tuple[str, ...]:
    return ("--", *words) if any(word.startswith("-") for word in words) else words


def say_quality(model: Model) -> None:
    share = gallery_share(len(model.names), model.settings)
    origin = f"{share:.0%} from held-out people, and the rest from" if share >= 0.005 else "from"
    rate = 100 * model.settings.false_accept
    log.info(
        "Threshold %.4g, to name %g%% of strangers: %s figures measured for the method.",
        model.threshold(),
        rate,
        origin,
    )
    if figures := model.held_out:
        tested, right, named = count(figures.pictures, "held-out picture"), 100 * figures.right, 100 * figures.named
        log.info("Of %s, %.0f%% were nearest the right person and %.0f%% got the name.", tested, right, named)
    if model.settings.traits.embeds:
        return
    if figures and (figures.right < POOR_ACCURACY or figures.named < POOR_NAMING):
        log.info("Those figures are poor. For faces, --method learned should do much better.")
    elif not figures and len(model.names) >= MANY_PEOPLE:
        log.info("With one picture each, expect many mistakes. For faces, --method learned should do much better.")

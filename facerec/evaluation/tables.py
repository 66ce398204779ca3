"""An evaluation's figures as tables for people to read, on a terminal or on a page."""

from collections.abc import Sequence
from typing import NamedTuple

from facerec.evaluation.robustness import CHANGES
from facerec.evaluation.scores import Evaluation


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def overview(evaluations: list[Evaluation]) -> list[Table]:
    """The methods side by side."""
    header = "method", "tested", "skipped", "accuracy", "95% interval", "top 5", "known named", "strangers named"
    headlines = [
        (
            each.settings.method,
            each.tested,
            each.data.skipped,
            percent(each.accuracy),
            " to ".join(map(percent, each.interval)),
            percent(each.top5),
            percent(each.known_named),
            f"{percent(each.strangers_named)} of {len(each.stranger_margins)}",
        )
        for each in evaluations
    ]
    changes = [
        (f"{name} {description}", *(percent(each.robustness[name]) for each in evaluations if each.robustness))
        for name, (description, _) in CHANGES.items()
        if evaluations[0].robustness
    ]
    methods = [each.settings.method for each in evaluations]
    return [Table("Results", header, headlines), Table("Accuracy on changed faces", ["change", *methods], changes)]


def details(evaluation: Evaluation) -> list[Table]:
    people = sorted(evaluation.people, key=lambda each: (each.recall or 0) + (each.precision or 0))
    scores = [(name, tested, percent(precision), percent(recall)) for name, tested, precision, recall in people]
    return [
        Table("People, weakest first", ["name", "tested", "precision", "recall"], scores),
        Table("Most confused", ["person", "taken for", "times"], evaluation.confusions),
        Table("Mistakes", ["picture", "person", "taken for", "nearest picture"], evaluation.mistakes),
    ]

from collections.abc import Iterator
from typing import Any

import click

import facerec
from facerec.api.evaluate import method_names
from facerec.cli import options
from facerec.cli.command import Command
from facerec.cli.destinations import check_output
from facerec.cli.formats import FORMATS, Row, flattened, whole_table
from facerec.cli.messages import say
from facerec.cli.rows import rounded
from facerec.evaluation.folds import FOLDS, SEED
from facerec.evaluation.scores import Evaluation
from facerec.evaluation.tables import details, overview
from facerec.extras import require
from facerec.features.methods import AUTO, METHODS
from facerec.files import replacing
from facerec.notices import count, log

SHOWN = 20  # rows of each list in a table


@click.command(cls=Command)
@options.sources
@click.option(
    "--method",
    "methods",
    type=options.Parsed("methods", method_names, f"a list of {', '.join([AUTO, *METHODS])} or all"),
    multiple=True,
    metavar="M,M,...",
    help=f"The methods to compare; all means all but deep.  [default: {AUTO}]",
)
@click.option(
    "--test", multiple=True, type=options.ANY_PATH, metavar="SOURCE", help="Test on these pictures instead of folds."
)
@click.option("--folds", type=click.IntRange(2), default=FOLDS, show_default=True, metavar="N")
@click.option("--seed", type=click.IntRange(0), default=SEED, show_default=True, metavar="N")
@click.option("--robustness", is_flag=True, help="Also test shifted, scaled, turned, covered, relit and noisy faces.")
@click.option("--min-accuracy", type=options.share("p"), help="Exit with 1 if any method falls below this.")
@click.option("--report", type=options.FILE, metavar="FILE.html", help="Write a page with plots and every mistake.")
@options.learning
@options.output_format
@options.workers
def command(
    sources: tuple[str, ...],
    methods: tuple[list[str], ...],
    min_accuracy: float | None,
    report: str | None,
    format_name: str,
    **given: Any,
) -> int:
    """Measure how well methods do on your pictures, by cross-validation or on a test set.

    CSV has the headline figures; the table and JSON lines also have each person's, and the mistakes.

    \b
    Example:
      facerec evaluate faces/ --method hog,eigenfaces --min-accuracy 90%
    """
    options.exclusive(components=given["components"], variance=given["variance"])
    if report:
        require("matplotlib", "plots")
        check_output(report, [*sources, *given["test"]], "report")
    evaluations = facerec.evaluate(
        sources, [name for listed in methods for name in listed], curves=bool(report), **given
    )
    if format_name == "table":
        print(*_lines(evaluations), sep="\n")
    else:
        write = FORMATS[format_name](list(flattened(_headline(evaluations[0]))))
        for evaluation in evaluations:
            write(_headline(evaluation) | (_lists(evaluation) if format_name == "jsonl" else {}))
    if report:
        from facerec.figures.report import page

        html = page(evaluations)
        with replacing(report) as file:
            file.write(html.encode(errors="replace"))
        log.info("Wrote %s. It shows faces, so share it as you would the pictures.", report)
    return int(sum(_falls_short(each, min_accuracy) for each in evaluations) > 0) if min_accuracy else 0


def _falls_short(evaluation: Evaluation, least: float) -> bool:
    """A test picture that could not be used counts as wrong, or a broken test set would pass."""
    unusable = evaluation.data.skipped_tests
    accuracy = int(evaluation.right.sum()) / (evaluation.tested + unusable)
    if accuracy < least - 1e-12:
        counting = f", counting {count(unusable, 'unusable test picture')}" if unusable else ""
        say(f"{evaluation.settings.method} got {accuracy:.2%} right{counting}, below --min-accuracy {least:.2%}.")
    return accuracy < least - 1e-12


def _headline(evaluation: Evaluation) -> Row:
    row = {
        "method": evaluation.settings.method,
        "tested": evaluation.tested,
        "skipped": evaluation.data.skipped,
        "accuracy": evaluation.accuracy,
        "accuracy_low": evaluation.interval[0],
        "accuracy_high": evaluation.interval[1],
        "top5": evaluation.top5,
        "false_accept": evaluation.settings.false_accept,
        "known_named": evaluation.known_named,
        "strangers": len(evaluation.stranger_margins),
        "strangers_named": evaluation.strangers_named,
    }
    robustness = {name: rounded(share) for name, share in (evaluation.robustness or {}).items()}
    return {name: rounded(value) for name, value in row.items()} | ({"robustness": robustness} if robustness else {})


def _lists(evaluation: Evaluation) -> Row:
    return {
        name: [each._asdict() for each in getattr(evaluation, name)] for name in ("people", "confusions", "mistakes")
    }


def _lines(evaluations: list[Evaluation]) -> Iterator[str]:
    tables = [*overview(evaluations), *(details(evaluations[0]) if len(evaluations) == 1 else [])]
    for number, (title, header, rows) in enumerate(table for table in tables if table.rows):
        yield from ["", title] if number else []
        yield from whole_table(header, rows[:SHOWN])
        if len(rows) > SHOWN:
            yield f"... and {len(rows) - SHOWN:,} more; --format jsonl lists all."

from collections.abc import Iterator
from typing import Any

import click

import facerec
from facerec.api.evaluate import method_names
from facerec.cli import options
from facerec.cli.command import Command
from facerec.cli.formats import FORMATS, Row, flattened, whole_table
from facerec.cli.messages import say
from facerec.cli.rows import rounded
from facerec.cli.saving import check_output
from facerec.evaluation.folds import FOLDS, SEED
from facerec.evaluation.gates import shortfalls
from facerec.evaluation.scores import Evaluation
from facerec.evaluation.tables import details, overview
from facerec.features.methods import AUTO, METHODS
from facerec.files import replacing
from facerec.notices import log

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
@click.option("--folds", type=click.IntRange(2), metavar="N", help=f"[default: {FOLDS}]")
@click.option("--seed", type=click.IntRange(0), default=SEED, show_default=True, metavar="N")
@click.option("--robustness", is_flag=True, help="Also test shifted, scaled, turned, covered, relit and noisy faces.")
@click.option("--min-accuracy", type=options.share("p"), help="Exit with 1 if any method falls below this.")
@click.option("--min-named", type=options.share("p"), help="Or gives the right name to fewer known faces than this.")
@click.option("--max-strangers-named", type=options.share("p", zero=True), help="Or names more strangers than this.")
@click.option("--report", type=options.FILE, metavar="FILE.html", help="Write a page with plots and every mistake.")
@options.learning
@options.output_format
@options.workers
def command(
    sources: tuple[str, ...],
    methods: tuple[list[str], ...],
    min_accuracy: float | None,
    min_named: float | None,
    max_strangers_named: float | None,
    report: str | None,
    format_name: str,
    **given: Any,
) -> int:
    """Measure how well methods do on your pictures, by cross-validation or on a test set.

    With --test, the SOURCE may be a saved model. CSV has the headline figures; the table and JSON lines also have
    each person's, and the mistakes.

    \b
    Example:
      facerec evaluate faces/ --method hog,eigenfaces --min-accuracy 90%
      facerec evaluate model.npz --test later/ --min-named 90% --max-strangers-named 2%
    """
    options.exclusive(components=given["components"], variance=given["variance"])
    if report:
        from facerec.figures.plots import require_plots

        require_plots()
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
        with replacing(report, evaluations[0].data.audience) as file:
            file.write(html.encode(errors="replace"))
        log.info("Wrote %s. It shows faces, so share it as you would the pictures.", report)
    reasons = [
        reason for each in evaluations for reason in shortfalls(each, min_accuracy, min_named, max_strangers_named)
    ]
    for reason in dict.fromkeys(reasons):
        say(reason)
    return int(bool(reasons))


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

"""An evaluation as one self-contained page."""

import base64
import io
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from PIL import Image, ImageOps

from facerec.arrays import Array
from facerec.evaluation.pairs import PairEvaluation
from facerec.evaluation.scores import Evaluation
from facerec.evaluation.tables import Table, details, labels, overview, pairs_overview, protocol_of
from facerec.figures import evaluation_plots
from facerec.figures.drawing import Plot, drawn
from facerec.figures.mark import REPORT_TITLE

MISTAKES_SHOWN = 2000
HEAD = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
{REPORT_TITLE}
<style>"""
HEAD += """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2330; max-width: 76rem; margin: 2rem auto; padding: 0 1rem; }
h2 { border-bottom: 2px solid #d5dae2; margin-top: 2.5rem; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: .5rem 0; }
th, td { padding: .25rem 1.4rem .25rem 0; text-align: left; border-bottom: 1px solid #e6e9ee; }
summary { cursor: pointer; font-weight: 600; margin: .5rem 0; }
img { max-width: 100%; }
.grid { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fill, minmax(min(28rem, 100%), 1fr)); }
.mistakes { grid-template-columns: repeat(auto-fill, minmax(17rem, 1fr)); }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: .6rem; background: #f3f5f8; padding: .6rem; }
figure { margin: 0; overflow-wrap: anywhere; }
small, .note { color: #566070; }
small { display: block; font-size: 11px; }
</style>
<h1>facerec evaluation</h1>
"""
NOTE = """<p class="note">Accuracy is how often the nearest person was the right one. A face is named only if it is also
within the threshold. Strangers are people who were left out of training.</p>"""


def page(evaluations: list[Evaluation]) -> str:
    parts = [HEAD, *(f"<h3>{table.title}</h3>{_table(table)}" for table in overview(evaluations) if table.rows)]
    parts[2:2] = NOTE, f"<p class='note'>{protocol_of(evaluations[0])}</p>"
    parts.append(_grid(evaluation_plots.comparisons(evaluations)))
    for section in zip(evaluations, labels(evaluations), evaluation_plots.of_each(evaluations), strict=True):
        parts += _section(*section)
    return "\n".join([*parts, "</html>\n"])


def pairs_page(evaluations: list[PairEvaluation]) -> str:
    note = f"<p class='note'>{protocol_of(evaluations[0])}</p>"
    return "\n".join(
        [HEAD, _table(pairs_overview(evaluations)), note, _grid([evaluation_plots.roc(evaluations)]), "</html>\n"]
    )


def _section(evaluation: Evaluation, label: str, plots: list[Plot]) -> Iterator[str]:
    settings = evaluation.settings
    yield f"<h2>{label}</h2><p class='note'>k = {settings.k}, {settings.metric} distance</p>"
    yield _grid(plots[:-1]) + "<h3>Confusion matrix</h3>" + _image(drawn(plots[-1]), "png", "Confusion matrix")
    for table in details(evaluation)[:2]:
        yield f"<details><summary>{table.title}</summary>{_table(table)}</details>" if table.rows else ""

    mistakes, wrong, pixels = evaluation.mistakes, ~evaluation.right, evaluation.data.pixels
    cut = f", the first {MISTAKES_SHOWN:,} shown" if len(mistakes) > MISTAKES_SHOWN else ""
    yield f"<h3>Mistakes: {len(mistakes):,}{cut}</h3><div class='grid mistakes'>"
    rows = evaluation.answers.rows[wrong], evaluation.answers.nearest_rows[wrong]
    for mistake, own, other in zip(mistakes[:MISTAKES_SHOWN], *rows, strict=False):
        first = _face(pixels[own], "", mistake.label, mistake.path)
        second = _face(pixels[other], "taken for ", mistake.taken_for, mistake.nearest_path)
        yield f"<div class='pair'>{first}{second}</div>"
    yield "</div>"


def _grid(plots: Iterable[Plot]) -> str:
    return f"<div class='grid'>{''.join(_image(drawn(plot), 'png', plot.title) for plot in plots)}</div>"


def _table(table: Table) -> str:
    def row(cells: Sequence[object], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    return f"<table>{row(table.header, 'th')}{''.join(row(cells, 'td') for cells in table.rows)}</table>"


def _face(pixels: Array, prefix: str, name: str, path: str) -> str:
    buffer = io.BytesIO()
    ImageOps.contain(Image.fromarray(pixels), (120, 120)).save(buffer, "JPEG", quality=85)
    caption = f"{prefix}<b>{escape(name).replace('_', '_<wbr>')}</b><small>{escape(path)}</small>"
    return f"<figure>{_image(buffer.getvalue(), 'jpeg', name)}<figcaption>{caption}</figcaption></figure>"


def _image(data: bytes, kind: str, description: str) -> str:
    return f'<img alt="{escape(description)}" src="data:image/{kind};base64,{base64.b64encode(data).decode()}">'

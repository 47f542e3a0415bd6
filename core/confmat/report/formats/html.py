"""The report as one page that needs no script and no network."""

from collections.abc import Iterator, Sequence
from html import escape

from confmat.records.causes import CauseRow
from confmat.report.content import Report
from confmat.report.drawing import BLUE, EMPTY, FONT, INK, MUTED, ORANGE, PAPER, RULE, picture, shade
from confmat.report.figures import figures
from confmat.report.grid import Grid
from confmat.report.header import header_facts
from confmat.report.heat import Heat
from confmat.report.run_curve import run_curve
from confmat.report.section import Section
from confmat.report.sections import opening_sections, sections
from confmat.report.slice_plot import slice_plot
from confmat.text import visible

_HEAT_WIDTH = 720
_LOOKS = {("requirements", "FAILED"): " worse", ("models", "best"): " better"}
# Every rule is under .confmat, because a notebook shows this inside a page of its own.
_STYLE = f"""
.confmat {{ font: 15px/1.5 {FONT}; color: {INK}; background: {PAPER}; max-width: 1040px; margin: 0 auto;
  padding: 24px; overflow-wrap: break-word; text-align: left; }}
.confmat h1 {{ font-size: 28px; line-height: 1.2; margin: 0 0 6px; color: inherit; }}
.confmat h2 {{ font-size: 17px; margin: 0 0 8px; color: inherit; }}
.confmat p {{ color: {MUTED}; margin: 8px 0 0; font-size: 14px; }}
.confmat mark {{ background: {ORANGE}; color: {INK}; font-weight: 700; padding: 2px 8px; border-radius: 4px; }}
.confmat .sections {{ display: flex; flex-wrap: wrap; gap: 36px 48px; margin-top: 28px; }}
.confmat section {{ flex: 1 1 440px; min-width: 0; overflow-x: auto; break-inside: avoid; }}
.confmat section.wide {{ flex-basis: 100%; }}
.confmat .heat svg {{ display: block; width: 100%; max-width: {_HEAT_WIDTH}px; margin: 0 auto; }}
.confmat .plots {{ display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 380px), 1fr));
  gap: 24px 48px; }}
.confmat .plots svg {{ width: 100%; max-width: 500px; }}
.confmat table {{ border-collapse: collapse; width: 100%; font-size: 14px; font-variant-numeric: tabular-nums; }}
.confmat th, .confmat td {{ padding: 5px 8px; border-bottom: 1px solid {RULE}; text-align: right; color: {INK}; }}
.confmat td {{ white-space: nowrap; }}
.confmat th {{ color: {MUTED}; font-weight: 600; overflow-wrap: normal; }}
.confmat .words {{ text-align: left; white-space: normal; min-width: 7em; }}
.confmat .words:not(:first-child) {{ padding-left: 28px; }}
.confmat .better {{ background: {shade(BLUE, 0.15)}; }}
.confmat .worse {{ background: {shade(ORANGE, 0.25)}; }}
.confmat .verdict {{ background: {EMPTY}; border-left: 4px solid {BLUE}; padding: 4px 16px 12px; }}
.confmat .verdict.failed {{ border-color: {ORANGE}; }}
.confmat .verdict p {{ color: {INK}; font-size: 16px; }}
.confmat .curve svg {{ display: block; width: 100%; }}
.confmat td.spark {{ color: {BLUE}; font-family: monospace; white-space: nowrap; }}
.confmat ul {{ list-style: none; margin: 0; padding: 0; }}
.confmat li {{ background: {EMPTY}; border-left: 4px solid {ORANGE}; padding: 7px 12px; margin-top: 6px; }}
.confmat .causes {{ margin: 0; padding: 0; }}
.confmat .causes li {{ display: flex; align-items: center; justify-content: space-between; gap: 24px; }}
.confmat .causes code {{ display: block; color: {MUTED}; background: none; font-size: 13px; margin-top: 2px; }}
.confmat .rate {{ display: flex; flex: 0 0 20%; height: 14px; background: {PAPER}; border: 1px solid {RULE}; }}
.confmat .rate i {{ background: {MUTED}; }}
.confmat .rate b {{ background: {ORANGE}; }}
"""


def render(report: Report) -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">\n"""
        f"<title>{escape(visible(report.results.name))} · confmat</title>\n</head>\n"
        f"<body>\n{fragment(report, search=True)}\n</body>\n</html>\n"
    )


def fragment(report: Report, search: bool = False) -> str:
    """The page's content, for a notebook. Its other classes keep MathJax from reading a label as a formula."""
    results = report.results
    phrases = (f"<mark>{text}</mark>" if kind == "edited" else escape(text) for kind, text in header_facts(results))
    heat = Heat(Grid.of(results), _HEAT_WIDTH, 640 if len(results.labels) > 4 else 420)
    drawn = picture((_HEAT_WIDTH, heat.bottom), "Confusion matrix", heat.drawn())
    opening = opening_sections(report)
    blocks = ["\n".join(_section(section)) for section in opening]
    if plot := slice_plot(report):
        first_table = next(at for at, section in enumerate(opening) if section.kind == "slices")
        blocks.insert(first_table, f'<section class="wide curve">{plot}</section>')
    if blocks and (curve := run_curve(report)):
        blocks.insert(1, f'<section class="wide curve">{curve}</section>')
    # After other sections, the matrix has to say whose it is.
    whose = f"<h2>{escape(visible(results.run or results.name))}</h2>" if blocks else ""
    blocks.append(f'<section class="wide heat">{whose}{drawn}</section>')
    blocks += ["\n".join(_section(section)) for section in sections(report, search) if section.kind != "matrix"]
    if plots := "\n".join(figure.drawn() for figure in figures(report)):
        blocks.append(f'<section class="wide"><h2>Scores</h2><div class="plots">{plots}</div></section>')
    return "\n".join(
        [
            f'<div class="confmat tex2jax_ignore mathjax_ignore"><style>{_STYLE}</style>',
            f"<h1>{escape(visible(results.name))}</h1>\n<p>{' · '.join(phrases)}</p>",
            '<div class="sections">',
            *blocks,
            "</div></div>",
        ]
    )


def _section(section: Section) -> Iterator[str]:
    wide = len(section.header) != 4 or section.kind != "table"
    yield '<section class="wide">' if wide else "<section>"
    yield f"<h2>{escape(section.title)}</h2>"
    if section.header:
        yield f"<table><thead>{_row(section, section.header, 'th')}</thead><tbody>"
        yield from (_row(section, row, "td", place) for place, row in enumerate(section.rows, 1))
        yield "</tbody></table>"
    if section.causes:
        yield '<ol class="causes">' + "".join(map(_cause, section.causes)) + "</ol>"
    if section.kind in ("verdict", "failure"):
        look = "verdict failed" if section.kind == "failure" else "verdict"
        yield f'<div class="{look}">' + "".join(f"<p>{escape(note)}</p>" for note in section.notes) + "</div>"
    elif section.kind == "findings":
        yield "<ul>" + "".join(f"<li>{escape(note)}</li>" for note in section.notes) + "</ul>"
    else:
        yield from (f"<p>{escape(note)}</p>" for note in section.notes)
    yield "</section>"


def _cause(cause: CauseRow) -> str:
    """The sentence and its SQL, beside a bar of the error rate in which the expected part is grey."""
    expected, extra = cause.expected_errors / cause.rows, (cause.errors - cause.expected_errors) / cause.rows
    bar = f'<i style="width: {expected:.1%}"></i><b style="width: {extra:.1%}"></b>'
    words = f"{escape(cause.text)}<code>{escape(cause.where)}</code>"
    return f'<li><div>{words}</div><div class="rate" aria-hidden="true">{bar}</div></li>'


def _look(section: Section, column: int, cell: str) -> str:
    """More classes for a cell of words, each after a space."""
    if section.kind == "models" and section.header[column] == "collapsed":
        return " worse" if cell else ""
    if section.kind != "trends":
        return _LOOKS.get((section.kind, cell), "")
    if column == len(section.header) - 2:
        return " worse" if cell.endswith("*") else ""
    return " spark" if column == 1 else ""


def _row(section: Section, cells: Sequence[str], tag: str, diagonal: int | None = None) -> str:
    def style(at: int, cell: str) -> str:
        if at in section.text_columns:
            return f' class="words{"" if diagonal is None else _look(section, at, cell)}"'
        if section.kind == "slices" and cell.endswith("*"):
            return ' class="worse"'
        if section.kind == "changes" and diagonal is not None and cell in ("better", "worse"):
            return f' class="{cell}"'
        if section.kind != "differences" or diagonal is None or cell == "0":
            return ""
        return ' class="better"' if cell.startswith("+") == (at == diagonal) else ' class="worse"'

    return "<tr>" + "".join(f"<{tag}{style(*cell)}>{escape(cell[1])}</{tag}>" for cell in enumerate(cells)) + "</tr>"

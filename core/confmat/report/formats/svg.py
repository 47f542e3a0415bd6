"""The matrix and a few metrics as one 16:9 picture, for a slide."""

import textwrap
from collections.abc import Iterator

from confmat.analysis.results import Results
from confmat.fitting import cut, shortened
from confmat.report.content import Report, key_metrics
from confmat.report.drawing import BLUE, INK, MUTED, ORANGE, PAPER, RULE, box, letters_in, line, picture, text, turned
from confmat.report.grid import Grid
from confmat.report.header import Fact, header_facts
from confmat.report.heat import Heat
from confmat.report.section import interval_text
from confmat.report.sections import worst_confusions
from confmat.text import format_value, quoted, visible

WIDTH, HEIGHT, MARGIN, TOP = 1280, 720, 48, 128
PANEL_LEFT = 890
PANEL = WIDTH - MARGIN - PANEL_LEFT


def render(report: Report) -> str:
    results = report.results
    name, grid = visible(results.name), Grid.of(results)
    heat = Heat(grid, PANEL_LEFT - 2 * MARGIN, HEIGHT - TOP - 12)
    parts = [
        box(0, 0, WIDTH, HEIGHT, PAPER),
        *_heading(name, header_facts(results)),
        turned(MARGIN, TOP, 0, heat.drawn()),
        turned(PANEL_LEFT, TOP, 0, "\n".join(_panel(results, len(grid.row_names) > 2, _verdict(report)))),
    ]
    title, space = f"Confusion matrix of {name}", "http://www.w3.org/2000/svg"
    return picture((WIDTH, HEIGHT), title, "\n".join(parts), xmlns=space, width=WIDTH, height=HEIGHT) + "\n"


def _heading(name: str, facts: list[Fact]) -> Iterator[str]:
    yield text(MARGIN, 48, cut(name, letters_in(WIDTH - 2 * MARGIN - 200, 28)), 28, font_weight=700)
    if any(fact.kind == "edited" for fact in facts):
        yield box(WIDTH - MARGIN - 120, 30, 120, 36, ORANGE, rx=6)
        yield text(WIDTH - MARGIN - 60, 48, "EDITED", 18, INK, "middle", font_weight=700)
    # Each fact is cut alone, so that a long filter cannot push the other marks off the slide.
    words = " · ".join(cut(fact.text, 60) for fact in facts if fact.kind != "edited")
    size = 16 if len(words) <= letters_in(WIDTH - 2 * MARGIN, 16) else 12
    yield text(MARGIN, 84, cut(words, letters_in(WIDTH - 2 * MARGIN, size)), size, MUTED)


def _verdict(report: Report) -> str:
    """That against the baseline, or on all the models. Empty for one model alone."""
    if report.against_baseline is not None:
        return visible(report.against_baseline.verdict)
    if report.ranking is not None and report.by_run is not None:
        return visible(report.ranking.verdict)
    return visible(report.comparisons[0].verdict) if report.comparisons else ""


def _panel(results: Results, many: bool, verdict: str) -> Iterator[str]:
    positive, is_crowded = results.positive, bool(verdict) or (many and not results.is_multi_label)
    title = "Metrics" if positive is None else f"Positive class: {quoted(positive, 14)}"
    yield text(0, 12, title, 18, MUTED, font_weight=600)
    y, step = 56.0, 60 if is_crowded else 88
    for metric in key_metrics(results.counts_evidence):
        found = results.reported(metric.id)
        value = found.measurement.value
        yield text(0, y, metric.name, 18)
        yield text(PANEL, y, format_value(value), 16 if value is None else 22, INK, "end", font_weight=700)
        yield box(0, y + 18, PANEL, 6, RULE, rx=3)
        yield box(0, y + 18, PANEL * max(0.0, value or 0), 6, BLUE, rx=3)
        if found.interval and not is_crowded:
            yield text(PANEL, y + 40, f"95% interval {interval_text(found.interval)}", 13, MUTED, "end")
        y += step
    if verdict:
        yield text(0, y + 14, "Verdict", 18, MUTED, font_weight=600)
        most = int((HEIGHT - TOP - y - 50) // 21)
        for at, words in enumerate(textwrap.wrap(verdict, letters_in(PANEL, 13), max_lines=most, placeholder=" …")):
            yield text(0, y + 44 + 21 * at, words, 14)
    elif is_crowded and (rows := worst_confusions(results.matrix).rows[: int((HEIGHT - TOP - y - 70) // 32)]):
        yield text(0, y + 14, "Worst confusions", 18, MUTED, font_weight=600)
        labels = list(dict.fromkeys(label for row in rows for label in row[:2]))
        short = dict(zip(labels, shortened(labels, 14), strict=True))
        for at, (actual, predicted, count, _) in enumerate(rows):
            middle = y + 50 + 32 * at
            yield text(
                0, middle, f"{short[actual]} taken for {short[predicted]}", 14 if max(map(len, labels)) < 9 else 12
            )
            yield text(PANEL, middle, count, 15, INK, "end", font_weight=700)
            yield line(0, middle + 16, PANEL, middle + 16)

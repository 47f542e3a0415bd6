"""The questions that the Why view offers for the results on show."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

from confmat.analysis.causes import questions
from confmat.analysis.classes import confusions
from confmat.analysis.results import Results
from confmat.analysis.switching import has_rivals
from confmat.explain.causes import Causes
from confmat.structs import Frozen
from confmat.text import NO_PREDICTION, quoted
from confmat_tui.explorer.matrix.cause_cache import search

Labels: TypeAlias = tuple[str, str | None]
"""A cell's true and predicted class."""
_LONGEST_LABEL = 14


class Answer(NamedTuple):
    results: Results
    """Those that the causes are of. For broken rows they are the other model's."""
    causes: Causes


class Offer(Frozen):
    caption: str
    answer: Callable[[], Answer]
    cell: Labels | None = None
    """The one cell that it is about, if any."""


def offers(results: Results, cell: Labels | None) -> list[Offer]:
    """All errors first. Among many classes the next are about a cell, by default the worst, and about its class."""

    def offer(caption: str, question: questions.Question, about: Labels | None = None) -> Offer:
        return Offer(caption, lambda: Answer(results, search(results, question)), about)

    found = [offer("All errors", questions.ALL_ERRORS)]
    matrix = results.matrix
    cell = cell if cell and {*cell} - {None} <= matrix.indexes.keys() else next(iter(error_cells(results, 1)), None)
    if matrix.pair and (label := results.positive):
        other = matrix.negative_of(label) or label
        found.append(offer("Misses", questions.misses(results, label), (label, other)))
        found.append(offer("False alarms", questions.false_alarms(results, label), (other, label)))
    elif cell:
        label, short = cell[0], partial(quoted, most=_LONGEST_LABEL)
        found.append(offer(f"Misses of {short(label)}", questions.misses(results, label)))
        found.append(offer(f"False alarms for {short(label)}", questions.false_alarms(results, label)))
    if cell and not (matrix.pair and {*cell} <= {*matrix.pair}):
        found.append(offer(cell_name(cell, _LONGEST_LABEL), questions.cell(results, *cell), cell))
    if has_rivals(results):
        found.append(Offer("Broken cases", partial(_broken, results)))
    return found


def error_cells(results: Results, most: int) -> list[Labels]:
    """The largest first."""
    matrix = results.matrix
    worst = confusions(matrix)[:most]
    places = zip(matrix.rows[worst].tolist(), matrix.columns[worst].tolist(), strict=True)
    return [(matrix.labels[row], matrix.column_label(column)) for row, column in places]


def cell_name(cell: Labels, longest: int = 60) -> str:
    actual, predicted = cell
    return f"{quoted(actual, longest)} → {NO_PREDICTION if predicted is None else quoted(predicted, longest)}"


def _broken(results: Results) -> Answer:
    from confmat.analysis.comparison import Comparison, pair_to_compare

    comparison = Comparison(*pair_to_compare(results, None))
    later = comparison.second.results
    return Answer(later, search(later, questions.broken(comparison)))

"""Practice questions on paper: a worksheet and its worked key, as plain text or as a page to print."""

from __future__ import annotations

import html
import textwrap
from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import NamedTuple

from confmat.explain.practice import Exercise, Practice
from confmat.explain.questions import CellQuestion, ChoiceQuestion
from confmat.fitting import padded, shortened, width_of
from confmat.matrix import ConfusionMatrix
from confmat.structs import Frozen
from confmat.text import counted, format_count, visible

_TEXT_WIDTH = 78
_WIDEST_LABEL = 20
_INSTRUCTIONS = (
    "In each matrix, the rows are the actual classes and the columns are the model's predictions."
    " Show your working, and give two decimals or a fraction."
)
_STYLE = """
body { font: 11pt/1.45 Georgia, serif; color: #000; background: #fff;
  max-width: 44em; margin: 2em auto; padding: 0 1em; }
h1 { font-size: 1.5em; margin: 0 0 .2em; } h2 { font-size: 1em; margin: 0; } p { margin: .4em 0; }
article + article { break-before: page; margin-top: 3em; }
section { break-inside: avoid; border-top: 1px solid #999; margin-top: 1em; padding-top: .7em; }
.matrices { display: flex; flex-wrap: wrap; gap: 0 3em; }
table { border-collapse: collapse; margin: .4em 0; } caption { font-weight: bold; }
th { font-weight: normal; padding: .15em .7em; white-space: pre; text-align: center; }
th.axis { font-style: italic; color: #444; }
th[scope=row] { text-align: right; }
td { border: 1px solid #000; padding: .4em .7em; min-width: 3.5em; text-align: center; }
td.answer { background: #ddd; font-weight: bold; outline: 2px solid #000; outline-offset: -3px; }
.ask, .right { font-weight: bold; } ol { list-style: lower-alpha; margin: .2em 0; }
.blank { display: inline-block; width: 14em; border-bottom: 1px solid #000; margin: 1.6em 1.5em 0 .3em; }
@media print { body { margin: 0 auto; } }
"""


class _Item(NamedTuple):
    """One question as it stands on paper. Its texts are still to be escaped for the format."""

    heading: str
    story: str
    matrices: Sequence[tuple[str, ConfusionMatrix]]
    """Each with its title, which is empty where there is only one."""
    ask: str
    choices: Sequence[str]
    needs_a_blank: bool
    answer: str
    solution: str
    answer_cell: tuple[int, int] | None


class Sheet(Frozen):
    """The worksheet or, with `is_key`, the same questions with their worked answers."""

    practice: Practice
    length: int
    is_key: bool

    @property
    def title(self) -> str:
        return "Confusion matrices: " + ("answer key" if self.is_key else "worksheet")

    @property
    def subtitle(self) -> str:
        return f"{counted(self.length, 'question')}, seed {self.practice.seed}."

    @property
    def items(self) -> list[_Item]:
        return [_item(index + 1, self.practice.exercise(index)) for index in range(self.length)]


def _item(number: int, exercise: Exercise) -> _Item:
    question, matrix = exercise.question, exercise.evidence.matrix
    matrices = [("", matrix)] if exercise.rival is None else [("Model A", matrix), ("Model B", exercise.rival)]
    ask, answer, choices, cell = exercise.ask, question.answer, [], None
    if isinstance(question, CellQuestion):
        ask, cell = f"{ask} Circle it.", question.place
    elif isinstance(question, ChoiceQuestion):
        choices, answer = [choice.text for choice in question.choices], f"({ascii_lowercase[question.right]}) {answer}"
    story, needs_a_blank = " ".join(exercise.story.split("\n\n")), cell is None and not choices
    heading = f"{number}. {exercise.title}"
    return _Item(heading, story, matrices, ask, choices, needs_a_blank, answer, exercise.solution, cell)


def as_text(sheets: Sequence[Sheet]) -> str:
    """A form feed stands between two sheets, so that a printer starts the key on a new page."""
    return "\f\n".join("\n".join(_text_lines(sheet)) + "\n" for sheet in sheets)


def _text_lines(sheet: Sheet) -> Iterator[str]:
    yield from (sheet.title, sheet.subtitle)
    if not sheet.is_key:
        yield from ("", f"Name: {'_' * 36}   Date: {'_' * 16}", "", textwrap.fill(_INSTRUCTIONS, _TEXT_WIDTH))
    for item in sheet.items:
        yield from ("", "", item.heading, _indented(item.story), "", *_text_matrices(item), "", _indented(item.ask))
        if sheet.is_key:
            yield from ("", _indented(f"Answer: {item.answer}"), _indented(item.solution))
            continue
        yield from (f"     ({letter}) {text}" for letter, text in zip(ascii_lowercase, item.choices, strict=False))
        if item.needs_a_blank:
            yield from ("", "", f"   Answer: {'_' * 30}")


def _indented(text: str) -> str:
    return textwrap.fill(text, _TEXT_WIDTH, initial_indent="   ", subsequent_indent="   ", break_on_hyphens=False)


def _text_matrices(item: _Item) -> list[str]:
    """Side by side where they fit, and else one under the other."""
    grids = [_text_grid(title, matrix) for title, matrix in item.matrices]
    widths = [max(map(width_of, grid)) + 3 for grid in grids]
    if sum(widths) > _TEXT_WIDTH:
        return [f"   {line}".rstrip() for grid in grids for line in ("", *grid)][1:]
    rows = zip(*grids, strict=True)
    return [("   " + "".join(map(padded, row, widths))).rstrip() for row in rows]


def _text_grid(title: str, matrix: ConfusionMatrix) -> list[str]:
    labels = shortened([visible(label) for label in matrix.labels], _WIDEST_LABEL)
    counts = [[format_count(matrix.count(row, column)) for column in (0, 1)] for row in (0, 1)]
    margin = max(len("Actual"), len(title), *map(width_of, labels)) + 1
    width = max(4, *map(width_of, labels), *(len(count) for row in counts for count in row)) + 2
    rule = " " * margin + f"+{'-' * width}" * 2 + "+"
    lines = [
        padded(title, margin) + padded("Predicted", 2 * width + 3, "center"),
        padded("Actual ", margin, "right") + "".join(f" {padded(label, width, 'center')}" for label in labels),
        rule,
    ]
    for label, row in zip(labels, counts, strict=True):
        cells = "".join(f"|{padded(count, width, 'center')}" for count in row)
        lines += [f"{padded(f'{label} ', margin, 'right')}{cells}|", rule]
    return lines


def as_html(sheets: Sequence[Sheet]) -> str:
    """One page that needs nothing else. In print, no question is split, and the key starts on a new page."""
    head = f'<meta charset="utf-8">\n<title>{sheets[0].title}</title>\n<style>{_STYLE}</style>'
    body = "\n".join(line for sheet in sheets for line in _html_lines(sheet))
    return f'<!DOCTYPE html>\n<html lang="en">\n<head>\n{head}\n</head>\n<body>\n{body}\n</body>\n</html>\n'


def _html_lines(sheet: Sheet) -> Iterator[str]:
    blank = '<span class="blank"></span>'
    yield f"<article>\n<h1>{sheet.title}</h1>\n<p>{sheet.subtitle}</p>"
    if not sheet.is_key:
        yield f"<p>Name:{blank} Date:{blank}</p>\n<p>{_INSTRUCTIONS}</p>"
    for item in sheet.items:
        yield f"<section>\n<h2>{item.heading}</h2>\n<p>{html.escape(item.story)}</p>"
        marked = item.answer_cell if sheet.is_key else None
        yield f'<div class="matrices">{"".join(_html_table(*each, marked) for each in item.matrices)}</div>'
        yield f'<p class="ask">{html.escape(item.ask)}</p>'
        if sheet.is_key:
            yield f'<p><span class="right">Answer:</span> {html.escape(item.answer)}</p>'
            yield f"<p>{html.escape(item.solution)}</p>"
        elif item.choices:
            yield f"<ol>{''.join(f'<li>{html.escape(text)}</li>' for text in item.choices)}</ol>"
        elif item.needs_a_blank:
            yield f"<p>Answer:{blank}</p>"
        yield "</section>"
    yield "</article>"


def _html_table(title: str, matrix: ConfusionMatrix, marked: tuple[int, int] | None) -> str:
    labels = [html.escape(label) for label in shortened([visible(label) for label in matrix.labels], _WIDEST_LABEL)]
    rows = [
        '<th></th><th class="axis" colspan="2">Predicted</th>',
        '<th class="axis" scope="row">Actual</th>' + "".join(f'<th scope="col">{label}</th>' for label in labels),
    ]
    for row, label in enumerate(labels):
        cells = ""
        for column in (0, 1):
            opening = '<td class="answer">' if (row, column) == marked else "<td>"
            cells += f"{opening}{format_count(matrix.count(row, column))}</td>"
        rows.append(f'<th scope="row">{label}</th>{cells}')
    caption = f"<caption>{title}</caption>" if title else ""
    return f"<table>{caption}{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"

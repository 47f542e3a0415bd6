"""What a search is to explain: all the errors, or some of them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from confmat.analysis.results import Results
from confmat.errors import InputError, Option
from confmat.explain.causes import Topic
from confmat.reading.table.sql import ACTUAL, PREDICTED
from confmat.structs import Frozen, field, replace
from confmat.text import NO_PREDICTION, quoted

if TYPE_CHECKING:
    from confmat.analysis.comparison import Comparison

WRONG = f"{ACTUAL} <> {PREDICTED}"


class Question(Frozen):
    """Its conditions are SQL over a relation of coded rows."""

    topic: Topic = field(default_factory=Topic)
    error: str = WRONG
    """The rows to explain."""
    classes: tuple[int, ...] | None = None
    """The true classes whose rows are searched, as places in the matrix. None for all."""
    stratum: str = ACTUAL
    """A whole number that is the same for rows which are equally likely to be errors, if no column matters."""
    fixed: str | None = None
    """Where two models are compared, the rows that the second put right."""

    @property
    def among(self) -> str:
        return "true" if self.classes is None else f"{ACTUAL} IN ({', '.join(map(str, self.classes))})"

    @property
    def is_about_labels_on_show(self) -> bool:
        """In a multi-label file such a question is about one label, and any other about whole sets of labels."""
        return self.classes is not None


ALL_ERRORS = Question()


def misses(results: Results, label: str | None = None) -> Question:
    """Why some rows of a class, by default the positive one, are not found."""
    label = label or _positive(results, "misses")
    topic = Topic(f"misses of {quoted(label)}", "miss", "misses", f"{quoted(label)} cases")
    return Question(topic, classes=(results.matrix.index(label),))


def false_alarms(results: Results, label: str | None = None) -> Question:
    """Why some other rows are taken for a class, by default the positive one."""
    label, matrix = label or _positive(results, "false alarms"), results.matrix
    place, negative = matrix.index(label), matrix.negative_of(label)
    rows = f"{quoted(negative)} cases" if negative else "cases of other classes"
    others = tuple(other for other in range(len(matrix)) if other != place)
    topic = Topic(f"false alarms for {quoted(label)}", "false alarm", "false alarms", rows)
    return Question(topic, f"{PREDICTED} = {place}", others or (-1,))


def cell(results: Results, actual: str, predicted: str | None) -> Question:
    """What sets a cell's rows apart from the rest of their class. For a correct cell, why the rest are missed."""
    if actual == predicted:
        return misses(results, actual)
    matrix = results.matrix
    column = len(matrix) if predicted is None else matrix.index(predicted)
    outcome = f"with {NO_PREDICTION.strip('()')}" if predicted is None else f"taken for {quoted(predicted)}"
    topic = Topic(f"cases of {quoted(actual)} {outcome}", rows=f"{quoted(actual)} cases")
    return Question(topic, f"{PREDICTED} = {column}", (matrix.index(actual),))


def broken(comparison: Comparison) -> Question:
    """Why the second model gets rows wrong that the first got right. It is asked of the second's results."""
    if comparison.pairing is None:
        raise InputError(
            "Broken cases can be found only where both models have the same rows, paired by an id or by their order."
        )
    fixed, broke = (comparison.pairing.rows(fixed).condition for fixed in (True, False))
    was_right = f"(({broke}) OR NOT ({WRONG} OR ({fixed})))"
    topic = Topic(f"cases that {quoted(comparison.second.name)} broke", "broken case", "broken cases")
    return Question(topic, broke, stratum=f"2 * {ACTUAL} + {was_right}::INTEGER", fixed=fixed)


def within_class(results: Results, question: Question, label: str) -> Question:
    """The same question, asked of the rows of one true class."""
    matrix, positive = results.matrix, results.positive
    topic = replace(question.topic, rows=f"{quoted(label)} cases")
    if question == ALL_ERRORS:
        # A blank or invented answer to a negative row is an error, but no false alarm.
        is_negative = positive and matrix.negative_of(positive) == label and len(matrix) == 2 and not matrix.unanswered
        topic = (false_alarms(results) if is_negative else misses(results, label)).topic
    return replace(question, topic=topic, classes=(matrix.index(label),))


def _positive(results: Results, what: str) -> str:
    label = results.matrix.labels[0] if results.is_multi_label else results.positive
    if label is None:
        raise InputError(f"With more than two classes, say whose {what} are meant: use ", Option("positive"), ".")
    return label

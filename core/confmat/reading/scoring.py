"""What a model's scores mean: whose they are, on what scale, and what they decide."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

from confmat.errors import InputError
from confmat.matrix import ConfusionMatrix
from confmat.positive import conventional_positive
from confmat.reading import vocabulary
from confmat.reading.labels import Spelling, find_label
from confmat.reading.options import ReadOptions
from confmat.reading.roles import Model
from confmat.reading.score_columns import ScoreColumns, class_key, splits
from confmat.reading.sql import double
from confmat.reading.table import Table
from confmat.reading.values import as_number
from confmat.text import listed, quoted

BARELY_OUTSIDE = 0.25
_OPPOSITES = {"1": "0", "true": "false", "True": "False", "TRUE": "FALSE", "yes": "no", "Yes": "No"}


@dataclass(frozen=True)
class Scoring:
    columns: tuple[str, ...]
    owners: tuple[str, ...]
    """The class that each column is high for. Empty for a confidence, which belongs to the predicted class."""
    probabilities: bool
    other: str | None = None
    """What a single score decides when it is low."""
    cut: float | None = None
    """Where a single score turns, for a file with no predictions of its own."""
    unit: float = 1
    """100 for a confidence in percent."""

    def values(self, table: Table) -> list[str]:
        return [score_sql(table, column) + (f" / {self.unit}" if self.unit != 1 else "") for column in self.columns]

    def decision(self, table: Table) -> tuple[str, tuple[str, ...]]:
        """SQL for a place among some labels, and those labels. A missing score decides nothing."""
        values = self.values(table)
        if self.cut is not None and self.other is not None:
            return f"({values[0]} < {double(self.cut)})::INTEGER", (self.owners[0], self.other)
        scores = f"[{', '.join(values)}]"
        return (
            f"if(list_count({scores}) = {len(values)}, list_position({scores}, list_max({scores})) - 1, NULL)",
            self.owners,
        )


def score_sql(table: Table, column: str) -> str:
    number = table.number(column)
    return f"if(isfinite({number}), {number}, NULL)"


@dataclass(frozen=True)
class _Spread:
    low: float
    high: float
    mean: float
    rows: int


def read_scoring(
    table: Table,
    model: Model,
    spelling: Spelling,
    matrix: ConfusionMatrix,
    options: ReadOptions,
    names: Mapping[str, str],
) -> Scoring | None:
    """None where the file has predictions and the column turns out not to be their score."""
    found = model.scores
    if found is None:
        return None
    if found.classes:
        return _per_class(table, found, spelling, names, required=found.asked or model.predicted is None)
    column = found.columns[0]
    by_answer = _spreads(table, column, model.predicted, spelling)
    if not by_answer:
        if found.asked or model.predicted is None:
            raise InputError(f"The score column {quoted(column)} holds no numbers.")
        return None
    low, high = min(spread.low for spread in by_answer.values()), max(spread.high for spread in by_answer.values())
    probabilities = low >= 0 and high <= 1 and not vocabulary.names_logit(column)
    classes = _two_classes(matrix)
    owner = _named_owner(column, matrix.labels if classes is None else classes, options, names)
    if model.predicted is None:
        if classes is None:
            raise InputError(
                f"One score, {quoted(column)}, cannot choose among {len(matrix):,} classes."
                " Name the predictions with --predicted, or a column for each class with --score."
            )
        owner = owner or _conventional_owner(classes) or _ask_owner(column, classes)
        cut = options.threshold if options.threshold is not None else _natural_cut(table, column, low, high)
        return Scoring(found.columns, (owner,), probabilities, classes[owner == classes[0]], cut)

    sides = [by_answer[label] for label in classes or () if label in by_answer]
    separates = len(sides) == 2 and (sides[0].low >= sides[1].high or sides[1].low >= sides[0].high)
    if owner is None:
        foreign = vocabulary.subject(column) - vocabulary.subject(model.name)
        if foreign and not found.asked and not separates and not _is_model_named(column):
            return None  # Such as "credit_score": a feature.
        unit = 1 if high <= 1 else 100
        if low >= 0 and high <= 100 and _is_confidence(column, classes, sides, separates, low / unit, high):
            return Scoring(found.columns, (), probabilities=True, unit=unit)
        if classes is None:
            return _ask_owner(column, matrix.labels) if found.asked else None
        if len(sides) == 2 and sides[0].mean != sides[1].mean:
            owner = classes[sides[1].mean > sides[0].mean]
        owner = owner or _conventional_owner(classes) or (_ask_owner(column, classes) if found.asked else None)
    return None if owner is None else Scoring(found.columns, (owner,), probabilities)


def _is_model_named(column: str) -> bool:
    return (
        vocabulary.names_answer(column)
        or vocabulary.names_prediction(column)
        or "score" not in vocabulary.words(column)
    )


def _is_confidence(
    column: str, classes: Sequence[str] | None, sides: Sequence[_Spread], separates: bool, low: float, high: float
) -> bool:
    if vocabulary.names_logit(column) or (high > 1 and not vocabulary.names_confidence(column)):
        return False
    if classes is None:
        return True
    if vocabulary.names_confidence(column):
        return low >= 0.5 or not separates
    return low >= 0.5 and len(sides) == 2 and not separates


def _spreads(table: Table, column: str, predicted: str | None, spelling: Spelling) -> dict[str | None, _Spread]:
    score = score_sql(table, column)
    rows = table.workspace.rows(
        f"SELECT {table.text(predicted) if predicted else repr('')}, min({score}), max({score}),"
        f" avg({score}), count({score}) FROM {table.sql} GROUP BY 1 HAVING count({score}) > 0"
    )
    spreads: dict[str | None, _Spread] = {}
    for written, *numbers in rows:
        label, new = spelling.prediction.get(written), _Spread(*numbers)
        old = spreads.get(label, replace(new, rows=0))
        mean = (old.mean * old.rows + new.mean * new.rows) / (old.rows + new.rows)
        spreads[label] = _Spread(min(old.low, new.low), max(old.high, new.high), mean, old.rows + new.rows)
    return spreads


def _two_classes(matrix: ConfusionMatrix) -> tuple[str, str] | None:
    if len(matrix) != 1:
        return matrix.pair
    only = matrix.labels[0]
    opposites = _OPPOSITES | {negative: positive for positive, negative in _OPPOSITES.items()}
    return only, opposites.get(only, f"not {only}")


def _named_owner(column: str, labels: Sequence[str], options: ReadOptions, names: Mapping[str, str]) -> str | None:
    if options.score_class is not None:
        owner = find_label(names.get(options.score_class, options.score_class), labels)
        if owner is None:
            raise InputError(f"--score-class {quoted(options.score_class)} is not one of {listed(labels, 10, 'or')}.")
        return owner
    by_key = _by_key(labels, names)
    # "y" in y_score and "p" in p_faulty are no classes, even beside Y and N.
    parts = [part for _, part in splits(column) if part.lower() not in ("y", "p") or column.endswith(part)]
    return next((by_key[key] for part in parts if (key := class_key(part)) in by_key), None)


def _by_key(labels: Sequence[str], names: Mapping[str, str]) -> dict[str, str]:
    return {class_key(value): name for value, name in names.items() if name in labels} | {
        class_key(label): label for label in labels
    }


def _conventional_owner(classes: tuple[str, str]) -> str | None:
    # Between 1 and 2, programs disagree on which is the positive class.
    return None if any((as_number(label) or 0) > 1 for label in classes) else conventional_positive(*classes)


def _ask_owner(column: str, classes: Sequence[str]) -> NoReturn:
    raise ScoreUnclear(
        f"Does a high {quoted(column)} mean {listed(classes, last='or')}? Say which with --score-class.",
        tuple(classes),
    )


class ScoreUnclear(InputError):
    """The scores need a class, chosen from `classes`, or a threshold where that is empty."""

    def __init__(self, message: str, classes: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.classes = classes


def _natural_cut(table: Table, column: str, low: float, high: float) -> float:
    if vocabulary.names_logit(column):
        return 0
    below = (
        table.workspace.value(f"SELECT avg(({score_sql(table, column)} < 0)::INTEGER) FROM {table.sql}")
        if low < 0
        else 0
    )
    if low >= -BARELY_OUTSIDE and high <= 1 + BARELY_OUTSIDE and -low < high / 4 + (low >= 0):
        return 0.5
    if low < 0 < high and min(-low, high) >= max(-low, high) / 10 and 0.01 <= below <= 0.99:
        return 0
    raise ScoreUnclear(
        f"The scores in {quoted(column)} run from {low:g} to {high:g}, and nothing says where a decision turns."
        " Give that point with --threshold."
    )


def _per_class(
    table: Table, found: ScoreColumns, spelling: Spelling, names: Mapping[str, str], required: bool
) -> Scoring | None:
    by_key = _by_key(spelling.labels, names)
    owners = [by_key.get(class_key(written), names.get(written, written)) for written in found.classes]
    placed = found.classes == tuple(str(place) for place in range(len(owners)))
    true_labels = set(spelling.truth.values()) - {None}
    if placed and not true_labels <= set(owners):
        # Columns numbered from 0 against classes that are not: only the user knows their order.
        owners = list(spelling.ordered) if len(spelling.ordered) == len(owners) else []
    if true_labels.isdisjoint(owners):
        if not required:
            return None
        raise InputError(
            f"Nothing says which of {listed(spelling.labels)} each of the score columns {listed(found.columns, 3)} is"
            " for. Give the classes in the columns' order with --labels or --names."
        )
    scores = f"[{', '.join(score_sql(table, column) for column in found.columns)}]"
    tolerance = min(0.1, 0.01 * len(owners))
    probabilities = table.workspace.value(
        f"SELECT bool_and(list_min(s) >= 0 AND list_max(s) <= 1 AND abs(list_sum(s) - 1) <= {tolerance})"
        f" FROM (SELECT {scores} AS s FROM {table.sql}) WHERE list_count(s) = {len(owners)}"
    )
    return Scoring(found.columns, tuple(owners), bool(probabilities))

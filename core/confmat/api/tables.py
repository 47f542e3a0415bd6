"""An evaluation's numbers as pandas DataFrames. NaN is undefined."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from confmat.analysis.classes import ClassTable, confusions
from confmat.analysis.corrections import PLACE
from confmat.analysis.results import Results
from confmat.analysis.rows import RowSet
from confmat.errors import InputError
from confmat.metrics import find_metric
from confmat.reading.labels.spellings import find_label
from confmat.reading.table.coding import as_text
from confmat.records.entities import entity_entries
from confmat.report.content import Report
from confmat.text import NO_PREDICTION

MOST_CLASSES_IN_A_TABLE = 2_000


def matrix_table(results: Results, normalise: Literal["row", "column", "all"] | None) -> pd.DataFrame:
    matrix = results.matrix
    if len(matrix) > MOST_CLASSES_IN_A_TABLE:
        raise InputError(
            f"A table of {len(matrix):,} classes would be nearly all zeros. Use confusions_table() or classes_table()."
        )
    names = [*matrix.labels, NO_PREDICTION] if matrix.unanswered else list(matrix.labels)
    counts = np.zeros((len(matrix), len(names)), dtype=np.int64 if matrix.whole else np.float64)
    counts[matrix.rows, matrix.columns] = matrix.counts
    table = pd.DataFrame(counts, pd.Index(matrix.labels, name="actual"), pd.Index(names, name="predicted"))
    if normalise not in (None, "row", "column", "all"):
        raise InputError('normalise must be "row", "column" or "all".')
    if normalise == "row":
        return table.div(table.sum(axis=1), axis=0)
    return table if normalise is None else table / (table.sum() if normalise == "column" else matrix.n)


def metrics_table(results: Results, names: Sequence[str]) -> pd.DataFrame:
    found = Report(results, tuple(names)).metrics
    asked = [find_metric(name).id for name in names] if names and "all" not in names else list(found)
    entries = [found[name].to_json() for name in asked]
    numbers = ["value", "low", "high", "baseline"]
    table = pd.DataFrame(entries, pd.Index(asked, name="metric"), numbers, dtype=float)
    return table.assign(note=[found[name].remark or "" for name in asked])


def classes_table(results: Results) -> pd.DataFrame:
    table = ClassTable.of(results.counts_evidence)
    counts = {"support": table.support} | {name: getattr(table.outcomes, name) for name in ("tp", "fn", "fp", "tn")}
    columns = {name: counts_array(results, values) for name, values in counts.items()}
    columns |= {"precision": table.precision, "recall": table.recall, "f1": table.f1}
    for name, (low, high) in results.class_intervals.items():
        columns |= {f"{name}_low": low, f"{name}_high": high}
    return pd.DataFrame(columns, pd.Index(table.labels, name="class"))


def threshold_table(results: Results) -> pd.DataFrame:
    choice = Report(results).threshold_choice
    if choice is None:
        raise InputError("No threshold was chosen for these rows and this positive class. Call at_best_threshold().")
    rows = [(each.value, each.cross_validated) for each in choice.values]
    index = pd.Index([each.id for each in choice.values], name="metric")
    return pd.DataFrame(rows, index, ["value", "cross_validated"], dtype=float)


def entities_table(results: Results) -> pd.DataFrame:
    entities = results.counts_evidence.entities
    if entities is None:
        raise InputError("There are no entities. They need a row for each token, with tags such as B-PER, I-PER and O.")
    return pd.DataFrame.from_dict(entity_entries(entities), orient="index").rename_axis("type")


def confusions_table(results: Results) -> pd.DataFrame:
    matrix = results.whole_matrix
    worst, names = confusions(matrix), np.array([*matrix.labels, NO_PREDICTION], dtype=object)
    rows, counts = matrix.rows[worst], matrix.counts[worst]
    columns = {"actual": names[rows], "predicted": names[matrix.columns[worst]], "count": counts_array(results, counts)}
    return pd.DataFrame(columns | {"share_of_class": counts / matrix.actual_totals[rows]})


def rows_table(results: Results, actual: object, predicted: object, limit: int | None) -> pd.DataFrame:
    matrix = results.matrix

    def place(label: object) -> int | None:
        text = as_text(label)
        if label is None or text == NO_PREDICTION:
            return None if label is None else len(matrix)
        return matrix.index(find_label(text, matrix.labels) or text)

    rows = RowSet.behind(results.tabulation, place(actual), place(predicted))
    return _frame(rows, rows.typed_columns, limit)


def errors_table(results: Results, limit: int | None) -> pd.DataFrame:
    rows = RowSet.errors(results.tabulation)
    _, *added = rows.added_columns.items()  # The first is the row's place, which the index gives.
    return _frame(rows, dict(added) | rows.typed_columns, limit)


def corrections_table(results: Results) -> pd.DataFrame:
    return pd.DataFrame(list(results.corrections.by_case.values()), columns=list(results.corrections.columns))


def _frame(rows: RowSet, columns: dict[str, str], limit: int | None) -> pd.DataFrame:
    numbers, *arrays = rows.arrays(columns, limit)
    series = {name: pd.Series(array) for name, array in zip(columns, arrays, strict=True)}
    return pd.DataFrame(series).set_axis(pd.Index(numbers, name=PLACE))


def counts_array(results: Results, values: Any) -> Any:
    return np.asarray(values).astype(np.int64 if results.whole_matrix.whole else np.float64)

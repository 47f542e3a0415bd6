"""Reads a [matrix.NAME] of a lesson file: typed counts, listed cases, a sample, or a file of predictions."""

from __future__ import annotations

import csv
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from confmat.analysis.request import Request
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.matrix import MAX_COUNT, ConfusionMatrix
from confmat.reading.load import load_file
from confmat.reading.options import ReadOptions
from confmat.structs import replace
from confmat.text import listed, quoted
from confmat_tui.lessons.files.tables import Table
from confmat_tui.lessons.lesson import Case, Model
from confmat_tui.samples import sample_path

SOURCES = ("counts", "cases", "sample", "file")
MATRIX_KEYS = (*SOURCES, "title", "labels", "positive", "threshold", "actual", "predicted", "score", "where")
CASE_KEYS = ("name", "actual", "predicted", "score", "copies")
MOST_CASES, MOST_COPIES = 60, 10_000


def read_model(table: Table, name: str) -> Model:
    table.refuse_other_keys(MATRIX_KEYS)
    sources = [key for key in SOURCES if key in table.values]
    if len(sources) != 1:
        raise table.error("", "It needs exactly one of `counts`, `cases`, `sample` and `file`.")
    source, title, labels = sources[0], table.get("title", str, name), table.texts("labels")
    if len(set(labels)) < len(labels):
        raise table.error("labels", "A class is named twice.")
    if source in ("counts", "cases") and len(labels) < 2:
        raise table.error("labels", 'Name two classes or more, as in labels = ["cat", "no cat"].')
    request, cases = Request(), _read_cases(table, labels)
    with table.blaming(source):
        if source == "counts":
            results = _results_of(_read_counts(table, labels), title)
        elif source == "cases":
            results = _results_of_cases(cases, labels, title)
        else:
            request = _request(table, source, labels)
            results = _open_sample(request) if source == "sample" else request.open()
        if results.is_multi_label:
            raise InputError("A lesson needs one class for each case, and this file has sets of labels.")
    if "where" in table.values:
        with table.blaming("where"):
            results = results.filter(table.get("where", str))
    return Model(title, with_decisions(table, results), request, cases)


def with_decisions(table: Table, results: Results) -> Results:
    """The results with the positive class and the threshold that a matrix or a step sets."""
    if "positive" in table.values:
        with table.blaming("positive"):
            results = results.with_positive(table.get("positive", str))
    if (threshold := table.number("threshold")) is not None:
        with table.blaming("threshold"):
            results = results.at_threshold(threshold)
    return results


def _results_of(matrix: ConfusionMatrix, title: str) -> Results:
    results = Results.of_matrix(matrix, title)
    return results.with_positive(matrix.labels[0]) if len(matrix) == 2 else results


def _read_counts(table: Table, labels: tuple[str, ...]) -> ConfusionMatrix:
    rows, size = table.get("counts", list), len(labels)
    if len(rows) != size or any(not isinstance(row, list) or len(row) != size for row in rows):
        raise InputError(f"With {size} labels it needs {size} rows of {size} counts each.")
    if any(type(count) is not int or not 0 <= count <= MAX_COUNT for row in rows for count in row):
        raise InputError(f"Each count must be a whole number from 0 to {MAX_COUNT:,}.")
    return ConfusionMatrix.from_dense(labels, rows)


def _read_cases(table: Table, labels: tuple[str, ...]) -> tuple[Case, ...]:
    if "cases" not in table.values:
        return ()
    entries = table.get("cases", list)
    if not 1 <= len(entries) <= MOST_CASES:
        raise table.error("cases", f"List from 1 to {MOST_CASES} cases. For more, use `file`.")
    header = r"\{\s*\w+\s*=|\[\[\s*matrix\..*cases"
    tables = [table.inner(values, f"{table.name}, case {at + 1}", header, at) for at, values in enumerate(entries)]
    cases = tuple(_read_case(each, labels) for each in tables)
    if len({case.score is None for case in cases}) > 1:
        raise table.error("cases", "Either every case has `predicted`, or every case has `score`.")
    return cases


def _read_case(table: Table, labels: tuple[str, ...]) -> Case:
    table.refuse_other_keys(CASE_KEYS)
    if ("predicted" in table.values) == ("score" in table.values):
        raise table.error("", "A case needs either `predicted` or `score`.")
    actual = table.get("actual", str)
    predicted = table.get("predicted", str) if "predicted" in table.values else None
    for key, label in (("actual", actual), ("predicted", predicted)):
        if label is not None and label not in labels:
            raise table.error(key, f"{quoted(label)} is not among the labels, which are {listed(labels)}.")
    copies = table.get("copies", int, 1)
    if not 1 <= copies <= MOST_COPIES:
        raise table.error("copies", f"It must be from 1 to {MOST_COPIES:,}.")
    return Case(table.get("name", str, ""), actual, predicted, table.number("score"), copies)


def _results_of_cases(cases: tuple[Case, ...], labels: tuple[str, ...], title: str) -> Results:
    if cases[0].score is None:
        cells = [(case.actual, case.predicted, float(case.copies)) for case in cases]
        return _results_of(ConfusionMatrix.from_cells(labels, cells), title)
    return _results_of_scored_cases(cases, labels, title)


def _results_of_scored_cases(cases: tuple[Case, ...], labels: tuple[str, ...], title: str) -> Results:
    if len(labels) != 2 or len({case.actual for case in cases}) != 2:
        raise InputError("Cases with scores need two classes, and a case of each. A high score means the first class.")
    options = ReadOptions(actual="actual", score=("score",), score_class=labels[0], labels=labels, threshold=0.5)
    rows: list[tuple[object, ...]] = [("actual", "score", "copies")]
    rows += [(case.actual, case.score, case.copies) for case in cases]
    if any(case.copies > 1 for case in cases):
        options = replace(options, count="copies")
    else:
        rows = [row[:2] for row in rows]
    # A small file is read whole at once. Columns in memory would need pandas, which takes half a second to import.
    with TemporaryDirectory() as folder:
        path = Path(folder) / "cases.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
        dataset = replace(load_file(str(path), options), name=title)
    return Request(options=options, positive=labels[0]).applied(Results.of(dataset))


def _request(table: Table, source: str, labels: tuple[str, ...]) -> Request:
    name = table.get(source, str)
    if "\0" in name:
        raise InputError("A name cannot hold a null character.")
    path = sample_path(name) if source == "sample" else table.path.absolute().parent / name
    options = ReadOptions(
        actual=table.get("actual", str, "") or None,
        predicted=table.texts("predicted"),
        score=table.texts("score"),
        labels=labels,
    )
    return Request(files=(str(path),), options=options)


@lru_cache(8)
def _open_sample(request: Request) -> Results:
    """Several lessons use the same samples, which never change."""
    return request.open()

"""The matrices of a lesson file: typed counts, a sample, or a file of predictions."""

from __future__ import annotations

from functools import lru_cache

from confmat.analysis.request import Request
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.matrix import MAX_COUNT, ConfusionMatrix
from confmat.reading.options import ReadOptions
from confmat_tui.lessons.steps import Exhibit
from confmat_tui.lessons.tables import Table
from confmat_tui.samples import sample_path

_SOURCES = ("counts", "sample", "file")


def read_exhibit(table: Table, name: str) -> Exhibit:
    table.only((*_SOURCES, "title", "labels", "positive", "threshold", "actual", "predicted", "score"))
    sources = [key for key in _SOURCES if key in table.values]
    if len(sources) != 1:
        raise table.error("", "It needs exactly one of `counts`, `sample` and `file`.")
    title, labels, request = table.get("title", str, name), table.texts("labels"), Request()
    if len(set(labels)) < len(labels):
        raise table.error("labels", "A class is named twice.")
    with table.at(sources[0]):
        if sources == ["counts"]:
            results = Results.of_matrix(_typed(table, labels), title)
            results = results.with_positive(labels[0]) if len(labels) == 2 else results
        else:
            request = _request(table, sources[0], labels)
            results = _sample(request) if sources == ["sample"] else request.open()
        if results.is_multi_label:
            raise InputError("A lesson needs one class for each row, and this file has sets of labels.")
    with table.at("positive"):
        if "positive" in table.values:
            results = results.with_positive(table.get("positive", str))
    with table.at("threshold"):
        if (threshold := table.values.get("threshold")) is not None:
            if type(threshold) not in (int, float) or not abs(threshold) < 1e300:
                raise InputError("It must be a number.")
            results = results.at_threshold(float(threshold))
    return Exhibit(title, results, request)


@lru_cache(8)
def _sample(request: Request) -> Results:
    return request.open()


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


def _typed(table: Table, labels: tuple[str, ...]) -> ConfusionMatrix:
    rows = table.get("counts", list)
    if len(labels) < 2:
        raise table.error("labels", 'Name two classes or more, as in labels = ["cat", "no cat"].')
    if len(rows) != len(labels) or any(not isinstance(row, list) or len(row) != len(labels) for row in rows):
        raise InputError(f"With {len(labels)} labels it needs {len(labels)} rows of {len(labels)} counts each.")
    if any(type(count) is not int or not 0 <= count <= MAX_COUNT for row in rows for count in row):
        raise InputError(f"Each count must be a whole number from 0 to {MAX_COUNT:,}.")
    return ConfusionMatrix.from_dense(labels, rows)

"""The one call that takes arrays, a frame, a path or counts."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import Any, TypedDict, Unpack

from confmat.analysis.request import Request
from confmat.api.batches import check_not_a_list_of_batches, joined_batches
from confmat.api.counts import counted_from
from confmat.api.errors import options_as_keywords
from confmat.api.evaluation import Evaluation
from confmat.api.gathering import Gathered, is_array, is_frame, padded_as_lists, readable
from confmat.api.grouping import grouped, is_lazy
from confmat.api.loading import load_columns
from confmat.errors import InputError, did_you_mean
from confmat.reading.dataset.counting import count_matrix
from confmat.reading.dataset.dataset import Dataset
from confmat.reading.dataset.scoring import ScoreUnclear
from confmat.reading.load import class_names
from confmat.reading.options import NONE, ReadOptions
from confmat.reading.table.coding import as_text
from confmat.structs import replace


class Options(TypedDict, total=False):
    """Each does what the command-line option of that name does."""

    score_class: object
    count: Any
    cluster: Any
    run: object
    missing: Iterable[object]
    exact_labels: bool
    extract: str
    multi_label: str
    transpose: bool
    names: str | os.PathLike[str]
    truth: str | os.PathLike[str]
    on: str
    sheet: str
    encoding: str
    truth_encoding: str
    skip_bad_rows: bool


_FOR_FILES = ("truth", "on", "sheet", "truth_encoding", "skip_bad_rows")
_KEYWORDS = {*Options.__annotations__, *"actual predicted score weight counts labels positive threshold".split()}


def evaluate(
    data: Any = None,
    predicted: Any = None,
    *,
    actual: Any = None,
    score: Any = None,
    weight: Any = None,
    counts: Any = None,
    labels: Iterable[object] | None = None,
    positive: object = None,
    threshold: float | None = None,
    by: str | Sequence[str] = (),
    name: str | None = None,
    **options: Unpack[Options],
) -> Evaluation:
    """Count a model's results.

        evaluate(y_true, y_pred, score=probabilities)
        evaluate(frame, actual="truth", predicted="guess")
        evaluate("predictions.csv")
        evaluate(counts={"tp": 283, "fn": 117, "fp": 73, "tn": 527})

    Beside a frame, each of `actual`, `predicted`, `score` and `weight` is a column's name or an array. A Dask or Spark
    frame is grouped where it lives, and `by` names the columns to keep for slicing. Bad input raises `InputError`.
    """
    read = _read_options(options, labels, threshold)
    chosen = None if positive is None else as_text(positive)
    roles = {"actual": actual, "predicted": predicted, "score": score, "weight": weight}
    with options_as_keywords():
        if isinstance(data, str | os.PathLike) and counts is None:
            request = Request((os.fspath(data),), options=_with_column_names(read, **roles), positive=chosen)
            (dataset,) = request.datasets()
            evaluation = Evaluation.of(replace(dataset, name=name or dataset.name))
            return request.applied(replace(evaluation, inputs=request.inputs))
        if misplaced := [key for key in _FOR_FILES if key in options]:
            raise InputError(
                f"{misplaced[0]}= is for reading a file. The true labels are the first argument, or actual=."
            )
        if counts is not None:
            if any(given is not None for given in (data, *roles.values())):
                raise InputError("Give counts=, or the rows, not both.")
            dataset = count_matrix(name or "counts", counted_from(counts), read, class_names(read))
        elif is_lazy(data):
            dataset = _from_lazy_frame(name or "predictions", data, _with_column_names(read, **roles), _texts(by))
        else:
            try:
                dataset = _from_memory(name or "predictions", data, read, **roles)
            except ScoreUnclear as unclear:
                # An array has no name to say whose score it is. Where no convention does either, `positive` does.
                if not unclear.classes or chosen is None or isinstance(score, str | None):
                    raise
                read = replace(read, score_class=chosen)
                dataset = _from_memory(name or "predictions", data, read, **roles)
        return Request(options=read, positive=chosen).applied(Evaluation.of(dataset))


def explore(data: Any = None, predicted: Any = None, **keywords: Any) -> None:
    """Open the app on an Evaluation, or on whatever `evaluate` takes, and return when it is closed."""
    (data if isinstance(data, Evaluation) else evaluate(data, predicted, **keywords)).explore()


def _read_options(options: Options, labels: Iterable[object] | None, threshold: float | None) -> ReadOptions:
    if unknown := options.keys() - Options.__annotations__.keys():
        word = min(unknown)
        raise TypeError(f"evaluate() has no argument {word!r}.{did_you_mean(word, _KEYWORDS)}")
    given: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
    given.update({key: as_text(given[key]) for key in ("score_class", "run", "names", "truth") if key in given})
    given.update(labels=_texts(labels), missing=_texts(given.get("missing")))
    cut = readable("threshold", threshold).item() if is_array(threshold) else threshold
    return ReadOptions(threshold=cut, **given)


def _texts(values: Any) -> tuple[str, ...]:
    if values is None:
        return ()
    return tuple(map(as_text, values if isinstance(values, Iterable) and not isinstance(values, str) else [values]))


def _with_column_names(options: ReadOptions, **roles: Any) -> ReadOptions:
    """The options with each role's column. The rows of a file or a lazy frame cannot be paired with an array."""
    roles.update(count=options.count, cluster=options.cluster)
    for role, given in roles.items():
        several = role in ("predicted", "score") and isinstance(given, list | tuple)
        if not all(isinstance(each, str | None) for each in (given if several else [given])):
            raise InputError(f"Beside a file or a lazy frame, {role}= must be the name of a column.")
    roles.update(predicted=_texts(roles["predicted"]), score=_texts(roles["score"]))
    return replace(options, **roles)


def _from_memory(
    name: str, data: Any, options: ReadOptions, actual: Any, predicted: Any, score: Any, weight: Any
) -> Dataset:
    gathered = Gathered(from_frame=is_frame(data))
    if gathered.from_frame:
        gathered.add_frame(data)
    elif (data is None) == (actual is None) or (predicted is None and score is None):
        raise InputError("Give the true labels and the predictions or scores; or a frame, a path or counts=.")
    elif data is not None:
        actual = data
    if not options.multi_label:
        actual, predicted, score, weight = joined_batches(actual, predicted=predicted, score=score, weight=weight)
    actual, predicted = padded_as_lists(actual, predicted)
    truths = gathered.labels("actual", actual)
    if len(truths) > 1:
        raise InputError("actual= must be one column.")
    if score is None and gathered.holds_scores(predicted):
        predicted, score = None, predicted
    answers, scores = gathered.labels("predicted", predicted), gathered.scores("score", score, options.labels)
    weights = gathered.scores("weight", weight, ())
    if len(weights) > 1:
        raise InputError("weight= must be one number for each row.")
    if truths and not options.labels:
        gathered.check_numbered(truths[0], scores)
    counts, clusters = gathered.scores("count", options.count, ()), gathered.labels("cluster", options.cluster)
    options = replace(options, count=next(iter(counts), None), cluster=next(iter(clusters), None))
    gathered.add_index()
    options = replace(options, actual=next(iter(truths), None), predicted=answers, score=scores)
    dataset = load_columns(name, gathered.columns, replace(options, weight=next(iter(weights), None)))
    check_not_a_list_of_batches(actual, dataset)
    return dataset


def _from_lazy_frame(name: str, frame: Any, options: ReadOptions, by: Sequence[str]) -> Dataset:
    if options.score:
        raise InputError(
            "Only counts come back from a lazy frame, and scores need every row. Make the decision a column of the"
            " frame, or write the frame to Parquet and evaluate that path."
        )
    if options.actual is None or not options.predicted:
        raise InputError("A lazy frame is not searched for its columns. Name them with actual= and predicted=.")
    keys = [options.actual, *options.predicted, *by]
    if options.cluster is not None and options.cluster != NONE:
        keys.append(options.cluster)
    groups, total, squares = grouped(frame, keys, options.weight or options.count)
    gathered = Gathered()
    gathered.add_frame(groups)
    # A group's size counts rows, and must not be taken for a sampling weight.
    totals = (
        replace(options, weight=total, squared_weights=squares) if options.weight else replace(options, count=total)
    )
    dataset = load_columns(name, gathered.columns, replace(totals, score=(NONE,)))
    if options.weight or options.count:
        return dataset
    findings = tuple(finding for finding in dataset.findings if finding.id != "weighted")
    return replace(dataset, findings=findings, columns={**dataset.columns, "weight": None})

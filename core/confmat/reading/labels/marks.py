"""Keeps an evaluation tool's own marks: what it marked wrong stays an error, however near its spelling is."""

from __future__ import annotations

from dataclasses import replace

from confmat.finding import Finding
from confmat.reading.labels.answers import AnswerReader, is_prose
from confmat.reading.options import BY_CLASS, ReadOptions
from confmat.reading.table.pair_counts import count_pairs
from confmat.reading.table.table import Table
from confmat.reading.values import match_key, normalize
from confmat.text import counted, quoted


def with_marks_kept(table: Table) -> Table:
    """The table with each wrong answer as the class that it names, or as no prediction if that is its own truth.

    In a marked column, only an answer that the tool marked right is written exactly as the truth is.
    """
    assert table.stated is not None
    table, actual = table.materialize(), table.stated.actual
    for place, column in enumerate(table.stated.marked if table.stated else ()):
        pairs = count_pairs(table, actual, column, None)
        classes = set(map(normalize, pairs.actual)) - {""}
        named = AnswerReader(classes, normalize, ReadOptions(extract=BY_CLASS)).read(pairs.predicted)
        labels: dict[tuple[str, ...], str] = {}
        near_misses: dict[tuple[str, str], float] = {}
        for row, at, size in zip(pairs.rows.tolist(), pairs.columns.tolist(), pairs.counts.tolist(), strict=True):
            truth, answer = pairs.actual[row], pairs.predicted[at]
            label = truth if answer == truth else named[answer] or ("" if is_prose(answer) else answer)
            if truth and answer != truth and match_key(label) == match_key(truth):
                near_misses[truth, answer] = size
                label = ""
            labels[truth, answer] = label
        table = table.with_lookup(column, (actual, column), labels)
        if near_misses and place == 0:
            table = replace(table, findings=(*table.findings, _near_misses_finding(near_misses)))
    return table


def _near_misses_finding(sizes: dict[tuple[str, str], float]) -> Finding:
    truth, answer = max(sizes, key=sizes.__getitem__)
    return Finding(
        "marked-wrong",
        f"The log marks {counted(sum(sizes.values()), 'answer')} wrong that name the true class, such as"
        f" {quoted(answer.strip())} for {quoted(truth)}. They count as no prediction."
        f" --predicted response --extract {BY_CLASS} grades the responses afresh.",
    )

"""The table for the log of an evaluation tool: a row for each sample, and a prediction for each way to grade it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from confmat.finding import Finding
from confmat.reading.formats.json_lines import table_of_records
from confmat.reading.table.source import Source
from confmat.reading.table.table import StatedColumns, Table
from confmat.reading.values import match_key
from confmat.structs import Frozen, field, replace

ID, ACTUAL, PREDICTED, RESPONSE, CONFIDENCE = "id", "actual", "predicted", "response", "confidence"
_LONGEST_ALIAS = 3
"""In words."""


class Grade(Frozen):
    answer: str
    is_right: bool | None
    """The tool's own mark, or None where it gave none."""


class Sample(Frozen):
    id: str
    truth: str
    grades: Mapping[str, Grade]
    """By the name of the scorer, filter or metric."""
    fields: Mapping[str, Any] = field(default_factory=dict)
    """The other columns."""


def table_of_samples(source: Source, samples: Sequence[Sample], findings: Sequence[Finding] = ()) -> Table:
    """An answer that the tool marked right is the true label, so that the accuracy is the tool's own."""
    graders = list(dict.fromkeys(name for sample in samples for name in sample.grades))
    columns = {name: f"{PREDICTED}_{name}" if len(graders) > 1 else PREDICTED for name in graders}
    aliases = _aliases(samples)
    records = [
        {ID: sample.id, ACTUAL: sample.truth}
        | {column: _prediction(sample, sample.grades.get(name), aliases) for name, column in columns.items()}
        | dict(sample.fields)
        for sample in samples
    ]
    table = table_of_records(source, records)
    marking = {name for sample in samples for name, grade in sample.grades.items() if grade.is_right is not None}
    stated = StatedColumns(
        ID,
        ACTUAL,
        tuple(columns.values()),
        marked=tuple(column for name, column in columns.items() if name in marking),
        score=CONFIDENCE if CONFIDENCE in table.types and len(graders) == 1 else None,
    )
    return replace(table, stated=stated, findings=tuple(findings))


def _prediction(sample: Sample, grade: Grade | None, aliases: Mapping[str, str]) -> str:
    if grade is None:
        return ""
    if grade.is_right is None:
        return grade.answer
    if grade.is_right:
        return sample.truth
    # Only a right answer may equal the truth. The space keeps a wrong one apart until the marks are applied.
    answer = aliases.get(match_key(grade.answer), grade.answer)
    return f"{answer} " if answer == sample.truth else answer


def _aliases(samples: Sequence[Sample]) -> dict[str, str]:
    """Answers that are no true label but were marked right for one, as "junk" may be for "spam"."""
    truths = defaultdict(set)
    for sample in samples:
        for grade in sample.grades.values():
            if grade.is_right and 0 < len(grade.answer.split()) <= _LONGEST_ALIAS:
                truths[match_key(grade.answer)].add(sample.truth)
    labels = {match_key(sample.truth) for sample in samples}
    return {answer: min(found) for answer, found in truths.items() if len(found) == 1 and answer not in labels}

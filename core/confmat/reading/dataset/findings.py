"""What is worth saying about the way a table was read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from confmat.finding import Finding
from confmat.reading import vocabulary
from confmat.reading.columns.marks import MARK_WORDS, Marks
from confmat.reading.columns.roles import Model, Roles
from confmat.reading.dataset.dataset import Rows
from confmat.reading.dataset.scoring import Scoring
from confmat.reading.table.sql import ACTUAL, PREDICTED
from confmat.reading.table.table import Table
from confmat.text import counted, listed, quoted


def findings_about(rows: Rows) -> Iterator[Finding]:
    roles, model, scoring = rows.roles, rows.model, rows.scoring
    if roles.assumed and model.predicted:
        what = f"{quoted(roles.actual)} was taken as the truth and {quoted(model.predicted)} as the prediction"
        yield assumed_finding(what)
    if others := [other.name for other in roles.models if other != model]:
        text = f"This is {quoted(model.name)}, one of {len(roles.models)} models in the file, with {listed(others, 3)}."
        yield Finding("several-models", text)
    if scoring and model.predicted is None:
        yield _decided_by_score(scoring)
    if scoring and rows.scored:
        yield from _missing_scores(rows.scored, scoring)
    if marks := _marks_of(model, roles):
        yield from _disagreement(rows, marks)


def weighted_finding(column: str, sampling: bool) -> Finding:
    if sampling:
        text = f"Each row weighs as much as its {quoted(column)} says. Such weights add no certainty"
        return Finding("weighted", f"{text}; if they count rows, name them with --count.")
    return Finding("weighted", f"Each row counts as many times as its {quoted(column)} says.")


def assumed_finding(what: str) -> Finding:
    return Finding(
        "assumed-orientation", f"{what}; the file does not say. If that is wrong, use --transpose (t in the app)."
    )


def _decided_by_score(scoring: Scoring) -> Finding:
    rule = "the class with the highest score"
    if scoring.cut is not None:
        rule = f"{quoted(scoring.owners[0])} where {quoted(scoring.columns[0])} is {scoring.cut:g} or more"
    return Finding("decided-by-score", f"The file has scores and no decisions, so the prediction is {rule}.")


def _missing_scores(table: Table, scoring: Scoring) -> Iterator[Finding]:
    scores = f"[{', '.join(scoring.values(table))}]"
    if missing := table.workspace.value(
        f"SELECT count(*) FROM {table.sql} WHERE list_count({scores}) < {len(scoring.columns)}"
    ):
        text = f"In {counted(missing, 'row')} a score is missing or not a number. Score metrics leave those out."
        yield Finding("missing-scores", text)


def _marks_of(model: Model, roles: Roles) -> Marks | None:
    """The right-or-wrong column about this model: svm_correct for svm_pred, or a plain one for the only model."""
    own = vocabulary.parse(model.name).subject
    mark_words = frozenset[str]().union(*(kind.words for kind in MARK_WORDS))
    for marks in roles.marks:
        subject = vocabulary.parse(marks.column).subject - mark_words - {"was", "answer", "classified"}
        if marks.certain and (subject <= own if subject else len(roles.models) == 1):
            return marks
    return None


def _disagreement(rows: Rows, marks: Marks) -> Iterator[Finding]:
    table = rows.loaded.table
    if table.size is None and not _top_disagrees(rows, marks):
        return  # A large file is scanned a second time only if its top rows give cause.
    groups = table.workspace.rows(
        f"SELECT {table.text(marks.column)}, {ACTUAL} = {PREDICTED}, count(*) FROM {rows.coded(table)}"
        f" WHERE {ACTUAL} >= 0 GROUP BY ALL"
    )
    marked_right, marked_wrong = (_contradicted(groups, marks, said) for said in (True, False))
    parts = [f"{counted(marked_right, 'row')} right that count as wrong here"] if marked_right else []
    parts += [f"{counted(marked_wrong, 'row')} wrong that count as right here"] if marked_wrong else []
    if parts:
        yield Finding(
            "disagrees-with-file",
            f"The file's own {quoted(marks.column)} marks {', and '.join(parts)}."
            " Check the columns, and whether two labels mean the same.",
        )


def _contradicted(groups: Iterable[tuple[str, bool, int]], marks: Marks, said: bool) -> int:
    return sum(size for mark, is_right, size in groups if marks.says_right(mark) == said != is_right)


def _top_disagrees(rows: Rows, marks: Marks) -> bool:
    if rows.model.predicted is None:
        return True
    sample, spelling = rows.loaded.table.sample, rows.spelling
    cases = set(zip(sample[rows.roles.actual], sample[rows.model.predicted], sample[marks.column], strict=True))
    return any(
        marks.says_right(mark) == (spelling.truth[truth] != spelling.prediction[answer])
        for truth, answer, mark in cases
        if spelling.truth.get(truth) is not None
    )

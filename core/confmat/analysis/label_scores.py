"""What the model thought of each row's true and predicted class, and so how far its label is in doubt."""

from __future__ import annotations

from typing import NamedTuple

from confmat.analysis.tabulation import Tabulation
from confmat.reading.table.sql import PREDICTED, ROW, double
from confmat.reading.vocabulary import names_logit
from confmat.structs import replace

NO_SCORE, SCORES = "NULL::DOUBLE", '"§scores"'
OF_ACTUAL, OF_PREDICTED = "§of actual", "§of predicted"
"""The names under which `LabelScores.trust` reads the other two."""


class LabelScores(NamedTuple):
    """SQL over the selection's coded rows, with `score_list` beside them as SCORES."""

    actual: str
    predicted: str
    trust: str
    """Lowest for the rows whose label the model doubts most."""


def are_probabilities(tabulation: Tabulation) -> bool:
    """True if the classes' scores are probabilities, which logits are turned into."""
    scoring = tabulation.selection.rows.scoring
    return scoring is not None and (scoring.probabilities or _is_one_logit(tabulation))


def has_class_scores(tabulation: Tabulation) -> bool:
    """False without scores, and for one score on a scale that says nothing of the other class."""
    return are_probabilities(tabulation) or len(tabulation.selection.score_owners) > 1


def label_scores(tabulation: Tabulation, actual: str, predicted: str) -> LabelScores:
    """`actual` and `predicted` are SQL for each row's places in the matrix on show."""
    selection = tabulation.selection
    if not selection.score_owners:
        return LabelScores(NO_SCORE, NO_SCORE, NO_SCORE)
    if not has_class_scores(tabulation):
        return LabelScores(NO_SCORE, NO_SCORE, _margin(tabulation, actual))
    if selection.has_only_confidence:
        of_predicted = f"if({predicted} < {len(tabulation.matrix)}, {SCORES}[1], NULL)"
        of_actual = f"if({actual} = {predicted}, {SCORES}[1], NULL)"
    else:
        of_actual, of_predicted = _score_at(tabulation, actual), _score_at(tabulation, predicted)
    if are_probabilities(tabulation):
        # Where the true class has no probability, it can have had no more than the answer left over.
        return LabelScores(of_actual, of_predicted, f'coalesce("{OF_ACTUAL}", 1 - "{OF_PREDICTED}")')
    return LabelScores(of_actual, of_predicted, f'"{OF_ACTUAL}" - "{OF_PREDICTED}"')


def score_list(tabulation: Tabulation) -> str:
    """SQL over the selection's coded rows for a list of each one's scores. A single score is followed by its rest."""
    selection = tabulation.selection
    if len(selection.score_owners) != 1:
        return selection.score_list(selection.table) if selection.score_owners else "NULL"
    (score,) = selection.score_values(selection.table)
    if _is_one_logit(tabulation):
        score = f"1 / (1 + exp(least(-({score}), 700)))"
    return f"[{score}, round(1 - {score}, 15)]"  # Rounded, so that 1 - 0.9 ties with 0.1.


def top_classes(tabulation: Tabulation, number: int, most: int) -> list[tuple[str, float]]:
    """The classes on show that the model scored highest for one row, with their scores."""
    selection, labels = tabulation.selection, tabulation.matrix.labels
    if selection.has_only_confidence or not has_class_scores(tabulation):
        return []
    one_row = replace(selection, relation=f"(SELECT * FROM {selection.table.sql} WHERE {ROW} = {number})")
    found = selection.table.workspace.rows(
        f"SELECT place, {_score_at(tabulation, 'place')} AS score"
        f" FROM (SELECT {score_list(tabulation)} AS {SCORES} FROM {one_row.coded()}), range({len(labels)}) AS t(place)"
        f" WHERE score IS NOT NULL ORDER BY score DESC, place LIMIT {most}"
    )
    return [(labels[place], score) for place, score in found]


def _score_at(tabulation: Tabulation, place: str) -> str:
    """SQL for the score of the class at a place in the matrix on show. Merged classes add their probabilities."""
    shown, owners = tabulation.matrix, tabulation.selection.score_owners
    classes = [tabulation.shown_as(owner) for owner in owners]
    if len(owners) == 1 and (other := shown.negative_of(classes[0])):
        classes.append(other)
    members: list[list[int]] = [[] for _ in range(len(shown) + 1)]
    for position, label in enumerate(classes, 1):
        if label in shown.indexes:
            members[shown.indexes[label]].append(position)
    combine = "list_sum" if are_probabilities(tabulation) else "list_max"
    return f"{combine}(list_select({SCORES}, ('{members}'::BIGINT[][])[{place} + 1]))"


def _is_one_logit(tabulation: Tabulation) -> bool:
    scoring = tabulation.selection.rows.scoring
    assert scoring is not None
    name = scoring.columns[0]
    # A margin or a decision function turns at 0 as a logit does, but no probability follows from it.
    return len(scoring.columns) == 1 and not scoring.probabilities and names_logit(name) and "log" in name.lower()


def _margin(tabulation: Tabulation, actual: str) -> str:
    """SQL for how far one score, on any scale, lies on the true class's side of where the decision turns."""
    selection = tabulation.selection
    (score,), (owner,) = selection.score_values(selection.table), selection.score_owners
    place = tabulation.matrix.indexes.get(tabulation.shown_as(owner), -1)
    return f"if({actual} = {place}, 1, -1) * ({score} - {double(_turning_point(tabulation, score))})"


def _turning_point(tabulation: Tabulation, score: str) -> float:
    """The threshold or, for a file's own predictions, the score that would give as many of each."""
    selection, scoring = tabulation.selection, tabulation.selection.rows.scoring
    assert scoring is not None
    if tabulation.threshold is not None:
        return tabulation.threshold.value
    if scoring.cut is not None:
        return scoring.cut
    owner = selection.matrix.indexes.get(selection.score_owners[0], -1)
    # A filter may leave only one side of the decision, so all of the file's rows are used.
    rows, workspace = selection.rows.coded(selection.table), selection.table.workspace
    below = workspace.value(f"SELECT avg(({PREDICTED} != {owner})::INTEGER) FROM {rows} WHERE {score} IS NOT NULL")
    return float(workspace.value(f"SELECT quantile_cont({score}, {below or 0}) FROM {rows}") or 0)

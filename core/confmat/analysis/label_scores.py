"""What the model thought of each row's true and predicted class, and so how far its label is in doubt."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from confmat.analysis.tabulation import Tabulation
from confmat.reading.table.sql import PREDICTED, double
from confmat.reading.vocabulary import names_logit

NO_SCORE = "NULL::DOUBLE"
OF_ACTUAL, OF_PREDICTED = "§of actual", "§of predicted"
"""The names under which `LabelScores.trust` reads the other two."""


class LabelScores(NamedTuple):
    """SQL over the selection's coded rows."""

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
    if selection.has_only_confidence:
        (confidence,) = selection.score_values(selection.table)
        of_predicted = f"if({predicted} < {len(tabulation.matrix)}, {confidence}, NULL)"
        of_actual = f"if({actual} = {predicted}, {confidence}, NULL)"
    elif has_class_scores(tabulation):
        by_place = class_scores(tabulation)
        of_actual, of_predicted = _chosen(by_place, actual), _chosen(by_place, predicted)
    else:
        return LabelScores(NO_SCORE, NO_SCORE, _margin(tabulation, actual))
    if are_probabilities(tabulation):
        # Where the true class has no probability, it can have had no more than the answer left over.
        return LabelScores(of_actual, of_predicted, f'coalesce("{OF_ACTUAL}", 1 - "{OF_PREDICTED}")')
    return LabelScores(of_actual, of_predicted, f'"{OF_ACTUAL}" - "{OF_PREDICTED}"')


def class_scores(tabulation: Tabulation) -> dict[int, str]:
    """SQL for the score of each class on show that has one, by its place. Merged classes share their scores."""
    selection, shown = tabulation.selection, tabulation.matrix
    if selection.has_only_confidence or not has_class_scores(tabulation):
        return {}
    values = selection.score_values(selection.table)
    if _is_one_logit(tabulation):
        values = [f"1 / (1 + exp(least(-({values[0]}), 700)))"]
    members = defaultdict(list)
    for owner, value in zip(selection.score_owners, values, strict=True):
        if (place := shown.indexes.get(tabulation.shown_as(owner))) is not None:
            members[place].append(value)
    combine = "list_sum" if are_probabilities(tabulation) else "list_max"
    scores = {
        place: each[0] if len(each) == 1 else f"{combine}([{', '.join(each)}])" for place, each in members.items()
    }
    if len(values) == 1 and (other := shown.negative_of(tabulation.shown_as(selection.score_owners[0]))):
        scores[shown.index(other)] = f"round(1 - {values[0]}, 15)"  # Rounded, so that 1 - 0.9 ties with 0.1.
    return scores


def _is_one_logit(tabulation: Tabulation) -> bool:
    scoring = tabulation.selection.rows.scoring
    assert scoring is not None
    name = scoring.columns[0]
    # A margin or a decision function turns at 0 as a logit does, but no probability follows from it.
    return len(scoring.columns) == 1 and not scoring.probabilities and names_logit(name) and "log" in name.lower()


def _chosen(scores: Mapping[int, str], place: str) -> str:
    """SQL for the score at a place. It halves the classes at each step, so a row meets few tests among a thousand."""

    def among(places: list[int]) -> str:
        if len(places) == 1:
            return f"CASE WHEN {place} = {places[0]} THEN {scores[places[0]]} END"
        half = len(places) // 2
        return f"CASE WHEN {place} < {places[half]} THEN {among(places[:half])} ELSE {among(places[half:])} END"

    return among(sorted(scores)) if scores else NO_SCORE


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

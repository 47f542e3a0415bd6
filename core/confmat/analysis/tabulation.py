"""How selected rows become the matrix on show: the threshold, the merged classes, their order, or an edit."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from confmat.analysis.classes import Order, ordered_labels
from confmat.analysis.selection import Selection
from confmat.caching import cached_on_owner
from confmat.matrix import ConfusionMatrix
from confmat.metrics.curves.score_matrix import ScoreMatrix
from confmat.metrics.entities import Entities
from confmat.reading.labels.tags import are_tags
from confmat.reading.table.sql import ACTUAL, PREDICTED, ROW, SCORE, double, joined_by_row
from confmat.reading.table.table import Table
from confmat.reading.table.workspace import Workspace
from confmat.structs import Frozen, Keyed, field

if TYPE_CHECKING:
    from confmat.analysis.entities import TaggedRows
    from confmat.metrics.curves.goals import Goal

_COMPARED = '"§compared"'


class Tuning(Frozen, eq=False):
    """How a threshold was chosen, with the rows and the positive class that it was chosen for."""

    goal: Goal
    selection: Callable[[], Selection | None]
    """A weak reference, so that a threshold which is carried to a reloaded file does not keep the old one."""
    positive: str | None


class Threshold(Keyed):
    value: float
    owner: str
    """The class whose score is compared, which a flip of the positive class does not change."""
    tuning: Tuning | None = None

    def _key(self) -> tuple[object, ...]:
        return self.value, self.owner


class Edit(NamedTuple):
    matrix: ConfusionMatrix
    how: str
    """Completes "These counts were …"."""


class Tabulation(Frozen, eq=False):
    """A selection with the choices that turn its rows into `matrix`. Flipping the positive class keeps it."""

    selection: Selection
    threshold: Threshold | None = None
    groups: Mapping[str, str] = field(default_factory=dict)
    """The merged class that each class counts as."""
    order: Order = "name"
    label: str | None = None
    """The label of a multi-label file whose 2×2 is on show."""
    edit: Edit | None = None

    @cached_property
    def matrix(self) -> ConfusionMatrix:
        if self.edit is not None:
            return self.edit.matrix
        if (sets := self.selection.label_sets) is not None:
            return sets.matrix_of(self.label or sets.labels[0])
        matrix = self._decided
        if self.groups and not self.is_one_against_rest:
            labels = tuple(dict.fromkeys(self.groups.get(label, label) for label in matrix.labels))
            matrix = matrix.regrouped(labels, self.groups)
        return matrix if self.order == "name" else matrix.regrouped(ordered_labels(matrix, self.order))

    @property
    def is_one_against_rest(self) -> bool:
        """A threshold on one of many classes decides only "this class" or "not this class"."""
        selection = self.selection
        if self.threshold is None or selection.has_only_confidence:
            return False
        return selection.matrix.negative_of(self.threshold.owner) is None

    @property
    def tagged_rows(self) -> TaggedRows | None:
        """The entities that the rows mark, where they are tagged tokens. An edit or a threshold sets them aside."""
        if self.edit is not None or self.threshold is not None:
            return None
        matrix = self.selection.dataset.matrix
        true_labels = (matrix.labels[place] for place in np.flatnonzero(matrix.actual_totals).tolist())
        if not are_tags({self.groups.get(label, label) for label in true_labels}):
            return None
        from confmat.analysis.entities import tagged_rows

        return tagged_rows(self.selection, self.groups)

    @cached_property
    def entities(self) -> Entities | None:
        saved = self.selection.dataset.saved
        if saved is not None and self.edit is None and not self.groups:
            return saved.entities
        tagged = self.tagged_rows
        return None if tagged is None else tagged.count(self.selection)

    def coded(self, table: Table | None = None) -> str:
        """A relation of the rows, with ACTUAL and PREDICTED as places in `matrix`.

        `table` stands in for the selection's own, such as to read a file in place.
        """
        return self._recoded(table or self.selection.table, "")

    def coded_with_confidence(self, table: Table) -> str:
        """The same as `coded`, with SCORE for how strongly the model leaned towards its answer."""
        scores = self.selection.score_matrix
        if scores is None:
            return self._recoded(table, f", {self._confidence(table)} AS {SCORE}")
        return joined_by_row(self.coded(table), _stored_scores(scores, table.workspace, None, SCORE))

    def _recoded(self, table: Table, more: str) -> str:
        actual, predicted = self.places(table)
        return f"(SELECT * REPLACE ({actual} AS {ACTUAL}, {predicted} AS {PREDICTED}){more} FROM {self.source(table)})"

    def source(self, table: Table) -> str:
        """The selection's coded rows, with what `places` needs of their scores."""
        selection, scores = self.selection, self.selection.score_matrix
        if self.threshold is None or scores is None:
            return selection.coded(table)
        column = selection.score_owners.index(self.threshold.owner)
        return joined_by_row(selection.coded(table), _stored_scores(scores, table.workspace, column, _COMPARED))

    def places(self, table: Table) -> tuple[str, str]:
        """SQL over `source` for each row's row and column in `matrix`."""
        selection, shown = self.selection, self.matrix
        places = [shown.indexes.get(self.shown_as(label), 0) for label in selection.matrix.labels]
        places.append(1 if selection.label_sets else len(shown))

        def recoded(code: str) -> str:
            return code if places == list(range(len(places))) else f"({places}::INTEGER[])[{code} + 1]"

        predicted = recoded(PREDICTED)
        if self.threshold is not None:
            score = selection.single_score(table) if selection.score_matrix is None else _COMPARED
            high, low = predicted, len(shown)
            if not selection.has_only_confidence:
                high = str(shown.index(self.shown_as(self.threshold.owner)))
                low = shown.index(self.shown_as(self._other_side(self.threshold.owner)))
            predicted = (
                f"CASE WHEN {score} IS NULL THEN {len(shown)}"
                f" WHEN {score} >= {double(self.threshold.value)} THEN {high} ELSE {low} END"
            )
        return recoded(ACTUAL), predicted

    def _confidence(self, table: Table) -> str:
        selection = self.selection
        if not selection.score_owners:
            return "NULL::DOUBLE"
        score = selection.single_score(table)
        if selection.has_only_confidence:
            return score
        owner = selection.matrix.index(selection.score_owners[0])
        said_owner = f"{score} >= {double(self.threshold.value)}" if self.threshold else f"{PREDICTED} = {owner}"
        return f"if({said_owner}, {score}, 1 - ({score}))"

    def _other_side(self, owner: str) -> str:
        return self.selection.matrix.negative_of(owner) or f"not {owner}"

    def shown_as(self, label: str) -> str:
        """The class of `matrix` that one of the file's own counts as."""
        if members := self.selection.dataset.members:
            return self.matrix.labels[label not in members.sets_with(self.matrix.labels[0])]
        if self.threshold is not None and self.is_one_against_rest:
            return label if label == self.threshold.owner else self._other_side(self.threshold.owner)
        return self.groups.get(label, label)

    @property
    def _decided(self) -> ConfusionMatrix:
        base = self.selection.matrix
        if self.threshold is None:
            return base
        if self.selection.has_only_confidence:
            return _abstaining_below(self.selection, self.threshold.value)
        scores, owner = self.selection.scores, self.threshold.owner
        assert scores is not None
        other = self._other_side(owner)
        if self.is_one_against_rest:
            base = base.regrouped((owner, other), {label: self.shown_as(label) for label in base.labels})
        counts = scores.curve(owner).at(self.threshold.value)
        first, second, none = base.index(owner), base.index(other), len(base)
        unscored = [
            _remainder(base.actual_totals[first], counts.positives),
            _remainder(base.actual_totals[second], counts.negatives),
        ]
        return base.with_counts(
            [first, first, second, second, first, second],
            [first, second, first, second, none, none],
            [counts.tp, counts.fn, counts.fp, counts.tn, *unscored],
        )


@cached_on_owner
def _stored_scores(scores: ScoreMatrix, workspace: Workspace, column: int | None, name: str) -> str:
    """A table of each row's score in one column, or else of its highest. It is NULL where a row lacks any."""
    values = scores.at(scores.highest) if column is None else scores.column(column)
    return workspace.store_arrays({ROW: np.arange(len(scores)), name: np.where(scores.is_complete, values, np.nan)})


def _remainder(whole: float, part: float) -> float:
    return whole - part if whole - part > 1e-9 * whole else 0.0


def _abstaining_below(selection: Selection, threshold: float) -> ConfusionMatrix:
    """A model that answers only when it is this confident."""
    base, rows = selection.matrix, selection.confidences
    start = int(np.searchsorted(rows.values, threshold))
    answered = np.bincount(rows.cells[start:], None if rows.weights is None else rows.weights[start:], len(base.counts))
    withheld = base.actual_totals - np.bincount(base.rows, answered, len(base))
    withheld[withheld < 1e-9 * base.actual_totals] = 0
    classes = np.arange(len(base))
    return base.with_counts(
        np.append(base.rows, classes),
        np.append(base.columns, np.full(len(base), len(base))),
        np.append(answered, withheld),
    )

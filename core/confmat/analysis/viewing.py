"""How one model's results are seen: the positive class, the filter, the threshold, merges and edits."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from confmat.analysis import merging
from confmat.analysis.classes import ORDERS, Order
from confmat.analysis.filtering import combine_conditions
from confmat.analysis.selection import Selection
from confmat.analysis.view import Edit, Threshold, View
from confmat.errors import InputError
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Evidence
from confmat.positive import conventional_positive, default_positive
from confmat.reading.dataset.dataset import Dataset
from confmat.reading.labels.spellings import find_label
from confmat.reading.table.frames import as_text
from confmat.text import listed


@dataclass(frozen=True, eq=False, repr=False)
class Viewing:
    """Immutable: each method that changes how the results are seen returns a new object."""

    view: View
    chosen_positive: str | None = None
    rivals: tuple[Dataset, ...] = ()
    """Every file, this one included, when several were opened to compare."""
    parents: Mapping[str, str] = field(default_factory=dict)
    """A hierarchy of the classes, from a mapping file."""
    inputs: tuple[str, ...] = ()
    """The paths that were read, none of which may be written."""

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        results = cls(View(Selection.of(dataset)))
        guessed = (dataset.stored or {}).get("positive_guessed") and dataset.matrix.pair
        named = dataset.positive in results.labels and not guessed
        return results.with_positive(dataset.positive) if named else results

    @classmethod
    def of_matrix(cls, matrix: ConfusionMatrix, name: str = "counts") -> Self:
        return cls.of(Dataset(name, matrix))

    @property
    def selection(self) -> Selection:
        return self.view.selection

    @property
    def dataset(self) -> Dataset:
        return self.selection.dataset

    @property
    def name(self) -> str:
        return self.dataset.name

    @property
    def matrix(self) -> ConfusionMatrix:
        """For a multi-label file, the 2×2 of one label."""
        return self.view.matrix

    @property
    def is_multi_label(self) -> bool:
        return self.dataset.members is not None and self.view.edit is None

    @property
    def whole_matrix(self) -> ConfusionMatrix:
        """For a multi-label file, the counts of whole sets of labels."""
        return self.selection.matrix if self.is_multi_label else self.matrix

    @property
    def labels(self) -> tuple[str, ...]:
        return self.counts_evidence.members

    @property
    def n(self) -> float:
        return self.matrix.n

    @property
    def condition(self) -> str | None:
        return self.selection.condition

    @property
    def threshold(self) -> float | None:
        return self.view.threshold.value if self.view.threshold else None

    @cached_property
    def positive(self) -> str | None:
        if self.chosen_positive in self.matrix.indexes:
            return self.chosen_positive
        if self.view.threshold and self.view.is_one_against_rest:
            return self.view.threshold.owner
        # A filter or an edit may make the other class the rarer one, which must not flip the meaning of a metric.
        same_task = self.matrix.pair == self.dataset.matrix.pair
        if same_task and self.dataset.positive in (self.matrix.pair or ()) and not self.is_multi_label:
            return self.dataset.positive
        return None if self.is_multi_label else default_positive(self.dataset.matrix if same_task else self.matrix)

    @property
    def positive_is_a_guess(self) -> bool:
        """Whether the positive class is only the rarer one, or the first with a score, which data could change."""
        pair = self.matrix.pair
        if self.positive == self.chosen_positive or pair is None:
            return False
        return conventional_positive(*pair) is None or (
            self.view.is_one_against_rest and len(self.selection.score_owners) > 1
        )

    @cached_property
    def counts_evidence(self) -> Evidence:
        """Without the scores, so that it never waits for them."""
        return Evidence(
            self.matrix, self.positive, label_sets=self.selection.label_sets if self.is_multi_label else None
        )

    @property
    def has_scores(self) -> bool:
        """Scores belong to the file's own classes and rows, so a merge or an edit sets them aside."""
        return bool(self.selection.score_owners) and not self.view.groups and self.view.edit is None

    @property
    def picks_a_run(self) -> bool:
        runs = self.dataset.rows.runs if self.dataset.rows else None
        named = runs and re.search(rf"(?i)(?<![\w']){re.escape(runs.column)}(?![\w'])", self.condition or "")
        return bool(named)

    def with_positive(self, label: object) -> Self:
        if label is None:
            return replace(self, chosen_positive=None)
        label = as_text(label)
        if self.is_multi_label:
            label = find_label(label, self.labels) or label
            view = replace(self.view, label=label)
            return replace(self, view=view, chosen_positive=view.matrix.labels[0])
        if label not in self.matrix.indexes and self.view.is_one_against_rest and self.view.edit is None:
            plain = self.at_threshold(None).with_positive(label)
            return plain.at_threshold(self.threshold) if plain.positive in self.selection.score_owners else plain
        label = label if label in self.matrix.indexes else find_label(label, self.matrix.labels) or label
        self.matrix.index(label)
        return replace(self, chosen_positive=label)

    def flipped(self, step: int = 1) -> Self:
        """With the other class as positive or, among more than two, the next."""
        one_of_many = self.view.is_one_against_rest and self.view.edit is None and len(self.selection.score_owners) > 1
        choices = self.selection.score_owners if one_of_many else self.labels
        if self.matrix.pair and not self.is_multi_label and not one_of_many:
            choices = self.matrix.pair
        at = choices.index(self.positive) + step if self.positive in choices else 0
        return self.with_positive(choices[at % len(choices)])

    def filter(self, condition: str | None) -> Self:
        """Only the rows that meet an SQL condition on the file's columns. It replaces any earlier filter."""
        results = self._seen(selection=Selection.of(self.dataset, condition), edit=None)
        if results.threshold is not None and not results._has_scored_rows:
            return results.at_threshold(None)
        return results

    def narrowed(self, condition: str) -> Self:
        """Only those of the rows on show that meet another condition, such as a slice's."""
        return self.filter(combine_conditions(self.condition, condition))

    @property
    def _has_scored_rows(self) -> bool:
        return self.selection.scores is not None and len(self.selection.scores.actual) > 0

    @property
    def threshold_owner(self) -> str:
        """The class whose score a threshold is compared with."""
        owners = self.selection.score_owners
        if self.view.threshold is not None:
            return self.view.threshold.owner
        return self.positive if self.positive in owners and self.positive is not None else owners[0]

    def at_threshold(self, value: float | None, owner: str | None = None) -> Self:
        """With score ≥ value as the decision, on the score of `owner`. None returns to the file's own decisions."""
        if value is None:
            return self._seen(threshold=None, edit=None)
        if isinstance(value, str) or not math.isfinite(value):
            raise InputError("A threshold must be a finite number.")
        if not self.selection.score_owners or not self._has_scored_rows:
            raise InputError("A threshold needs scores, and there are none. Name their column with --score.")
        owner = owner if owner in self.selection.score_owners and owner is not None else self.threshold_owner
        return self._seen(threshold=Threshold(float(value), owner), groups={}, edit=None)

    def merged(self, groups: Mapping[Any, Any]) -> Self:
        """With each class in `groups` counted as the class that it maps to."""
        groups = {as_text(label): as_text(group) for label, group in groups.items()}
        if groups and self.is_multi_label:
            raise InputError("The labels of a multi-label file cannot be merged.")
        for label in groups:
            self.matrix.index(label)
        if self.view.edit is not None:
            labels = tuple(dict.fromkeys(groups.get(label, label) for label in self.matrix.labels))
            result = self.edited(self.matrix.regrouped(labels, groups), self.view.edit.how)
        else:
            result = self.grouped(merging.compose(self.dataset.matrix.labels, self.view.groups, groups))
        return replace(result, chosen_positive=groups.get(self.chosen_positive or "", self.chosen_positive))

    def grouped(self, groups: Mapping[str, str]) -> Self:
        """With these merges of the file's own classes in place of any others."""
        if groups and (self.dataset.members is not None or self.view.is_one_against_rest):
            raise InputError(
                "A threshold or a multi-label file shows one class against the rest, which leaves none to merge."
            )
        return self._seen(groups=groups, edit=None)

    @property
    def hierarchy(self) -> merging.Paths:
        return merging.hierarchy(self.dataset.matrix.labels, self.parents)

    def folded(self, level: int) -> Self:
        """At a level of the classes' hierarchy, where 1 is the outermost."""
        if not merging.depth(self.hierarchy):
            raise InputError("The classes have no hierarchy. Labels such as animal/cat give one, and so does --groups.")
        return self.grouped(merging.folded(self.hierarchy, level))

    def ordered(self, order: Order) -> Self:
        if order not in ORDERS:
            raise InputError(f"The order must be {listed(ORDERS, last='or')}.")
        return self._seen(order=order)

    def edited(self, matrix: ConfusionMatrix, how: str = "edited by hand") -> Self:
        return replace(self._seen(edit=Edit(matrix, how)), chosen_positive=self.chosen_positive or self.positive)

    def unedited(self) -> Self:
        return self._seen(edit=None)

    def applied_to(self, dataset: Dataset) -> Self:
        """Another model, or a reloaded file, seen the same way as far as it allows."""
        if dataset is self.dataset:
            return self
        other = replace(
            self, view=View(Selection.of(dataset, self.condition if dataset.rows else None), order=self.view.order)
        )
        if self.view.groups and dataset.members is None:
            other = other.grouped(self.view.groups)
        if self.positive in other.labels and self.positive is not None:
            other = other.with_positive(self.positive)
        own_model = dataset.rows and self.dataset.rows and dataset.rows.model == self.dataset.rows.model
        undecided = dataset.rows and dataset.rows.model.predicted is None
        if self.view.threshold and other.has_scores and (own_model or undecided):
            return other.at_threshold(self.view.threshold.value, self.view.threshold.owner)
        return other

    def _seen(self, **changes: object) -> Self:
        return replace(self, view=replace(self.view, **changes))  # type: ignore[arg-type]

"""A cause's rows, counted over the whole file by the very SQL that is reported."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from confmat.analysis.causes.sample import Source
from confmat.analysis.causes.significance import Flags
from confmat.matrix import ConfusionMatrix, Floats, Indexes
from confmat.reading.table.sql import ACTUAL, PREDICTED, ROW, WEIGHT
from confmat.structs import Frozen, replace
from confmat.text import counted, quoted

_FEWEST_ELSEWHERE = 10
_MOSTLY = 2 / 3


class Groups(Frozen, eq=False):
    """The rows on show, in groups that are alike in all that a cause's figures depend on."""

    matrix: ConfusionMatrix
    actual: Indexes
    predicted: Indexes
    strata: Indexes
    is_asked_about: Flags
    is_error: Flags
    is_fixed: Flags
    weights: Floats
    rows: Floats
    members: Sequence[Flags]
    """For each cause, the groups in it."""

    @classmethod
    def count(cls, source: Source, coded: str, subsets: Sequence[str]) -> Groups:
        """`coded` is a relation of the rows on show, and each of `subsets` a relation of the rows of one cause."""
        question = source.question
        keys = [ACTUAL, PREDICTED, question.stratum, question.among, question.error, question.fixed or "false"]
        keys += [f"{ROW} IN (SELECT {ROW} FROM {subset})" for subset in subsets]
        selected = ", ".join(f'({key}) AS "§{place}"' for place, key in enumerate(keys))
        weights, rows, actual, predicted, strata, among, is_error, is_fixed, *members = source.table.workspace.arrays(
            f"SELECT fsum({WEIGHT}), count(*)::DOUBLE, {selected} FROM {coded}"
            f" WHERE {WEIGHT} > 0 GROUP BY ALL ORDER BY ALL"
        )
        rows = rows if source.results.dataset.sampling_weights else weights
        return cls(source.matrix, actual, predicted, strata, among, is_error & among, is_fixed, weights, rows, members)

    @cached_property
    def totals(self) -> tuple[Floats, Floats]:
        return self.by_stratum(self.is_asked_about)

    def by_stratum(self, chosen: Flags, amounts: Floats | None = None) -> tuple[Floats, Floats]:
        """The weight of the chosen rows that the question is about, and of the errors among them."""
        weights = (self.weights if amounts is None else amounts) * (chosen & self.is_asked_about)
        sizes, errors = (np.bincount(self.strata, by).astype(np.float64) for by in (weights, weights * self.is_error))
        return sizes, errors

    def expected(self, inside: Flags) -> Floats:
        """By stratum, the errors of these rows at the rate elsewhere. If few are elsewhere, at the rate of all."""
        rows_inside, rows_elsewhere = (self.by_stratum(side, self.rows)[0] for side in (inside, ~inside))
        enough = (rows_elsewhere >= np.minimum(_FEWEST_ELSEWHERE, rows_inside)) & (rows_elsewhere > 0)
        sizes, errors = np.where(enough, self.by_stratum(~inside), self.totals)
        expected: Floats = self.by_stratum(inside)[0] * errors / np.maximum(sizes, 1e-300)
        return expected

    def extra(self, inside: Flags) -> float:
        return float((self.by_stratum(inside)[1] - self.expected(inside)).sum())

    def allowing_for(self, inside: Flags) -> Groups:
        """With these rows in strata of their own, so that their errors are expected."""
        return replace(self, strata=np.unique(2 * self.strata + inside, return_inverse=True)[1])

    def stands_out(self, inside: Flags, factor: float) -> bool:
        """Whether these rows have this many times their share of the errors, or that much less of the right answers."""
        sizes, errors = self.by_stratum(inside)
        due = float(sizes @ (self.totals[1] / np.maximum(self.totals[0], 1e-300)))
        size, found = float(sizes.sum()), float(errors.sum())
        return found > due and (found >= factor * due or (size - found) * factor <= size - due)

    def overlap(self, one: Flags, other: Flags) -> float:
        """The share of the smaller set of rows that is in the larger."""
        both, first, second = (self.weights[rows].sum() for rows in (one & other, one, other))
        return float(both / min(first, second))

    def matrix_of(self, inside: Flags) -> ConfusionMatrix:
        return self.matrix.with_counts(self.actual[inside], self.predicted[inside], self.weights[inside])

    def worst_cell(self, inside: Flags) -> tuple[str, str | None]:
        errors = self.matrix_of(inside & self.is_error)
        at = errors.counts.argmax()
        return errors.labels[errors.rows[at]], errors.column_label(int(errors.columns[at]))

    def fixed_remark(self, inside: Flags) -> str:
        fixed = float(self.weights[inside & self.is_fixed].sum())
        return f"while {counted(round(fixed), 'case')} there {'was' if round(fixed) == 1 else 'were'} fixed"

    def kind_remark(self, inside: Flags, positive: str | None, names_class: bool) -> str:
        """What most of the extra errors are, such as "mostly misses", or nothing if they are of all kinds."""
        matrix, errors = self.matrix, inside & self.is_error
        answers = np.bincount(self.predicted[errors], self.weights[errors])
        answer = matrix.column_label(int(answers.argmax()))
        taken = ""
        if answers.max() >= _MOSTLY * answers.sum():
            taken = "with no prediction" if answer is None else "" if matrix.pair else f"taken for {quoted(answer)}"
        extra = np.maximum(self.by_stratum(inside)[1] - self.expected(inside), 0)
        actual = matrix.labels[int(extra.argmax())]
        if not names_class or extra.max() < _MOSTLY * extra.sum():
            return f"mostly {taken}" if taken else ""
        if matrix.pair and positive in matrix.pair and not taken:
            return "mostly misses" if actual == positive else "mostly false alarms"
        return f"mostly {quoted(actual)} {taken or 'cases'}"

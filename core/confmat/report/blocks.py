"""A large matrix summed into square blocks of neighbouring classes, for the heat maps of the app and the reports."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from confmat.matrix import ConfusionMatrix, Floats, Indexes
from confmat.report.grid import Grid
from confmat.structs import Frozen


class Blocks(Frozen, eq=False):
    """Every block but the last spans `step` classes, so that their sums can be compared."""

    size: tuple[int, int]
    """How many rows and columns the matrix has."""
    step: int
    rows: Indexes
    columns: Indexes
    counts: Floats
    is_correct: np.ndarray
    """These four arrays describe the non-zero cells."""

    @classmethod
    def of_grid(cls, grid: Grid, most: int) -> Blocks:
        """At most `most` blocks across."""
        size = len(grid.row_names), len(grid.column_names)
        return cls(size, math.ceil(size[1] / most), grid.rows, grid.columns, grid.counts, grid.correct)

    @classmethod
    def of_matrix(cls, matrix: ConfusionMatrix, most: int) -> Blocks:
        """At most `most` blocks across, over the matrix's own places. Rows with no prediction are left out."""
        answered = matrix.columns < len(matrix)
        rows, columns, counts = matrix.rows[answered], matrix.columns[answered], matrix.counts[answered]
        return cls((len(matrix), len(matrix)), math.ceil(len(matrix) / most), rows, columns, counts, rows == columns)

    @property
    def shape(self) -> tuple[int, int]:
        """How many blocks there are, down and across."""
        return math.ceil(self.size[0] / self.step), math.ceil(self.size[1] / self.step)

    @cached_property
    def correct(self) -> Floats:
        """The correct rows in each block."""
        return self._sums(self.is_correct)

    @cached_property
    def errors(self) -> Floats:
        """The errors in each block."""
        return self._sums(~self.is_correct)

    def classes(self, block: int) -> range:
        """The places of the classes that a block spans."""
        return range(block * self.step, min((block + 1) * self.step, self.size[1]))

    def worst(self, row: int, column: int) -> tuple[int, int]:
        """The cell with the block's largest error, or else its first cell."""
        errors = np.flatnonzero((self._block_of_cell == row * self.shape[1] + column) & ~self.is_correct)
        if not len(errors):
            return row * self.step, column * self.step
        at = errors[self.counts[errors].argmax()]
        return int(self.rows[at]), int(self.columns[at])

    @cached_property
    def _block_of_cell(self) -> Indexes:
        return self.rows // self.step * self.shape[1] + self.columns // self.step

    def _sums(self, chosen: np.ndarray) -> Floats:
        sums = np.bincount(self._block_of_cell[chosen], self.counts[chosen], math.prod(self.shape))
        return sums.astype(np.float64).reshape(self.shape)

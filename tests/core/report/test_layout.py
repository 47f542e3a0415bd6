"""What the app and the reports both draw."""

import numpy as np

from confmat import evaluate
from confmat.matrix import ConfusionMatrix
from confmat.report.blocks import Blocks
from confmat.report.grid import Axes, Grid


def test_an_answer_that_is_never_true_gets_a_column_after_the_classes_and_no_row():
    results = evaluate([0, 1, 3, 3, 0], [0, 1, 2, 3, None])
    axes, grid = Axes.of(results.matrix), Grid.of(results)
    assert [results.matrix.column_label(column) for column in axes.columns] == ["0", "1", "3", "2", None]
    assert list(axes.rows) == list(axes.columns[:3])
    assert (grid.row_names, grid.column_names) == (["0", "1", "3"], ["0", "1", "3", "2", "(no prediction)"])
    assert np.array_equal(grid.correct, grid.rows == grid.columns)
    assert sorted(zip(grid.rows, grid.columns, strict=True)) == [(0, 0), (0, 4), (1, 1), (2, 2), (2, 3)]


def test_blocks_add_up_their_cells():
    dense = np.random.default_rng(0).integers(0, 50, (7, 7))
    blocks = Blocks.of_matrix(ConfusionMatrix.from_dense(list("abcdefg"), dense), 3)
    sums = np.add.reduceat(np.add.reduceat(dense, [0, 3, 6], axis=0), [0, 3, 6], axis=1)
    assert np.array_equal(blocks.correct + blocks.errors, sums)
    assert blocks.correct.sum() == dense.trace()
    assert dense[blocks.worst(0, 1)] == dense[:3, 3:6].max()
    assert list(blocks.classes(2)) == [6]

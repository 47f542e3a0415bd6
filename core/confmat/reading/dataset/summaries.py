"""Tables that turn out to hold no cases: a crosstab or four cells in any format, several matrices, or metrics."""

from confmat.errors import InputError
from confmat.reading import vocabulary
from confmat.reading.columns.profile import Column
from confmat.reading.crosstab.counted import CountedMatrix, several_matrices_error
from confmat.reading.crosstab.find import find_matrix
from confmat.reading.table.table import Table
from confmat.reading.values import class_key

_MOST_CELLS = 2_000_000


def counted_within(table: Table) -> CountedMatrix | None:
    """For a kept table in which no truth and prediction were found."""
    columns = [Column(table, name) for name in table.columns]
    _refuse_metrics(columns)
    if (table.size or 0) * len(columns) > _MOST_CELLS:
        return None
    across = {class_key(column.name) for column in columns if column.numbers}
    sides = [column for column in columns if len(across & set(map(class_key, column.labels))) > 1]
    if (
        sides
        and not sides[0].unique
        and not any(column.fractional for column in columns)
        and _has_counts(columns, sides[0])
    ):
        raise several_matrices_error()
    rest = (column.name for column in columns if not (sides and column.is_index))
    names = list(dict.fromkeys([*(side.name for side in sides[:1]), *rest]))
    rows = table.workspace.rows(f"SELECT {', '.join(map(table.text, names))} FROM {table.sql}")
    grid = [["" if vocabulary.is_nameless(name) else name for name in names], *rows]
    return find_matrix(grid, grid) if table.has_header else None


def _has_counts(columns: list[Column], side: Column) -> bool:
    classes = set(map(class_key, side.labels))
    return any(max(column.numbers, default=0) > 1 for column in columns if class_key(column.name) in classes)


def _refuse_metrics(columns: list[Column]) -> None:
    names = [column.name for column in columns]
    has_cells = sum(vocabulary.outcome_name(name) is not None for name in names) >= 4
    metrics = max(len(set(filter(vocabulary.names_metric, cells))) for cells in (names, columns[0].values))
    if metrics > 1 and not has_cells:
        raise InputError(
            "It holds metrics such as precision and recall, from which the counts cannot be recovered."
            " Open the predictions themselves, or the confusion matrix."
        )

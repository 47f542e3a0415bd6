"""A column of 0 and 1 for each class, such as true_cat and true_dog, as one column of labels."""

import re
from collections import defaultdict

from confmat.reading import vocabulary
from confmat.reading.table.sql import identifier, literal
from confmat.reading.table.table import Table
from confmat.reading.values import as_number
from confmat.reading.vocabulary import Truth

_STEM_AND_CLASS = re.compile(
    r"(?i)((?:y[ _.]?)?(?:true|truth|actual|gold|gt|label|target|pred|predicted|prediction))[ _.](.+)"
)


def with_one_hot_folded(table: Table) -> Table:
    """Only where the model's columns are named for the same classes, and no other column is the truth."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for name in table.columns:
        if found := _STEM_AND_CLASS.fullmatch(name):
            groups[found[1]][name] = found[2]
    groups = {stem: group for stem, group in groups.items() if stem not in table.types and _is_one_hot(table, group)}
    truths = [group for stem, group in groups.items() if not vocabulary.names_prediction(stem)]
    if len(truths) != 1:
        return table
    others = [name for name in table.columns if name not in truths[0]]
    outputs = list(filter(vocabulary.names_output, others))
    if any(vocabulary.truth_strength(name) >= Truth.LABEL for name in others) or not all(
        any(name.endswith(label) for name in outputs) for label in truths[0].values()
    ):
        return table
    folded = {name for group in groups.values() for name in group}
    expressions = {name: identifier(name) for name in table.columns if name not in folded}
    for stem, group in groups.items():
        marked = (f"if({table.number(name)} <> 0, {literal(label)}, NULL)" for name, label in group.items())
        expressions[stem] = f"concat_ws('|', {', '.join(marked)})"
    result = table.selecting(expressions)
    return result if table.size is None else result.materialize()


def _is_one_hot(table: Table, columns: dict[str, str]) -> bool:
    rows = (list(map(as_number, row)) for row in zip(*(table.sample[name] for name in columns), strict=True))
    return len(columns) > 1 and all(row.count(1) == 1 and row.count(0) == len(row) - 1 for row in rows)

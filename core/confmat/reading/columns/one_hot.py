"""A column of 0 and 1 for each class, such as true_cat and true_dog, as one column of labels."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from confmat.reading import vocabulary
from confmat.reading.table.sql import identifier, literal
from confmat.reading.table.table import Table
from confmat.reading.values import match_key
from confmat.reading.vocabulary import Truth

_STEM_AND_CLASS = re.compile(
    r"(?i)((?:y[ _.]?)?(?:true|truth|actual|gold|gt|label|target|pred|predicted|prediction))[ _.](.+)"
)


def with_one_hot_folded(table: Table) -> Table:
    """The table with each such group as one column, if one is the truth and the model has the same classes."""
    groups = _one_hot_groups(table)
    truths = [group for stem, group in groups.items() if not vocabulary.names_prediction(stem)]
    if len(truths) != 1 or not _is_the_truth(table, truths[0]):
        return table
    folded = {name for group in groups.values() for name in group}
    expressions = {name: identifier(name) for name in table.columns if name not in folded}
    expressions |= {stem: label_sql(table, group) for stem, group in groups.items()}
    result = table.selecting(expressions)
    return result if table.size is None else result.materialize()


def _one_hot_groups(table: Table) -> dict[str, dict[str, str]]:
    """By their shared stem, the columns of each group, with the class of each."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for name in table.columns:
        if found := _STEM_AND_CLASS.fullmatch(name):
            groups[found[1]][name] = found[2]
    return {stem: group for stem, group in groups.items() if stem not in table.types and is_one_hot(table, group)}


def _is_the_truth(table: Table, group: dict[str, str]) -> bool:
    others = [name for name in table.columns if name not in group]
    outputs = list(filter(vocabulary.names_output, others))
    has_each_class = all(any(name.endswith(label) for name in outputs) for label in group.values())
    return has_each_class and not any(vocabulary.truth_strength(name) >= Truth.LABEL for name in others)


def is_one_hot(table: Table, columns: Collection[str]) -> bool:
    rows = (list(map(match_key, row)) for row in zip(*(table.sample[name] for name in columns), strict=True))
    return len(columns) > 1 and all(row.count("1") == 1 and row.count("0") == len(row) - 1 for row in rows)


def label_sql(table: Table, classes: Mapping[str, str]) -> str:
    """SQL for the class whose column is set. `classes` has each column's class."""
    marked = (
        f"if({table.number(name)} <> 0 OR lower({table.text(name)}) = 'true', {literal(label)}, NULL)"
        for name, label in classes.items()
    )
    return f"concat_ws('|', {', '.join(marked)})"

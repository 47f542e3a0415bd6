"""A column of 0 and 1 for each class or label, such as true_cat and true_dog, as one column of labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

from confmat.errors import Message, Option
from confmat.finding import Finding
from confmat.reading import vocabulary
from confmat.reading.table.sql import identifier, literal
from confmat.reading.table.table import Table
from confmat.reading.values import match_key
from confmat.reading.vocabulary import Truth, Word
from confmat.structs import replace
from confmat.text import listed

_STEM = r"(?P<stem>(?:y[ _.]?)?(?:true|truth|actual|gold|gt|label|target|pred|predicted|prediction))"
_STEM_AND_CLASS = rf"(?i){_STEM}[ _.](?P<label>.+)", rf"(?i)(?P<label>.+?)[ _.]{_STEM}"
_FEWEST_LABELS = 3
"""Two truths with a prediction each are more often two tasks."""

Groups = dict[str, dict[str, str]]
"""By their shared stem, the columns of each group, with the class of each."""


def with_one_hot_folded(table: Table) -> Table:
    """The table with each such group as one column, if one is the truth and the model has the same classes."""
    groups = _groups(table)
    one_hot = {stem: group for stem, group in groups.items() if is_one_hot(table, group)}
    if _has_the_truth(table, one_hot):
        return _folded(table, one_hot, label_sql)
    sets = {f"{stem}_labels": group for stem, group in _label_sets(table, groups).items()}
    if not _has_the_truth(table, sets) or not sets.keys().isdisjoint(table.types):
        return table
    return _folded(replace(table, findings=(*table.findings, _sets_finding(sets))), sets, _set_sql)


def _folded(table: Table, groups: Groups, sql: Callable[[Table, Mapping[str, str]], str]) -> Table:
    gone = {name for group in groups.values() for name in group}
    expressions = {name: identifier(name) for name in table.columns if name not in gone}
    result = table.selecting(expressions | {stem: sql(table, group) for stem, group in groups.items()})
    return result if table.size is None else result.materialize()


def _sets_finding(sets: Groups) -> Finding:
    truth, predicted = sorted(sets, key=vocabulary.names_prediction)[:2]
    column, label = next(iter(sets[truth].items()))
    answer = next(name for name, own in sets[predicted].items() if own == label)
    text = f"{listed([column, answer])} and the like are read as sets of labels, in {listed([truth, predicted])}."
    one_label = Option("actual", column), " ", Option("predicted", answer)
    return Finding("multi-label", Message(f"{text} ", *one_label, " opens one label, with any score that it has."))


def _groups(table: Table) -> Groups:
    groups: Groups = defaultdict(dict)
    for name in table.columns:
        if found := re.fullmatch(_STEM_AND_CLASS[0], name) or re.fullmatch(_STEM_AND_CLASS[1], name):
            groups[found["stem"]][name] = found["label"]
    return {stem: group for stem, group in groups.items() if stem not in table.types and len(group) > 1}


def _label_sets(table: Table, groups: Groups) -> Groups:
    """The labels that have a yes or a no on both sides. Beside cat_pred, the truth may be called just cat."""
    predicted = next((stem for stem in groups if vocabulary.names_prediction(stem)), None)
    if predicted is None:
        return {}
    labels = {label for label in groups[predicted].values() if not _names_a_run(label)}
    bare = {} if "actual" in table.types else {"actual": {name: name for name in table.columns if name in labels}}
    found = {stem: group for stem, group in (bare | groups).items() if set(group.values()) == labels}
    are_flags = (_are_flags(table.sample[name]) for each in found.values() for name in each)
    return found if len(labels) >= _FEWEST_LABELS and predicted in found and all(are_flags) else {}


def _are_flags(values: Sequence[str]) -> bool:
    """Whether all but a stray few are 0 or 1. With more gaps, each label has its own cases and is a task of its own."""
    others = sum(size for value, size in Counter(values).items() if match_key(value) not in ("0", "1"))
    return others <= len(values) / 50


def _names_a_run(label: str) -> bool:
    kinds = Word.TRAINING, Word.HELD_OUT, Word.FOLD, Word.MODEL, Word.RUN, Word.STEP, Word.REPEAT
    return vocabulary.parse(label).has(*kinds)


def _has_the_truth(table: Table, groups: Groups) -> bool:
    truths = [group for stem, group in groups.items() if not vocabulary.names_prediction(stem)]
    if len(truths) != 1:
        return False
    others = [name for name in table.columns if name not in truths[0]]
    outputs = list(filter(vocabulary.names_output, others))
    has_each_class = all(any(label in name for name in outputs) for label in truths[0].values())
    return has_each_class and not any(vocabulary.truth_strength(name) >= Truth.LABEL for name in others)


def is_one_hot(table: Table, columns: Collection[str]) -> bool:
    rows = (list(map(match_key, row)) for row in zip(*(table.sample[name] for name in columns), strict=True))
    return len(columns) > 1 and all(row.count("1") == 1 and row.count("0") == len(row) - 1 for row in rows)


def label_sql(table: Table, classes: Mapping[str, str]) -> str:
    """SQL for the class whose column is set. `classes` has each column's class."""
    return f"concat_ws('|', {_marked_sql(table, classes)})"


def _set_sql(table: Table, classes: Mapping[str, str]) -> str:
    """SQL for a list of the labels whose columns are set. It is missing unless every column says yes or no."""
    are_known = " AND ".join(f"{_flag_sql(table, name)} IN (0, 1)" for name in classes)
    marked = f"list_filter([{_marked_sql(table, classes)}], lambda label: label IS NOT NULL)"
    return f"if({are_known}, to_json({marked})::VARCHAR, NULL)"


def _marked_sql(table: Table, classes: Mapping[str, str]) -> str:
    return ", ".join(f"if({_flag_sql(table, name)} <> 0, {literal(label)}, NULL)" for name, label in classes.items())


def _flag_sql(table: Table, name: str) -> str:
    written = f"translate(trim({table.text(name)}), '０１', '01')"
    return f"coalesce({table.number(name)}, TRY_CAST({written} AS BOOLEAN)::INTEGER)"

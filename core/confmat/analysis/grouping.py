"""Results with their classes merged, or folded to a level of their hierarchy."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from confmat.analysis import merging
from confmat.analysis.results import AnyResults, Results
from confmat.errors import InputError, Option
from confmat.reading.table.coding import as_text
from confmat.structs import replace


def merge_classes(results: AnyResults, groups: Mapping[Any, Any]) -> AnyResults:
    """With each class in `groups` counted as the class that it maps to."""
    groups = {as_text(label): as_text(group) for label, group in groups.items()}
    if groups and results.is_multi_label:
        raise InputError("The labels of a multi-label file cannot be merged.")
    for label in groups:
        results.matrix.index(label)
    if results.edit is not None:
        labels = tuple(dict.fromkeys(groups.get(label, label) for label in results.matrix.labels))
        result = results.edited(results.matrix.regrouped(labels, groups), results.edit.how)
    else:
        result = with_groups(results, merging.compose(results.dataset.matrix.labels, results.groups, groups))
    return replace(result, chosen_positive=groups.get(results.chosen_positive or "", results.chosen_positive))


def with_groups(results: AnyResults, groups: Mapping[str, str]) -> AnyResults:
    """With these merges of the file's own classes in place of any others."""
    if groups and (results.dataset.members is not None or results.is_one_against_rest):
        raise InputError(
            "A threshold or a multi-label file shows one class against the rest, which leaves none to merge."
        )
    return results.retabulated(groups=groups, edit=None)


def hierarchy_of(results: Results) -> merging.Paths:
    """Each class's ancestors, outermost first."""
    return merging.hierarchy(results.dataset.matrix.labels, results.parents)


def fold_classes(results: AnyResults, level: int) -> AnyResults:
    """At a level of the classes' hierarchy, where 1 is the outermost."""
    if not merging.depth(hierarchy_of(results)):
        raise InputError(
            "The classes have no hierarchy. Labels such as animal/cat give one, and so does ", Option("groups"), "."
        )
    return with_groups(results, merging.folded(hierarchy_of(results), level))

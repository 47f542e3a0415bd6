"""From the rows of some results to the candidates for causes: which columns are searched, and what comes of it."""

from __future__ import annotations

import numpy as np

from confmat.analysis.causes.columns import read_features
from confmat.analysis.causes.features import Categories, Feature
from confmat.analysis.causes.leaks import Leaks, is_named_as_output
from confmat.analysis.causes.sample import Sample, Source
from confmat.analysis.causes.search import Candidate, search
from confmat.explain.causes import Reason
from confmat.explain.conditions import Subject
from confmat.structs import Frozen, field
from confmat.task import current_task

SEARCHED_CLUSTER = 100
"""Clusters with this many rows on average, such as shops, may be causes themselves."""


class Found(Frozen):
    candidates: list[Candidate] = field(default_factory=list)
    searched: tuple[str, ...] = ()
    left_out: dict[str, Reason] = field(default_factory=dict)
    sample: int | None = None
    """How many rows were searched, if not all."""


def find_candidates(source: Source) -> Found:
    columns = _columns_without_a_role(source)
    left_out: dict[str, Reason] = dict.fromkeys(filter(is_named_as_output, columns), "output")
    if len(left_out) == len(columns):
        return Found(left_out=left_out)
    current_task().pause()
    sample = source.sample([name for name in columns if name not in left_out])
    try:
        if not sample.outcomes.wrong.any():
            return Found()
        by_column, by_values = _usable_features(source, sample)
    finally:
        source.table.workspace.discard(sample.stored)
    left_out |= by_values
    cluster = source.results.selection.cluster
    clusters = _cluster_feature(sample, by_column.pop(cluster or "", []))
    if cluster and clusters is None:
        left_out[cluster] = "cluster"
    features = [feature for each in by_column.values() for feature in each]
    searched = (*by_column, cluster) if cluster and clusters else tuple(by_column)
    found = search(sample.outcomes, [*features, *_truth(source, sample)], source.matrix.pair is not None, clusters)
    return Found(
        list(found) if searched else [],
        searched,
        {name: left_out[name] for name in source.table.columns if name in left_out},
        len(sample.outcomes) if sample.is_partial else None,
    )


def _columns_without_a_role(source: Source) -> list[str]:
    selection = source.results.selection
    roles, rows = source.loaded.roles, selection.rows
    # The column that identifies a case is read all the same: if it holds paths, their folders may matter.
    taken = roles.used - {roles.key, selection.cluster}
    if rows.scoring is None and rows.model.scores:
        taken -= set(rows.model.scores.columns)  # Such as credit_score, whose values showed it to be a feature.
    return [name for name in source.table.columns if name not in taken]


def _usable_features(source: Source, sample: Sample) -> tuple[dict[str, list[Feature]], dict[str, Reason]]:
    """The features of each column, and the columns that their values rule out."""
    rows_in_file = source.table.size or source.matrix.n
    read = read_features(sample.table, source.table, rows_in_file, sample.outcomes.weights is not None)
    leaks = Leaks(sample, source.matrix.labels)
    leaked = {name: reason for name, each in read.by_column.items() if (reason := leaks.reason(name, each))}
    left_out = read.left_out | leaked
    return {name: each for name, each in read.by_column.items() if name not in left_out}, left_out


def _cluster_feature(sample: Sample, features: list[Feature]) -> Categories | None:
    if sample.outcomes.rows_per_cluster < SEARCHED_CLUSTER:
        return None
    return next((each for each in features if isinstance(each, Categories) and each.subject.measure == "value"), None)


def _truth(source: Source, sample: Sample) -> list[Feature]:
    """The true class as a feature, so that a cause can be confined to one."""
    present, codes = np.unique(sample.actual, return_inverse=True)
    if len(present) < 2 or source.results.is_multi_label:
        return []
    labels = [source.matrix.labels[place] for place in present.tolist()]
    return [Categories(Subject(source.loaded.roles.actual), codes, labels, is_truth=True)]

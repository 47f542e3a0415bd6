"""Metrics, curves and intervals: pure functions of counts and scores."""

from confmat.metrics.bounds import Interval, wilson
from confmat.metrics.catalogue import CATALOGUE, always_reported, available, find_metric, search_metrics
from confmat.metrics.curves.scores import Scores
from confmat.metrics.definitions.class_metric import per_class
from confmat.metrics.definitions.metric import Measurement, Metric, baseline, measure
from confmat.metrics.definitions.significance import mcnemar_exact
from confmat.metrics.design import Design
from confmat.metrics.evidence import Evidence
from confmat.metrics.label_sets import LabelSets
from confmat.metrics.outcomes import Outcomes
from confmat.metrics.uncertainty.intervals import class_intervals, effective_rows, interval

__all__ = [
    "CATALOGUE",
    "Design",
    "Evidence",
    "Interval",
    "LabelSets",
    "Measurement",
    "Metric",
    "Outcomes",
    "Scores",
    "always_reported",
    "available",
    "baseline",
    "class_intervals",
    "effective_rows",
    "find_metric",
    "interval",
    "mcnemar_exact",
    "measure",
    "per_class",
    "search_metrics",
    "wilson",
]

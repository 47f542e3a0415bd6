"""Metrics, curves and intervals: pure functions of counts and scores."""

from confmat.metrics.catalogue import CATALOGUE, always_reported, available, find_metric, search_metrics
from confmat.metrics.class_metric import per_class
from confmat.metrics.evidence import Evidence
from confmat.metrics.label_sets import LabelSets
from confmat.metrics.metric import Measurement, Metric, baseline, measure
from confmat.metrics.outcomes import Outcomes

__all__ = [
    "CATALOGUE",
    "Evidence",
    "LabelSets",
    "Measurement",
    "Metric",
    "Outcomes",
    "always_reported",
    "available",
    "baseline",
    "find_metric",
    "measure",
    "per_class",
    "search_metrics",
]

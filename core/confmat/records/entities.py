"""The figures for each type of entity, as reports show and save them."""

from __future__ import annotations

from typing import Any

import numpy as np

from confmat.metrics.definitions.entity_metrics import ENTITY_METRICS
from confmat.metrics.entities import Entities
from confmat.records.fields import finite, number, required

_COUNTS = ("found", "support", "predicted")
"""The names of the columns of `Entities.by_type`."""


def entity_entries(entities: Entities) -> dict[str, dict[str, Any]]:
    """For each type that occurs: its three counts, and its "precision", "recall" and "f1" or None."""
    return {
        name: dict(zip(_COUNTS, map(int, counts), strict=True))
        | {metric.id.removeprefix("entity_"): finite(float(metric.of_counts(counts))) for metric in ENTITY_METRICS}
        for name, counts in zip(entities.types, entities.by_type, strict=True)
        if counts.any()
    }


def entities_from_json(entries: object) -> Entities:
    by_name = required(entries, dict)
    counts = [[number(entry[key]) for key in _COUNTS] for entry in by_name.values()]
    return Entities(tuple(by_name), np.array(counts, dtype=np.float64).reshape(-1, len(_COUNTS)))

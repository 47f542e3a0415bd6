"""What is worth saying, unasked, about a tagger."""

import numpy as np

from confmat.finding import Finding
from confmat.metrics import Evidence, find_metric, measure
from confmat.metrics.entities import ACTUAL, FOUND, PREDICTED
from confmat.text import counted, format_count, format_percent, listed

_FLATTERING_GAP = 0.03


def entity_findings(evidence: Evidence) -> list[Finding]:
    entities = evidence.entities
    if entities is None:
        return []
    findings = []
    never = np.flatnonzero((entities.by_type[:, ACTUAL] > 0) & (entities.by_type[:, FOUND] == 0)).tolist()
    if never:
        missed = counted(entities.by_type[never, ACTUAL].sum(), "entity", "entities")
        names = listed([entities.types[place] for place in never], 3, "or")
        findings.append(Finding("entities-never-found", f"No {names} was found whole, which misses {missed}."))
    accuracy, f1 = (measure(find_metric(name), evidence).value for name in ("accuracy", "entity_f1"))
    if accuracy is not None and f1 is not None and accuracy - f1 >= _FLATTERING_GAP:
        totals = entities.totals
        text = (
            f"Token accuracy of {format_percent(accuracy)} flatters: the model found {format_count(totals[FOUND])} of"
            f" {counted(totals[ACTUAL], 'entity', 'entities')} whole, and marked"
            f" {format_count(totals[PREDICTED] - totals[FOUND])} wrongly."
        )
        findings.append(Finding("token-accuracy", text))
    return findings

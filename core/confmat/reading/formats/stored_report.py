"""confmat's own JSON report."""

from collections.abc import Mapping
from typing import Any

from confmat.errors import InputError
from confmat.reading.crosstab.counted import CountedMatrix
from confmat.reading.table.pair_counts import PairCounts

SCHEMA = 1


def read_report(report: Mapping[str, Any]) -> CountedMatrix:
    if report["schema"] != SCHEMA:
        raise InputError(f"It is a report of another schema than {SCHEMA}, from a newer confmat. Upgrade to open it.")
    try:
        cells = report["cells"]
        tally = PairCounts.of(
            [cell["actual"] + "" for cell in cells],
            [(cell["predicted"] or "") + "" for cell in cells],
            [float(cell["count"]) for cell in cells],
        )
        # A multi-label report counts whole sets of labels, from which each label's cells follow.
        labels = () if report.get("multi_label") else tuple(label + "" for label in report["labels"])
        if not (tally.counts >= 0).all():
            raise ValueError
        for finding in report.get("findings", ()):
            finding["id"] + finding["text"]
        float(report.get("skipped", 0))
        return CountedMatrix(tally, labels, positive=report.get("positive") and report["positive"] + "", stored=report)
    except (KeyError, TypeError, ValueError):
        raise InputError("It looks like a confmat report, but its labels or cells are damaged.") from None

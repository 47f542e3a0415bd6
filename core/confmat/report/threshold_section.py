"""How the threshold was chosen, as a section of a report."""

from confmat.explain.thresholds import NOT_CROSS_VALIDATED, achieved_text, missed_limits
from confmat.records.thresholds import ThresholdChoice
from confmat.report.section import Section
from confmat.text import visible

_METHOD = (
    "A threshold flatters the cases that it was chosen on, and the rest of this report shares that. Expect the"
    " cross-validated values on new cases: there, each tenth of the cases is decided by a threshold from the others."
)


def threshold_section(choice: ThresholdChoice) -> Section:
    header = ["", "on these cases", "cross-validated"]
    rows = [
        [visible(each.name), achieved_text(each, each.value), achieved_text(each, each.cross_validated)]
        for each in choice.values
    ]
    title = f"Threshold {choice.threshold:.10g}, chosen for {visible(choice.goal)}"
    if not choice.is_cross_validated:
        return Section(title, header[:2], [row[:2] for row in rows], [NOT_CROSS_VALIDATED])
    return Section(title, header, rows, [note for note in (missed_limits(choice), _METHOD) if note])

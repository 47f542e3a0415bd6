"""What a chosen threshold achieves, in sentences."""

from confmat.records.thresholds import Achieved, ThresholdChoice
from confmat.text import format_count, format_value, visible

NOT_CROSS_VALIDATED = (
    "Chosen on these cases, it flatters them. They cannot be split to measure by how much, so check it on new ones."
)


def achieved_text(achieved: Achieved, value: float | None) -> str:
    """One of its two values."""
    if achieved.is_total and value is not None:
        return format_count(round(value, 0 if abs(value) >= 10 else 2))
    return format_value(value)


def expectation(choice: ThresholdChoice, most: int = 2) -> str:
    """The cross-validated values of the first few quantities, beside those on the rows that chose the threshold."""
    if not choice.is_cross_validated:
        return NOT_CROSS_VALIDATED
    parts = [
        f"{'cost' if each.id == 'cost' else visible(each.name)} {achieved_text(each, each.cross_validated)}"
        f" ({achieved_text(each, each.value)} here)"
        for each in choice.values[:most]
    ]
    return f"Cross-validated: {', '.join(parts)}."


def missed_limits(choice: ThresholdChoice) -> str:
    """Empty where the cross-validated values meet every limit."""
    if not choice.missed_limits:
        return ""
    return f"New cases may miss {visible(' and '.join(choice.missed_limits))}. If that must hold, ask for more."

"""The table of classes across runs, groups or periods, as a section of a report."""

from confmat.explain.trends import trend_summary
from confmat.records.trends import ClassTrend, TrendTable, sparkline
from confmat.report.section import MOST_ROWS, Section
from confmat.text import format_value, quoted, visible

BEYOND_CHANCE = "*"
_MOST_VALUES, _SPARKLINE_WIDTH, _FEW_CLASSES = 4, 24, 5


def trend_section(table: TrendTable, with_summary: bool = True) -> Section:
    """Every class that drops beyond chance or, if they are few, the largest of the other drops too."""
    count = len(table.classes) if len(table.classes) <= MOST_ROWS else max(len(table.fallen), _FEW_CLASSES)
    across = "run" if table.across == "run" else quoted(table.across)
    title = f"{table.metric.name} of each class by {across}, the largest drop first"
    if count < len(table.classes):
        title += f", {count:,} of {len(table.classes):,}"
    spelt_out = len(table.names) <= _MOST_VALUES
    ends = f"{visible(table.names[0])} … {visible(table.names[-1])}"
    header = ["class", *(map(visible, table.names) if spelt_out else [ends]), "largest drop", "where"]
    rows = [_row(table, each, spelt_out) for each in table.classes[:count]]
    words = (0, len(header) - 2, len(header) - 1)
    notes = [f"{BEYOND_CHANCE} Beyond chance, allowing for all that were looked at."] if table.fallen else []
    if with_summary:
        notes.append(trend_summary(table))
    return Section(title, header, rows, notes, words if spelt_out else (1, *words), "trends")


def _row(table: TrendTable, trend: ClassTrend, spelt_out: bool) -> list[str]:
    values = [sparkline(trend.values, min(len(trend.values), _SPARKLINE_WIDTH))]
    if spelt_out:
        values = ["–" if value is None else format_value(value) for value in trend.values]
    if trend.drop is None:
        return [visible(trend.label), *values, "", ""]
    drop = f"{trend.drop.from_to} {BEYOND_CHANCE}" if trend.fell else trend.drop.from_to
    return [visible(trend.label), *values, drop, visible(table.when(trend.drop))]

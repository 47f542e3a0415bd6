"""The table of classes across runs, groups or periods, as a section of a report."""

from confmat.explain.trends import trend_summary
from confmat.records.trends import ClassTrend, TrendTable, sparkline
from confmat.report.section import MOST_ROWS, Section
from confmat.text import format_value, quoted, visible

_MOST_VALUES, _SPARKLINE_WIDTH, _FEW_CLASSES = 4, 24, 5


def trend_section(table: TrendTable) -> Section:
    """Every class that drops beyond chance or, if they are few, the largest of the other drops too."""
    count = len(table.classes) if len(table.classes) <= MOST_ROWS else max(len(table.fallen), _FEW_CLASSES)
    across = "run" if table.across == "run" else quoted(table.across)
    title = f"{table.metric.name} of each class by {across}, the largest drop first"
    if count < len(table.classes):
        title += f", {count:,} of {len(table.classes):,}"
    spelt_out = len(table.names) <= _MOST_VALUES
    ends = f"{visible(table.names[0])} … {visible(table.names[-1])}"
    header = ["class", *(map(visible, table.names) if spelt_out else [ends]), "largest drop", "where", "beyond chance"]
    rows = [_row(table, each, spelt_out) for each in table.classes[:count]]
    last = len(header) - 1
    words = (0, last - 1, last) if spelt_out else (0, 1, last - 1, last)
    return Section(title, header, rows, [trend_summary(table)], words, "trends")


def _row(table: TrendTable, trend: ClassTrend, spelt_out: bool) -> list[str]:
    values = [sparkline(trend.values, _SPARKLINE_WIDTH)]
    if spelt_out:
        values = ["–" if value is None else format_value(value) for value in trend.values]
    drop = ["", ""] if trend.drop is None else [trend.drop.from_to, visible(table.when(trend.drop))]
    return [visible(trend.label), *values, *drop, "worse" if trend.fell else ""]

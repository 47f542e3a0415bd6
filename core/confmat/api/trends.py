"""The table of classes across runs, groups or periods, as a DataFrame."""

import pandas as pd

from confmat.records.trends import TrendTable


def trends_table(table: TrendTable) -> pd.DataFrame:
    """A row for each class. The columns are the runs or slices, and then its largest drop."""
    index = pd.Index([each.label for each in table.classes], name="class")
    values = pd.DataFrame([each.values for each in table.classes], index, list(table.names), dtype=float)
    drops = [each.drop for each in table.classes]
    numbers = [(drop.before, drop.after, drop.change) if drop else (None, None, None) for drop in drops]
    ends = [(table.names[drop.start], table.names[drop.stop - 1]) if drop else (None, None) for drop in drops]
    parts = [
        values,
        pd.DataFrame(numbers, index, ["before", "after", "change"], dtype=float),
        pd.DataFrame(ends, index, ["low_from", "low_to"]),
        pd.DataFrame({"beyond_chance": [each.fell for each in table.classes]}, index),
    ]
    return pd.concat(parts, axis=1).rename_axis(columns=table.across)

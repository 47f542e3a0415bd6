"""Which of several models or runs is the best, how sure that is, and what it costs any class."""

from collections.abc import Sequence

from confmat.explain.notes import in_sentence
from confmat.explain.trends import trend_summary
from confmat.metrics import Metric
from confmat.records.models import ModelRow
from confmat.records.trends import TrendTable
from confmat.structs import replace
from confmat.text import counted, format_value, listed, quoted, visible


def ranking_verdict(metric: Metric, rows: Sequence[ModelRow], trends: TrendTable, are_splits: bool) -> str:
    """The best, its ties, and the classes that drop. Splits are different rows, so none of them is to be chosen."""
    rows = [replace(row, name=trends.named(place)) for place, row in enumerate(rows)]
    ranked = sorted((row for row in rows if row.rank is not None), key=lambda row: row.rank or 0)
    if not ranked:
        return trend_summary(trends)
    if are_splits:
        values = ", ".join(f"{format_value(row.metrics[metric.id].value)} on {quoted(row.name)}" for row in rows)
        return f"{metric.name} is {values}. {trend_summary(trends)}"
    best, *others = ranked
    value = format_value(best.metrics[metric.id].value)
    sentences = [f"{quoted(best.name)} has the best {in_sentence(metric)}, {value}{_ties(others)}."]
    sentences.append(trend_summary(trends))
    if best.collapsed:
        sentences.append(_best_that_lost_nothing(metric, ranked))
    return " ".join(filter(None, [*sentences, possible_collapse(trends)]))


def possible_collapse(trends: TrendTable) -> str:
    """A class can be too small for any drop among so many to be beyond chance. Losing all of it is worth a look."""
    drops = {each.label: each.drop for each in trends.classes if each.drop is not None and not each.fell}
    lost = {label: drop for label, drop in drops.items() if drop.after == 0 and drop.before > 0.5}
    if not lost:
        return ""
    label = max(lost, key=lambda label: lost[label].stop - lost[label].start)
    more = f" (and {counted(len(lost) - 1, 'more class', 'more classes')})" if len(lost) > 1 else ""
    fall = f"its recall falls from {format_value(lost[label].before, 2)} to 0 {visible(trends.when(lost[label]))}"
    return f"Look at {quoted(label, 40)}{more}: {fall}, on too few cases to be sure."


def _ties(others: Sequence[ModelRow]) -> str:
    tied = [row.name for row in others if row.tied_with_best]
    if tied:
        many = f"{'all ' if len(tied) == len(others) else ''}{len(tied):,} others"
        who = f"{many if len(tied) > 2 else listed(tied)} {'is' if len(tied) == 1 else 'are'}"
        return f", but {who} so close that chance could explain the gap"
    if untested := sum(row.tied_with_best is None for row in others):
        return f"; its lead over {counted(untested, 'other')} cannot be tested"
    return ", and its lead is beyond chance" if others else ""


def _best_that_lost_nothing(metric: Metric, ranked: Sequence[ModelRow]) -> str:
    best, whole = ranked[0], next((row for row in ranked if not row.collapsed), None)
    lost = f"So {quoted(best.name)} has lost {listed(best.collapsed, 3)}"
    if whole is None:
        return f"{lost}, and each of the others has lost a class too."
    value = format_value(whole.metrics[metric.id].value)
    return f"{lost}. The best that has lost no class is {quoted(whole.name)}, at {value}."

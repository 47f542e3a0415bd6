"""What a table of classes across runs, groups or periods comes to, in sentences."""

from confmat.explain.notes import in_sentence
from confmat.explain.verdict import has_collapsed
from confmat.records.trends import ClassTrend, TrendTable
from confmat.text import counted, format_value, listed, quoted, visible


def trend_sentence(table: TrendTable, trend: ClassTrend) -> str:
    """One class's largest drop, and whether chance could explain it."""
    drop, metric, label = trend.drop, in_sentence(table.metric), quoted(trend.label)
    if drop is None:
        return f"The {metric} of {label} {'never falls' if table.ordered else 'is the same in all'}."
    before, after = format_value(drop.before, 2), format_value(drop.after, 2)
    elsewhere = "elsewhere" if drop.peak is None else f"in {visible(table.named(drop.peak))}"
    facts = f"{after} {visible(table.when(drop))}, against {before} {elsewhere}"
    if drop.beyond_chance and has_collapsed(drop.before, drop.after):
        return f"The class {label} collapsed: its {metric} is {facts}."
    doubt = "That is beyond chance." if drop.beyond_chance else "Among so many, chance could explain that."
    return f"The {metric} of {label} is {facts}. {doubt}"


def trend_summary(table: TrendTable) -> str:
    """The classes that drop beyond chance, with the worst in full; or that none does."""
    if not table.fallen:
        return (
            f"Among {counted(len(table.classes), 'class', 'classes')}, no drop in {in_sentence(table.metric)}"
            " is beyond chance."
        )
    worst, *others = table.fallen
    sentence = trend_sentence(table, worst)
    if others:
        verb = "drop" if len(others) > 1 else "drops"
        sentence += f" {listed((each.label for each in others), 3)} also {verb} beyond chance."
    return sentence

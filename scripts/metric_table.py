"""Write the catalogue's table into docs/metrics.md: python scripts/metric_table.py"""

from pathlib import Path

from confmat.metrics import CATALOGUE, Metric

PAGE = Path(__file__).parents[1] / "docs" / "metrics.md"
MARK = "<!-- scripts/metric_table.py writes the rest of this page. -->\n"
BETTER = {True: "higher", False: "lower", None: "neither"}


def group(metric: Metric) -> str:
    if metric.needs_scores:
        return "Of scores"
    if metric.id.startswith("entity_"):
        return "Of entities"
    if metric.needs_positive:
        return "Of the positive class"
    return "Averages" if metric.id.startswith(("macro_", "micro_", "weighted_", "samples_")) else "Of the whole matrix"


def row(metric: Metric) -> str:
    span = f"{metric.low:g} to {metric.high:g}".replace("-", "−").replace("inf", "∞")
    names = ", ".join((metric.name, *metric.synonyms))
    cells = (f"`{metric.id}`", names, metric.formula, span, BETTER[metric.higher_is_better], metric.meaning)
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"


def page() -> str:
    text = PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK
    for title in dict.fromkeys(map(group, CATALOGUE)):
        text += f"\n### {title}\n\n| Id | Names | Formula | Range | Better | Meaning |\n|---|---|---|---|---|---|\n"
        text += "".join(row(metric) for metric in CATALOGUE if group(metric) == title)
    return text


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")

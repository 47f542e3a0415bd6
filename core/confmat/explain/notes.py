"""What a cell, a total or a metric means, in the file's own labels and counts."""

from __future__ import annotations

from dataclasses import dataclass

from confmat.matrix import Outcome
from confmat.metrics import Curve, Evidence, Metric, baseline, find_metric, measure
from confmat.text import counted, format_count, format_percent, format_value, quoted

OUTCOME_NAMES: dict[Outcome, str] = {
    "TP": "True positives",
    "FN": "False negatives",
    "FP": "False positives",
    "TN": "True negatives",
}
IN_WORDS: dict[Outcome, str] = {"TP": "hits", "FN": "misses", "FP": "false alarms", "TN": "correct rejections"}
_FAMILIAR = ("precision", "recall", "specificity", "f1", "accuracy")


@dataclass(frozen=True)
class Note:
    title: str
    lines: tuple[tuple[str, str], ...]
    """Each is a heading, which may be empty, and its text. The most important come first."""


def in_sentence(metric: Metric) -> str:
    name = metric.name
    return (
        name[0].lower() + name[1:]
        if name[1:2].islower() and not name.startswith(("Cohen", "Matthews", "Brier"))
        else name
    )


def worked(metric: Metric, evidence: Evidence) -> str:
    """Such as "283 / (283 + 117) = 0.708"."""
    return f"{metric.worked(evidence)} = {format_value(measure(metric, evidence).value)}"


def cell_note(evidence: Evidence, row: int, column: int) -> Note:
    matrix, positive = evidence.matrix, evidence.positive
    count, total = matrix.count(row, column), matrix.actual_totals[row]
    actual, answer = quoted(matrix.labels[row], 200), matrix.column_label(column)
    did = (
        "got no prediction" if answer is None else f"{'was' if count == 1 else 'were'} predicted {quoted(answer, 200)}"
    )
    what = f"No row is {actual}: only the model uses this label."
    if total:
        what = f"{format_count(count)} of the {counted(total, 'row')} that {'is' if total == 1 else 'are'} {actual}"
        what += f" ({format_percent(count / total)}) {did}."
    outcome = None if positive is None else matrix.outcome(row, column, positive)
    if outcome is None or positive is None:
        title = "Correct" if row == column else "No prediction" if answer is None else "Confused"
        return Note(f"{title}: {format_count(count)}", (("", what), *_without_outcome(evidence, row, column)))
    if outcome == "TN" and row != column:
        role = f"Wrong, but not about {quoted(positive)}: against the rest, these count as true negatives."
        return Note(f"{OUTCOME_NAMES[outcome]}: {format_count(count)}", (("", what), ("", role)))
    share = (
        f" (of {format_count(getattr(evidence.outcomes, outcome.lower()))})"
        if len(matrix) > 2 and count != getattr(evidence.outcomes, outcome.lower())
        else ""
    )
    title = f"{OUTCOME_NAMES[outcome]} ({IN_WORDS[outcome]}): {format_count(count)}{share}"
    return Note(title, (("", what), *_fed_and_escaped(evidence, outcome)))


def _fed_and_escaped(evidence: Evidence, outcome: Outcome) -> list[tuple[str, str]]:
    metrics = [find_metric(name) for name in _FAMILIAR]
    fed = [
        metric for metric in metrics if outcome in metric.numerator | metric.denominator or not metric.needs_positive
    ]
    verb = "raise" if outcome in ("TP", "TN") else "lower"
    first = fed[0] if outcome != "TP" else fed[1]
    rest = _joined([metric for metric in fed if metric is not first])
    blind = _joined([metric for metric in metrics if metric not in fed])
    feeds = f"They {verb} {in_sentence(first)}, {worked(first, evidence)}, and also {rest}."
    return [("", feeds), ("", f"{blind[0].upper()}{blind[1:]} never see{'' if ' and ' in blind else 's'} them.")]


def _without_outcome(evidence: Evidence, row: int, column: int) -> list[tuple[str, str]]:
    matrix = evidence.matrix
    actual, answer = matrix.labels[row], matrix.column_label(column)
    recall = worked(find_metric("recall"), Evidence(matrix, actual))
    if evidence.positive is not None:
        return [("", "A blank or invented answer is never correct, so it is no true negative. It lowers specificity.")]
    if answer is None:
        return [("", f"These count as errors, and lower the recall of {quoted(actual)}, {recall}.")]
    precision = worked(find_metric("precision"), Evidence(matrix, answer))
    if row == column:
        return [("", f"They raise its recall, {recall}, and its precision, {precision}.")]
    return [
        (
            "",
            f"They lower the recall of {quoted(actual)}, {recall}, and the precision of {quoted(answer)}, {precision}.",
        ),
        ("", f"The other way round: {counted(matrix.count(column, row), 'row')}."),
    ]


def _joined(metrics: list[Metric]) -> str:
    names = [in_sentence(metric) for metric in metrics]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def total_note(evidence: Evidence, row: int | None, column: int | None) -> Note:
    """For a row's total, a column's total or, with neither, the total of all."""
    matrix = evidence.matrix

    def of_all(count: float) -> str:
        return f"{format_count(count)} of {counted(matrix.n, 'row')} ({format_percent(count / (matrix.n or 1))})"

    if row is not None:
        label, count = matrix.labels[row], matrix.actual_totals[row]
        recall = worked(find_metric("recall"), Evidence(matrix, label))
        lines = (
            f"{of_all(count)} really are {quoted(label, 200)}.",
            f"Recall is the share of them that the model found: {recall}.",
        )
        return Note(f"Actual {quoted(label)}: {format_count(count)}", tuple(("", line) for line in lines))
    if column is not None:
        answer, count = matrix.column_label(column), matrix.column_totals[column]
        if answer is None:
            return Note(
                f"No prediction: {format_count(count)}",
                (("", f"{of_all(count)} got no prediction. Each is an error."),),
            )
        precision = worked(find_metric("precision"), Evidence(matrix, answer))
        lines = (
            f"{of_all(count)} were predicted {quoted(answer, 200)}.",
            f"Precision is the share of them that really are: {precision}.",
        )
        return Note(f"Predicted {quoted(answer)}: {format_count(count)}", tuple(("", line) for line in lines))
    accuracy = worked(find_metric("accuracy"), Evidence(matrix))
    lines = (
        f"{of_all(float(matrix.diagonal.sum()))} are on the diagonal, where the model was right.",
        f"That share is accuracy: {accuracy}.",
    )
    return Note(f"All rows: {format_count(matrix.n)}", tuple(("", line) for line in lines))


def metric_note(metric: Metric, evidence: Evidence, interval: tuple[float, float] | None = None) -> Note:
    measured = measure(metric, evidence)
    filled = metric.worked(evidence)
    formula = " = ".join(dict.fromkeys([metric.formula, filled, format_value(measured.value)]))
    lazy = baseline(metric, evidence)
    context = []
    if (
        lazy is not None
        and metric.higher_is_better is not None
        and evidence.label_sets is None
        and not metric.needs_scores
    ):
        commonest = evidence.matrix.labels[int(evidence.matrix.actual_totals.argmax())]
        context.append(f"Always answering {quoted(commonest)} gets {format_value(lazy)}.")
    lines = [
        ("", formula),
        ("", measured.undefined or metric.meaning),
        ("Blind spot", metric.ignores),
        ("When", metric.use_when),
        ("To game it", metric.gamed_by),
        ("", " ".join(filter(None, [measured.note, *context]))),
        ("Also called", ", ".join(name.replace("_", " ") for name in metric.synonyms)),
    ]
    bounds = f" · 95% interval {format_value(interval[0])} to {format_value(interval[1])}" if interval else ""
    of = (
        f" for {quoted(evidence.positive)}"
        if evidence.positive is not None and metric.depends_on_positive(evidence)
        else ""
    )
    return Note(f"{metric.name}{of}{bounds}", tuple(line for line in lines if line[1]))


def part_in(metric: Metric, evidence: Evidence, row: int, column: int) -> str | None:
    """Whether a cell is in the metric's "numerator", only in its "denominator", or in neither."""
    kinds: set[str | None] = {"correct" if row == column else "error"}
    if evidence.positive is not None:
        kinds.add(evidence.matrix.outcome(row, column, evidence.positive))
        if None in kinds and {"FP", "TN"} <= metric.denominator:  # A stray answer is still one of the negatives.
            return "denominator"
    return "numerator" if kinds & metric.numerator else "denominator" if kinds & metric.denominator else None


def class_note(evidence: Evidence, place: int) -> Note:
    """For one class against the rest, or one label of a multi-label file."""
    label, counts = evidence.members[place], evidence.tally.classes.of(place)
    recall, precision = (format_value(float(find_metric(name).of_outcomes(counts))) for name in ("recall", "precision"))
    found, said = (format_count(count) for count in (counts.tp, counts.predicted_positives))
    lines = (
        f"The model found {found} of {counted(counts.positives, 'row')} of {quoted(label, 200)}: recall {recall}.",
        f"Of {said} that it called so, {found} were right: precision {precision}.",
    )
    return Note(f"Class {quoted(label)}", tuple(("", line) for line in lines))


def threshold_note(
    curve: Curve, owner: str, value: float | None, own: bool, confidence: bool, goal: str | None
) -> Note:
    """`own` means that the file's decisions are on show, and `goal` is what the threshold was tuned for."""
    if value is None:
        effect = (
            "the model answers only when it is that confident"
            if confidence
            else f"a score that high means {quoted(owner)}"
        )
        return Note("The file's own decisions", (("", f"Left and Right set a threshold: {effect}."),))
    counts = curve.at(value)
    kept, right = counts.predicted_positives, format_percent(counts.tp / (counts.predicted_positives or 1))
    if confidence:
        share = format_percent(kept / counts.n)
        what = f"It keeps its answer for {counted(kept, 'row')} ({share}), of which {right} are right."
        trade = "The rest are held back, and count as having no prediction."
    else:
        what = f"{counted(kept, 'row')} at or above it {'is' if kept == 1 else 'are'} called {quoted(owner)}:"
        what += f" {format_count(counts.tp)} rightly, {format_count(counts.fp)} wrongly."
        trade = f"Lower it to find more of the {format_count(counts.fn)} left; raise it for fewer wrong calls."
    if goal:
        trade = "Tuned on these rows, it flatters them. Check it on new ones."
    return Note(
        f"Threshold {value:.10g}{' · as opened' if own else f' · {goal}' if goal else ''}",
        (("", what), ("", trade)),
    )

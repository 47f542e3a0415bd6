"""What is worth saying, unasked, about a model's counts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from confmat.finding import Finding
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Evidence, find_metric, measure, per_class
from confmat.text import counted, format_count, format_percent, format_value, listed, quoted

IMBALANCE_RATIO = 4
SMALL_SAMPLE = 100
SMALL_CLASS = 10
F1_GAP = 0.05


def model_findings(evidence: Evidence) -> list[Finding]:
    if not evidence.matrix.n:
        return []
    checks = [_never_predicted, _small_sample]
    if evidence.label_sets is None:
        checks += [_worse_than_chance, _no_better_than_baseline, _depends_on_positive, _imbalanced]
    return [finding for check in checks for finding in check(evidence)]


def row_findings(
    matrix: ConfusionMatrix, skipped: float, invented: Sequence[str], sets: bool = False
) -> Iterator[Finding]:
    """Findings about rows without a truth, without a prediction, or with one of the `invented` answers."""
    if skipped:
        yield Finding("skipped-rows", f"Skipped {counted(skipped, 'row')} with no true label.")
    if matrix.unanswered:
        effect = ". Each counts as an error, in a column of its own."
        if sets:
            effect = ": no label, and never an exact match."
        yield Finding("no-prediction", f"No prediction for {counted(matrix.unanswered, 'row')}{effect}")
    yield from _unknown_predictions(matrix, invented)


def _unknown_predictions(matrix: ConfusionMatrix, invented: Sequence[str]) -> Iterator[Finding]:
    sizes = {label: size for label in invented if (size := matrix.predicted_totals[matrix.index(label)])}
    if sizes:
        commonest = sorted(sizes, key=lambda label: -sizes[label])
        over_truth = float(np.nan_to_num(per_class(find_metric("f1"), matrix))[matrix.actual_totals > 0].mean())
        yield Finding(
            "unknown-predictions",
            f"{counted(sum(sizes.values()), 'prediction')} named no true class: {listed(commonest, 3)}."
            f" Macro F1 is {format_value(_value('macro_f1', Evidence(matrix)))} with such answers as classes,"
            f" and {format_value(over_truth)} over the true classes alone.",
        )


def _value(metric: str, evidence: Evidence) -> float | None:
    return measure(find_metric(metric), evidence).value


def _no_better_than_baseline(evidence: Evidence) -> Iterator[Finding]:
    matrix = evidence.matrix
    commonest = int(matrix.actual_totals.argmax())
    correct, by_baseline = float(matrix.diagonal.sum()), float(matrix.actual_totals[commonest])
    if correct <= by_baseline * (1 + 1e-12) and correct < matrix.n:
        digits = 3 if by_baseline / matrix.n > 0.99 else 1
        accuracy, baseline = (format_percent(count / matrix.n, digits) for count in (correct, by_baseline))
        yield Finding(
            "no-better-than-baseline",
            f"{accuracy} accuracy is no better than always answering {quoted(matrix.labels[commonest])}"
            f"{'' if accuracy == baseline else f', which gets {baseline}'}.",
        )


def _never_predicted(evidence: Evidence) -> Iterator[Finding]:
    classes = evidence.tally.classes
    missed = np.flatnonzero((classes.positives > 0) & (classes.predicted_positives == 0))
    if len(missed):
        labels, rows = [evidence.members[at] for at in missed.tolist()], float(classes.positives[missed].sum())
        if len(labels) == 1:
            text = (
                f"No {quoted(labels[0])} was found: the model never predicts it, so it misses {counted(rows, 'case')}."
            )
        else:
            text = (
                f"{len(labels):,} classes are never predicted, so {format_count(rows)} are missed: {listed(labels, 3)}."
            )
        yield Finding("never-predicted", text)


def _imbalanced(evidence: Evidence) -> Iterator[Finding]:
    matrix = evidence.matrix
    present = np.flatnonzero(matrix.actual_totals)
    sizes = matrix.actual_totals[present]
    if sizes.max() >= IMBALANCE_RATIO * sizes.min():
        common, rare = (quoted(matrix.labels[present[at]]) for at in (sizes.argmax(), sizes.argmin()))
        yield Finding(
            "imbalanced",
            f"{common} has {counted(sizes.max(), 'row')} and {rare} only {format_count(sizes.min())}, so accuracy"
            f" says little about {rare}. Balanced accuracy is {format_value(_value('balanced_accuracy', evidence))}.",
        )


def _depends_on_positive(evidence: Evidence) -> Iterator[Finding]:
    pair = evidence.matrix.pair
    values = [_value("f1", replace(evidence, positive=label)) for label in pair or ()]
    if pair and values[0] is not None and values[1] is not None and abs(values[0] - values[1]) >= F1_GAP:
        first, second = (
            f"{format_value(value)} with {quoted(label)}" for value, label in zip(values, pair, strict=True)
        )
        yield Finding("depends-on-positive", f"F1 is {first} as positive, but {second}.")


def _small_sample(evidence: Evidence) -> Iterator[Finding]:
    n, sizes = evidence.matrix.n, evidence.tally.classes.positives
    few = np.flatnonzero((sizes > 0) & (sizes < SMALL_CLASS))
    if not evidence.matrix.whole:
        return
    if n < SMALL_SAMPLE:
        text = f"Only {counted(n, 'row')}: one more error would move accuracy by {format_value(1 / n)}."
        yield Finding("small-sample", text)
    elif len(few):
        labels = [evidence.members[at] for at in few.tolist()]
        verb = "has" if len(labels) == 1 else "have"
        yield Finding(
            "small-sample", f"{listed(labels, 3)} {verb} under {SMALL_CLASS} rows, too few for a steady recall."
        )


def _worse_than_chance(evidence: Evidence) -> Iterator[Finding]:
    matrix, mcc = evidence.matrix, _value("mcc", evidence)
    # By chance alone, MCC strays from 0 by about 1 / sqrt(n × (classes - 1)).
    spread = (matrix.n * max(1, int(np.count_nonzero(matrix.actual_totals)) - 1)) ** -0.5
    if mcc is not None and (mcc < -1.645 * spread or mcc <= -0.5):
        yield Finding("worse-than-chance", f"MCC is {format_value(mcc)}, worse than guessing. Are the labels swapped?")

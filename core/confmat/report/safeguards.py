"""What a gate may not rest on: a guess about the input, or a baseline of something else."""

from __future__ import annotations

import numpy as np

from confmat.analysis.findings import findings_of
from confmat.analysis.provenance import assumes_axes, provenance_of
from confmat.analysis.results import Results
from confmat.errors import InputError, MessagePart, Option
from confmat.finding import Finding
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Evidence, Metric, measure
from confmat.metrics.definitions.entity_metrics import ENTITY_F1, ENTITY_METRICS
from confmat.reading.dataset.runs import ALL
from confmat.reading.values import looks_missing
from confmat.text import counted, format_count, format_percent, listed, quoted, visible

FEWEST_ROWS = 0.5
"""The share of the baseline's rows that a run must have."""
MOST_LOST = 0.1
"""A run may lack classes that held less than this share of the baseline's rows."""

# These findings describe the task, and give no reason to doubt a gate's result.
_DESCRIPTIONS = frozenset({"imbalanced", "depends-on-positive", "confused-pair", "multi-label", "weighted"})
_LOPSIDED = np.array([[53, 3, 11], [17, 29, 2], [5, 13, 41]])


def qualifying_findings(results: Results) -> list[Finding]:
    """The findings that someone should hear who sees only a gate's result."""
    return [finding for finding in findings_of(results) if finding.id not in _DESCRIPTIONS]


def refuse_guesses(results: Results, metric: Metric, *test: MessagePart) -> None:
    """Raise if the metric's value rests on a guess made in reading. `test` starts the message."""
    _refuse_guessed_truth(results, *test)
    if _rests_on_assumed_axes(results, metric):
        raise InputError(
            *test,
            " depends on which labels are the truth and which the predictions, and the input does not say."
            " Confirm the way that a plain report shows them with ",
            Option("transpose", False),
            ", or swap them with ",
            Option("transpose", True),
            ".",
        )
    if doubtful := _classes_that_look_missing(results):
        raise InputError(
            *test,
            f" depends on whether {quoted(doubtful[0])} is a class. If it means no value, say so with ",
            Option("missing", doubtful[0]),
            ". If it is a class, list the classes with ",
            Option("labels"),
            ".",
        )


def _refuse_guessed_truth(results: Results, *what: MessagePart) -> None:
    if any(finding.id == "guessed-truth" for finding in results.dataset.findings):
        truth = results.dataset.columns.get("actual") or ""
        raise InputError(
            *what,
            f" depends on {quoted(truth)} being the truth, which its name does not say. If it is, ",
            "save the report again with " if results.dataset.saved else "say so with ",
            Option("actual", truth),
            ".",
        )


def refuse_pooled_runs(results: Results, sliced_by: str | None, *test: MessagePart) -> None:
    """Raise if the rows may be those of several runs, unless the user has said which rows are meant."""
    selection = results.selection
    column = selection.pooled_column
    if column is None or selection.rows.loaded.options.run is not None:
        return
    if sliced_by is None or selection.table.column(sliced_by) != column:
        raise InputError(
            *test,
            f" would test the rows of each {quoted(column)} together, and they may be different runs. Choose one with ",
            Option("where"),
            f", test each with [{visible(column)}=*], or confirm that they belong together with ",
            Option("run", results.run or ALL),
            ".",
        )


def _rests_on_assumed_axes(results: Results, metric: Metric) -> bool:
    if not assumes_axes(results):
        return False
    # A blank prediction is an error and a blank truth is skipped, so with either, every metric depends on the axes.
    if metric.needs_scores or results.whole_matrix.unanswered or results.selection.skipped:
        return True
    if metric in ENTITY_METRICS:
        return metric is not ENTITY_F1
    # The metric is tried on a fixed matrix, so that a gate is not accepted one day and refused the next.
    size = 2 if results.whole_matrix.pair else 3
    matrix = ConfusionMatrix.from_dense([str(place) for place in range(size)], _LOPSIDED[:size, :size])
    value, swapped = (measure(metric, Evidence(each, "1")).value for each in (matrix, matrix.transposed()))
    return value is None or swapped is None or abs(value - swapped) > 1e-9


def _classes_that_look_missing(results: Results) -> list[str]:
    """The true labels, such as "NA", that count as classes only because nobody said otherwise."""
    if not any(finding.id == "missing-like-label" for finding in results.dataset.findings):
        return []
    matrix = results.selection.matrix
    true = [matrix.labels[place] for place in np.flatnonzero(matrix.actual_totals).tolist()]
    return [label for label in true if looks_missing(label)]


def refuse_other_baseline(results: Results, baseline: Results, metric: Metric, same_size: bool = True) -> None:
    """Raise unless the baseline is of the same task, and of much the same rows."""
    name = Option("baseline", baseline.name)
    # Merging classes raises most metrics, so it could hide a drop.
    has_other_merges = provenance_of(results).merged != provenance_of(baseline).merged
    if has_other_merges or set(results.labels).isdisjoint(baseline.labels):
        raise InputError(
            name,
            f" is of other classes ({listed(baseline.labels, 3)}, against {listed(results.labels, 3)})."
            " Save it from the same task, with the same merges.",
        )
    now, then = provenance_of(results).where, provenance_of(baseline).where
    if (now or "").split() != (then or "").split():
        raise InputError(
            name, f" is of {_rows_of(then)}, and this run of {_rows_of(now)}. Give both the same ", Option("where"), "."
        )
    run, saved_run = provenance_of(results).run, provenance_of(baseline).run
    if saved_run not in (None, run) and _is_a_split(results):
        raise InputError(
            name,
            f" is of {quoted(saved_run or '')}, and this run of {quoted(run or '')}. Give both the same ",
            Option("run"),
            ".",
        )
    if same_size and (shortfall := _shortfall(results, baseline)):
        raise InputError(
            name, f" {shortfall}. The input may be cut short. If it is meant to be so, save a new baseline from it."
        )
    _refuse_guessed_truth(baseline, name)
    # Confirming a run's axes confirms those that were assumed, in the same way, for its baseline.
    if not results.axes_confirmed and _rests_on_assumed_axes(baseline, metric):
        raise InputError(
            name,
            f" was saved without knowing which labels are the truth, and {metric.name} depends on that."
            " If they were taken the right way round, say so with ",
            Option("transpose", False),
            ". Otherwise save it again with ",
            Option("transpose", True),
            ".",
        )


def _is_a_split(results: Results) -> bool:
    """True if the run on show is a split of the data. Another step or model is what a baseline is there to judge."""
    runs = results.selection.runs
    return results.run is not None and runs is not None and all(column.kind == "split" for column in runs.columns)


def _rows_of(condition: str | None) -> str:
    return "all rows" if condition is None else f"the rows where {quoted(condition, 200)}"


def _shortfall(results: Results, baseline: Results) -> str | None:
    """How the run lacks too much of what the baseline had; None if it does not."""
    if results.n < FEWEST_ROWS * baseline.n:
        return f"has {counted(baseline.n, 'case')}, and this run only {format_count(results.n)}"
    now, then = supports(results), supports(baseline)
    lost = [label for label in then if label not in now]
    share = sum(then[label] for label in lost) / (sum(then.values()) or 1)
    if share >= MOST_LOST:
        return f"has {format_percent(share)} of its cases in {listed(lost, 3)}, of which this run has none"
    return None


def supports(results: Results) -> dict[str, float]:
    """The number of true rows of each class that has any."""
    sizes = np.asarray(results.counts_evidence.tally.classes.positives).tolist()
    return {label: size for label, size in zip(results.labels, sizes, strict=True) if size}


def threshold_note(results: Results, baseline: Results) -> str | None:
    """A sentence where the two were decided at different thresholds."""
    now, then = provenance_of(results).threshold, provenance_of(baseline).threshold
    if now == then:
        return None
    return f"This run is {_decided(now)}, and the baseline was {_decided(then)}."


def _decided(threshold: float | None) -> str:
    return "of the model's own decisions" if threshold is None else f"at the threshold {threshold:.10g}"

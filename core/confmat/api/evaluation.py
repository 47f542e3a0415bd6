"""The object that `evaluate` returns: results with tables, reports and the app.

Each method imports what it needs when it is called, so that a script pays only for what it uses.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

from confmat.analysis import grouping, switching
from confmat.analysis.correcting import corrected
from confmat.analysis.findings import findings_of
from confmat.analysis.request import Request
from confmat.analysis.results import Results
from confmat.api.errors import in_python, with_keywords_in_errors
from confmat.errors import InputError
from confmat.finding import Finding
from confmat.metrics import find_metric
from confmat.reading.table.coding import as_text
from confmat.report import FORMATS, format_of, render
from confmat.structs import replace
from confmat.text import counted, format_value, listed, quoted

if TYPE_CHECKING:
    from pandas import DataFrame

    from confmat.api.comparison import Comparison
    from confmat.explain.causes import Causes


@with_keywords_in_errors
class Evaluation(Results):
    """One model's results, for scripts and notebooks. It never changes: methods such as `filter` return a new one."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        """All that is worth saying, most serious first."""
        return findings_of(self)

    def spelt(self, text: str) -> str:
        return in_python(text)

    def with_run(self, run: object) -> Self:
        """Another of the splits, steps, models or matrices in the input, by its name; or "all" of them pooled."""
        return switching.with_run(self, run)

    def merged(self, groups: Mapping[Any, Any]) -> Self:
        """The evaluation with each class in `groups` counted as the class that it maps to."""
        return grouping.merge_classes(self, groups)

    def folded(self, level: int) -> Self:
        """The evaluation at a level of the classes' hierarchy, where 1 is the outermost."""
        return grouping.fold_classes(self, level)

    def at_best_threshold(self, best: str = "f1", given: str | Sequence[str] = ()) -> Self:
        """The evaluation at the threshold with the best value of a metric, or the least "cost".

        `given` has limits, such as "precision>=0.8" or "alerts<=100", and costs, such as "fn=10,fp=1".
        """
        from confmat.analysis.thresholds import at_best_threshold, parse_goal

        return at_best_threshold(self, parse_goal(best, _several(given), self.selection.has_only_confidence))

    def threshold_table(self) -> DataFrame:
        """What the threshold from `at_best_threshold` achieves: its `value` here, and `cross_validated`."""
        from confmat.api.tables import threshold_table

        return threshold_table(self)

    def matrix_table(self, normalise: Literal["row", "column", "all"] | None = None) -> DataFrame:
        """Rows are actual and columns predicted."""
        from confmat.api.tables import matrix_table

        return matrix_table(self, normalise)

    def metrics_table(self, *metrics: str) -> DataFrame:
        """The usual metrics, those named, or "all"."""
        from confmat.api.tables import metrics_table

        return metrics_table(self, metrics)

    def classes_table(self) -> DataFrame:
        from confmat.api.tables import classes_table

        return classes_table(self)

    def entities_table(self) -> DataFrame:
        """For tagged text, each type of entity: how many were found whole, were true and were predicted."""
        from confmat.api.tables import entities_table

        return entities_table(self)

    def confusions_table(self) -> DataFrame:
        """The errors' cells, largest first."""
        from confmat.api.tables import confusions_table

        return confusions_table(self)

    def rows(self, actual: object = None, predicted: object = None, *, limit: int | None = None) -> DataFrame:
        """The rows of a cell, a row or a column, indexed by position from 0. Doubtful labels come first."""
        from confmat.api.tables import rows_table

        return rows_table(self, actual, predicted, limit)

    def errors(self, limit: int | None = None) -> DataFrame:
        """All wrong rows, the likeliest wrong labels first, with their two classes and those classes' scores."""
        from confmat.api.tables import errors_table

        return errors_table(self, limit)

    def corrected(self, labels: Mapping[int, object] | str | os.PathLike[str]) -> Self:
        """The evaluation with other true labels: by position, as `rows` and `errors` index them, or from a file.

        A row's own label confirms it, and None takes its correction back.
        """
        if not isinstance(labels, str | os.PathLike):
            named = {int(row): None if label is None else as_text(label) for row, label in labels.items()}
            return corrected(self, named)
        path = os.fspath(labels)
        return replace(Request(corrections=path).corrected(self), inputs=(*self.inputs, path))

    def corrections_table(self) -> DataFrame:
        """The id, the old label and the new label of each row that was confirmed or corrected."""
        from confmat.api.tables import corrections_table

        return corrections_table(self)

    def save_corrections(self, path: str | os.PathLike[str]) -> None:
        """Write `corrections_table` as CSV, for `corrected` or --corrections to read."""
        from confmat.report.saving import save

        save(path, self.corrections.write_csv, self.inputs)

    def slices(self, column: str | Sequence[str], *metrics: str) -> DataFrame:
        """The metrics for each value of a column. `where` holds the filter that opens the slice.

        Several columns are crossed, and a column of times may name its period, as in "when:week".
        """
        from confmat.api.slices import slices_table

        return slices_table(self, _several(column), metrics)

    def spread(self, column: str | Sequence[str], *metrics: str) -> DataFrame:
        """For each metric, the largest difference and ratio between those slices, with their 95% intervals."""
        from confmat.api.slices import spread_table

        return spread_table(self, _several(column), metrics)

    def classes_by(self, column: str | Sequence[str], metric: str = "recall") -> DataFrame:
        """Each class's "recall", "precision" or "f1" in each of those slices, the largest drop first."""
        from confmat.api.slices import classes_table

        return classes_table(self, _several(column), metric)

    def causes(
        self, of: str = "errors", *, cell: tuple[object, object] | None = None, other: Results | str | None = None
    ) -> Causes:
        """Where the errors gather, as a sequence of causes. Print it for the sentences.

        `of` narrows the question to "misses", "false-alarms", or the rows "broken" by `other`, as `compare` takes it.
        `cell` is a true and a predicted class.
        """
        from confmat.analysis.causes.asking import ask

        labels = None if cell is None else (as_text(cell[0]), "" if cell[1] is None else as_text(cell[1]))
        return ask(self, "broken" if other is not None and of == "errors" else of, labels, other)

    def compare(self, other: Results | str | None = None) -> Comparison:
        """Against another evaluation, or against another model of the same input: by name, or else the next."""
        from confmat.analysis.comparison import pair_to_compare
        from confmat.api.comparison import Comparison

        return Comparison(*pair_to_compare(self, other))

    def leaderboard(self, rank: str | None = None, *metrics: str) -> DataFrame:
        """Each model or run of the input, with its rank by a metric and whether it is tied with the best."""
        from confmat.analysis.contenders import lineup
        from confmat.analysis.leaderboard import Leaderboard
        from confmat.api.leaderboard import leaderboard_table

        return leaderboard_table(Leaderboard.of(lineup(self), rank), metrics)

    def classes_by_run(self, metric: str = "recall") -> DataFrame:
        """Each class's "recall", "precision" or "f1" in each model or run, the largest drop first."""
        from confmat.analysis.contenders import lineup
        from confmat.analysis.leaderboard import Leaderboard
        from confmat.api.trends import trends_table

        return trends_table(Leaderboard.of(lineup(self)).trends(find_metric(metric)))

    def failures(self, *tests: str, baseline: Results | str | os.PathLike[str] | None = None) -> list[str]:
        """A sentence for each test, such as "recall>=0.9", that fails."""
        from confmat.report.gates import checks_of, parse_gates
        from confmat.report.requirements import notes_on

        before = _opened(baseline)
        checks = checks_of(parse_gates(tests, before is not None), self, before)
        for note in notes_on(checks):
            warnings.warn(note, stacklevel=3)
        return [check.explanation for check in checks if not check.passed]

    def report(
        self,
        format: str = "text",
        *,
        by: str | Sequence[str] | None = None,
        metrics: Sequence[str] = (),
        rank: str | None = None,
        require: Sequence[str] = (),
        baseline: Results | str | os.PathLike[str] | None = None,
    ) -> str:
        """What `confmat report` prints, with the options of the same names."""
        from confmat.report.content import Report
        from confmat.report.gates import checks_of, parse_gates

        if format not in FORMATS:
            raise InputError(f"There is no format {quoted(format)}. Choose {listed(FORMATS, 10, 'or')}.")
        before = _opened(baseline)
        checks = checks_of(parse_gates(_several(require), before is not None), self, before)
        return render(Report(self, _several(metrics), by, checks, rank=rank, baseline=before), format)

    def save(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Write the report, in the format that the name ends in. It takes the keywords of `report`."""
        from confmat.report.saving import save

        text, baseline = self.report(format_of(os.fspath(path)), **options), options.get("baseline")
        read = [os.fspath(baseline)] if isinstance(baseline, str | os.PathLike) else []
        save(path, lambda file: file.write(text), [*self.inputs, *read])

    def explore(self) -> None:
        """Open the app on these results, and return when it is closed."""
        # The one import that goes from the library to the app. The import contracts declare it.
        from confmat_tui.launch import explore

        explore(self)

    def __str__(self) -> str:
        return self.report().rstrip("\n")

    def __repr__(self) -> str:
        size = len(self.labels)
        classes = counted(size, "label") if self.is_multi_label else counted(size, "class", "classes")
        facts = [counted(self.n, "case"), classes]
        if self.positive is not None:
            facts.append(f"positive {quoted(self.positive)}")
        lead = "accuracy" if self.counts_evidence.entities is None else "entity_f1"
        return f"<Evaluation {quoted(self.name)}: {', '.join(facts)}, {lead} {format_value(self.value(lead))}>"

    def _repr_html_(self) -> str:
        from confmat.report.content import Report
        from confmat.report.formats.html import fragment

        return fragment(Report(self))


def _opened(baseline: Results | str | os.PathLike[str] | None) -> Results | None:
    return Request((os.fspath(baseline),)).open() if isinstance(baseline, str | os.PathLike) else baseline


def _several(texts: Sequence[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)

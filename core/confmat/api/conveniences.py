"""The methods of a Results that are meant for scripts and notebooks. Each imports what it needs when called."""

from __future__ import annotations

import os
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Literal, cast

from confmat.errors import InputError
from confmat.report import FORMATS, format_of, render
from confmat.text import counted, format_value, listed, quoted

if TYPE_CHECKING:
    from pandas import DataFrame

    from confmat.analysis.comparison import Comparison
    from confmat.analysis.results import Results


class Conveniences:
    @property
    def _results(self) -> Results:
        return cast("Results", self)

    def value(self, metric: str) -> float | None:
        """None where it is undefined; `measure` gives the reason."""
        return self._results.measure(metric).value

    def interval(self, metric: str) -> tuple[float, float] | None:
        """The 95% interval."""
        return self._results.reported(metric).interval

    def matrix_table(self, normalise: Literal["row", "column", "all"] | None = None) -> DataFrame:
        """Rows are actual and columns predicted."""
        from confmat.api.tables import matrix_table

        return matrix_table(self._results, normalise)

    def metrics_table(self, *metrics: str) -> DataFrame:
        """The usual metrics, those named, or "all"."""
        from confmat.api.tables import metrics_table

        return metrics_table(self._results, metrics)

    def classes_table(self) -> DataFrame:
        from confmat.api.tables import classes_table

        return classes_table(self._results)

    def confusions_table(self) -> DataFrame:
        """The errors' cells, largest first."""
        from confmat.api.tables import confusions_table

        return confusions_table(self._results)

    def rows(self, actual: object = None, predicted: object = None, *, limit: int | None = None) -> DataFrame:
        """The rows of a cell, a row or a column, indexed by position from 0. Confident errors come first."""
        from confmat.api.tables import rows_table

        return rows_table(self._results, actual, predicted, limit)

    def slices(self, column: str, *metrics: str) -> DataFrame:
        """The metrics for each value of a column. `where` holds the filter that opens the slice."""
        from confmat.api.tables import slices_table

        return slices_table(self._results, column, metrics)

    def compare(self, other: Results | str | None = None) -> Comparison:
        """Against another evaluation, or against another model of the same input: by name, or else the next."""
        from confmat.analysis.comparison import compared

        return compared(self._results, other)

    def failures(self, *tests: str, baseline: Results | str | os.PathLike[str] | None = None) -> list[str]:
        """A sentence for each test, such as "recall>=0.9", that fails."""
        from confmat.analysis.request import Request
        from confmat.report.gates import parse_gates

        if isinstance(baseline, str | os.PathLike):
            baseline = Request((os.fspath(baseline),)).open()
        checks = (gate.check(self._results, baseline) for gate in parse_gates(tests, baseline is not None))
        return [check.explanation for check in checks if not check.passed]

    def report(self, format: str = "text", *, by: str | None = None, metrics: Sequence[str] = ()) -> str:
        from confmat.report.content import Report

        if format not in FORMATS:
            raise InputError(f"There is no format {quoted(format)}. Choose {listed(FORMATS, 10, 'or')}.")
        return render(Report(self._results, (metrics,) if isinstance(metrics, str) else tuple(metrics), by), format)

    def save(self, path: str | os.PathLike[str], *, by: str | None = None, metrics: Sequence[str] = ()) -> None:
        """Write the report, in the format that the name ends in."""
        from confmat.report.saving import save

        text = self.report(format_of(os.fspath(path)), by=by, metrics=metrics)
        save(path, lambda file: file.write(text), self._results.inputs)

    def explore(self) -> None:
        """Open the app on these results, and return when it is closed."""
        import_module("confmat_tui.launch").explore(self)  # By name, since the library never imports the app.

    def __str__(self) -> str:
        return self.report().rstrip("\n")

    def __repr__(self) -> str:
        own = self._results
        facts = [
            counted(own.n, "row"),
            counted(len(own.labels), *(["label"] if own.is_multi_label else ["class", "classes"])),
        ]
        facts += [f"positive {quoted(own.positive)}"] if own.positive is not None else []
        return f"<Evaluation {quoted(own.name)}: {', '.join(facts)}, accuracy {format_value(self.value('accuracy'))}>"

    def _repr_html_(self) -> str:
        from confmat.report.content import Report
        from confmat.report.formats.html import fragment

        return fragment(Report(self._results))

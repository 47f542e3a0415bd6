"""From a request to a written report and an exit status."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import IO, TYPE_CHECKING

from confmat.analysis.request import Request
from confmat.analysis.results import Results
from confmat.errors import InputError, Option
from confmat.metrics import find_metric
from confmat.reading.table.source import STANDARD_INPUT
from confmat.report import render
from confmat.report.content import Report
from confmat.report.saving import STANDARD_OUTPUT, check_target, explaining_failure, save
from confmat.text import visible

if TYPE_CHECKING:
    from confmat.report.requirements import Check


def deliver(
    request: Request,
    format_name: str,
    output: str | None,
    metrics: Sequence[str],
    requirements: Sequence[str],
    baseline: str | None,
) -> int:
    """Write the report, and return 1 if a requirement failed, else 0.

    Mistakes in the options are refused before the file is read.
    """
    is_tested = bool(requirements) or baseline is not None
    if is_tested:
        from confmat.report.gates import checks_of, parse_gates

        gates = parse_gates(requirements, baseline is not None)
        if len(request.files) > 1:
            raise InputError(
                "--require tests one model. Name one file, and compare it with a saved report by --baseline."
            )
    for name in metrics:
        if name.lower() != "all":
            find_metric(name)
    if request.rank is not None:
        find_metric(request.rank)
    inputs = _check_output(request, output, baseline)
    before = None if baseline is None else _open_baseline(baseline)
    results = request.open()
    checks = checks_of(gates, results, before) if is_tested else ()
    report = Report(results, tuple(metrics), request.by, checks, rank=request.rank, baseline=before)
    _write(report, format_name, output, inputs)
    if checks:
        _tell_the_log(checks, results)
    return 0 if all(check.passed for check in checks) else 1


def deliver_causes(
    request: Request, format_name: str, output: str | None, of: str, cell: tuple[str, str] | None
) -> None:
    """Write where the errors gather. A saved report gives the causes that it holds."""
    from confmat.analysis.causes.asking import ask
    from confmat.report.causes import cause_table

    inputs = _check_output(request, output)
    results = request.open()
    if of != "broken" and len(request.files) > 1:
        raise InputError("Name one file, or ask where the second model got worse: ", Option("of", "broken"), ".")
    saved = Report(results).causes() if of == "errors" and cell is None else None
    why = saved or cause_table(ask(results, of, cell))
    _write(Report(results, by=request.by, why=why), format_name, output, inputs)


def deliver_rows(request: Request, format_name: str | None, output: str | None, errors: bool, top: int | None) -> None:
    """Write all rows or only the errors, with the likeliest wrong labels first."""
    from confmat.analysis.rows import RowSet
    from confmat.report.rows import row_format_of, write_rows

    format_name = format_name or row_format_of(output or "")
    is_printed = output is None or output == "-"
    if len(request.files) > 1:
        raise InputError("The rows are those of one model. Name one file.")
    if is_printed and format_name == "parquet" and sys.stdout.isatty():
        raise InputError("Parquet is not for a terminal. Name a file with --output.")
    inputs = _check_output(request, output)
    tabulation = request.open().tabulation
    rows = RowSet.errors(tabulation) if errors else RowSet.behind(tabulation, None, None)
    len(rows)  # Whatever refuses the rows does so before a header is written.
    write = partial(write_rows, rows, format_name=format_name, most=top)
    with _until_the_reader_leaves():
        if output is None or is_printed:
            _print_rows(write)
        else:
            save(output, write, inputs)


def _print_rows(write: Callable[[IO[str]], object]) -> None:
    with explaining_failure(STANDARD_OUTPUT):
        if sys.stdout.isatty():
            write(text := io.StringIO())
            sys.stdout.write("\n".join(map(visible, text.getvalue().split("\n"))))
        else:
            _write_as_utf_8()
            write(sys.stdout)
        sys.stdout.flush()


def _write_as_utf_8() -> None:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # As in a saved file.


def _check_output(request: Request, output: str | None, baseline: str | None = None) -> list[str]:
    """Refuse an output that cannot be written, and return the paths that are read."""
    piped = STANDARD_INPUT in (*request.files, request.options.truth, baseline)
    inputs = [*request.inputs, *filter(None, [baseline])]
    if piped:
        inputs.append("/dev/stdin")
    if output is not None and output != "-":
        check_target(output, inputs)
    return inputs


def _write(report: Report, format_name: str, output: str | None, inputs: Sequence[str]) -> None:
    text = render(report, format_name)
    with _until_the_reader_leaves():
        if output is None or output == "-":
            _print(text, format_name)
        else:
            save(output, lambda file: file.write(text), inputs)


@contextmanager
def _until_the_reader_leaves() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        # Whoever stopped reading, a failed requirement must still fail. What is left to flush goes nowhere.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _tell_the_log(checks: Sequence[Check], results: Results) -> None:
    """A pipeline's log may be all that anyone reads, so standard error gets the failures and what qualifies them."""
    from confmat.report.requirements import notes_on
    from confmat.report.safeguards import qualifying_findings

    for note in (*(finding.text for finding in qualifying_findings(results)), *notes_on(checks)):
        print(f"confmat: note: {visible(note)}", file=sys.stderr)
    for check in checks:
        if not check.passed:
            print(f"confmat: FAILED {check.explanation}", file=sys.stderr)


def _open_baseline(path: str) -> Results:
    saved = Request((path,)).open()
    if saved.dataset.saved is None:
        raise InputError(f"--baseline {visible(path)} is no saved report. Make one with confmat report --format json.")
    return saved


def _print(text: str, format_name: str) -> None:
    if format_name == "text" and sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.getenv("TERM") != "dumb":
        from confmat.report.formats.text import emboldened

        text = emboldened(text)
    with explaining_failure(STANDARD_OUTPUT):
        if format_name != "text":
            _write_as_utf_8()
        sys.stdout.write(text)
        sys.stdout.flush()

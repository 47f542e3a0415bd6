"""Confirming and changing labels, and the line that shows what that does to the metrics."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from confmat.analysis.correcting import confirmed, corrected
from confmat.analysis.corrections import true_classes
from confmat.analysis.results import Results
from confmat.analysis.rows import Row
from confmat.errors import InputError
from confmat.metrics import Metric
from confmat.report.content import key_metrics
from confmat.structs import replace
from confmat.text import format_value, quoted
from confmat_tui.explorer.matrix.metric_cache import cached_metric
from confmat_tui.explorer.rows.table import RowsPanel
from confmat_tui.explorer.state import Session
from confmat_tui.explorer.stateful import CORRECTING, Commands, Stateful
from confmat_tui.toolkit.bars import Bar
from confmat_tui.toolkit.choices import Choice, matching
from confmat_tui.toolkit.jobs import Job
from confmat_tui.toolkit.lines import Line, Span, clickable, line_width
from confmat_tui.toolkit.messages import AskChoice
from confmat_tui.widgets.values import short_value

_MOST_DIGITS = 7


class Review(Commands):
    """Each decision is recounted off the UI thread. They wait in line, so that none is lost to a quick hand."""

    SCOPES = ("review",)

    def __init__(self, owner: Stateful, table: RowsPanel) -> None:
        super().__init__(owner)
        self._table, self._opened = table, owner.results
        self._steps: deque[Callable[[], object]] = deque()
        self._cursors: list[int] = []
        """Where each decision was made, for undo to return to."""

    def do_confirm(self) -> None:
        row = self._current()
        earlier = self._table.correction_of(row)
        if earlier is not None and earlier.new == row.actual:  # It was listed with the label that it was given.
            self._table.do_move(1)
        else:
            self._decide(partial(confirmed, number=row.number))

    def do_relabel(self) -> None:
        row, classes = self._current(), true_classes(self.results.dataset.matrix)

        def giving(label: str) -> Callable[[], None]:
            return partial(self._decide, partial(corrected, labels={row.number: label}))

        others = [label for label in classes if label != row.actual]
        if len(others) == 1:
            giving(others[0])()
            return
        remarks = {row.predicted: "the model's answer", row.actual: "as it is now"}
        in_order = sorted(classes, key=lambda label: (label == row.actual, label != row.predicted))
        search = matching([Choice(label, giving(label), remarks.get(label, "")) for label in in_order])

        def exact_first(text: str) -> list[Choice]:
            return sorted(search(text), key=lambda choice: choice.name.casefold() != text.strip().casefold())

        question = f"Row {row.number + 1:,} is labelled {quoted(row.actual)}. The file itself is never changed."
        self.send(AskChoice("What is it really?", exact_first, question))

    def do_undo(self) -> None:
        self.in_turn(self._undo)

    def in_turn(self, step: Callable[[], object]) -> None:
        """Do something once the decisions before it have been counted."""
        self._steps.append(step)
        self._go_on()

    def _go_on(self) -> None:
        while self._steps and CORRECTING not in self.owner.jobs:
            self._steps.popleft()()

    def _current(self) -> Row:
        if (row := self._table.current) is None:
            raise InputError("There is no row to review.")
        if not self._table.is_of_the_open_file:
            raise InputError("These rows are not the open file's. Open their matrix, and list them from there.")
        return row

    def _decide(self, change: Callable[[Results], Results]) -> None:
        self.in_turn(partial(self._recount, change, self._table.cursor))
        self._table.do_move(1)

    def _recount(self, change: Callable[[Results], Results], cursor: int) -> None:
        job = Job.start(partial(_with_metrics, change, self.results))
        self.owner.jobs.run(CORRECTING, job, partial(self._recounted, cursor), self._refused)

    def _recounted(self, cursor: int, results: Results) -> None:
        if results.corrections != self.results.corrections:
            against = self.state.before if results.selection is self._opened.selection else self._opened
            self.change(self.state.showing(results, against, undoable=True))
            self._cursors.append(cursor)
        self._go_on()

    def _refused(self, error: InputError) -> None:
        self.owner.shell.say(str(error))
        self._go_on()

    def _undo(self) -> None:
        state = self.state
        if not state.history or state.history[-1].results.corrections == state.results.corrections:
            self.owner.tell("There is no correction to undo.")
            return
        self.change(replace(state.undone(), before=state.before))
        if self._cursors:
            self._table.cursor = self._cursors.pop()


def _with_metrics(change: Callable[[Results], Results], before: Results) -> Results:
    """The changed results, with the metrics that the screen is about to draw worked out."""
    after = change(before)
    for metric in key_metrics(after.counts_evidence):
        for results in (before, after):
            cached_metric(results, metric)
    return after


class ReviewBar(Bar):
    """How to review a label or, once some are, how many and how the metrics have moved since the list was opened."""

    PADDING = 1

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._opened = session, session.state.results

    def draw(self, width: int, height: int) -> Sequence[Line]:
        results = self._session.state.results
        if not results.corrections:
            return [_invitation()]
        line: list[Span] = [(results.corrections.summary, "strong")]
        if self._session.has_unsaved_corrections:
            has_no_draft = self._session.draft is not None and self._session.draft.has_failed
            line += clickable([(" (unsaved, no draft)" if has_no_draft else " (unsaved)", "warning")], "x")
        if results.selection.relabelled or self._opened.selection.relabelled:
            for metric in key_metrics(results.counts_evidence):
                if line_width([*line, *(moved := self._moved(metric, results))]) <= width:
                    line += moved
        return [line]

    def _moved(self, metric: Metric, results: Results) -> list[Span]:
        old, new = (
            reported.value if (reported := cached_metric(each, metric)) else None for each in (self._opened, results)
        )
        name: list[Span] = [(" · ", "faint"), (f"{metric.name} ", "muted")]
        if old is None or new is None or old == new:
            return [*name, (short_value(new), "")]
        # Among many rows, one label moves only a later digit.
        digits = next(
            (count for count in range(3, _MOST_DIGITS) if round(old, count) != round(new, count)), _MOST_DIGITS
        )
        was, now = format_value(old, digits), format_value(new, digits)
        return [*name, (f"{was} → ", "muted"), (now, "good" if new > old else "bad")]


def _invitation() -> Line:
    def key(name: str, meaning: str) -> list[Span]:
        return clickable([(name, "accent strong"), (meaning, "muted")], name)

    return [
        ("Is the label right? ", "muted"),
        *key("A", " accepts it, "),
        *key("C", " changes it, and the metrics follow."),
    ]

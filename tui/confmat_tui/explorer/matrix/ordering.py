"""Finding a class by its name, and changing the order of the classes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from confmat.analysis.classes import MOST_CLASSES_BY_NAME, ORDERS, find_classes
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.text import counted
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.toolkit.choices import Choice
from confmat_tui.toolkit.messages import AskChoice

MOST_MATCHES = 500
_AROUND_THE_CELLS = 62, 15
"""The columns and the lines of the first screen that are not the grid's cells."""


def ask_for_a_class(results: Results, go_to: Callable[[int], object]) -> AskChoice:
    """The message that opens a search of the classes. `go_to` gets the place of the one that is chosen."""
    labels, sizes = results.labels, results.counts_evidence.tally.classes.positives

    def search(text: str) -> list[Choice]:
        found = find_classes(labels, text)[:MOST_MATCHES]
        return [Choice(labels[at], partial(go_to, at), value=counted(sizes[at], "case")) for at in found]

    return AskChoice("Find a class", search)


def in_opening_order(results: Results, width: int, height: int) -> Results:
    """The results with their worst confusions first, if the classes do not fit on a screen of this size."""
    fitting = min((width - _AROUND_THE_CELLS[0]) // 3, height - _AROUND_THE_CELLS[1])
    classes = int((results.matrix.actual_totals > 0).sum())
    has_errors = results.matrix.diagonal.sum() < results.n
    return results.ordered("errors") if has_errors and classes > max(fitting, MOST_CLASSES_BY_NAME) else results


def take_next_order(owner: Stateful) -> None:
    results = owner.results
    if results.is_multi_label:
        raise InputError("These counts keep their order.")
    if results.edit is not None:
        raise InputError("These counts keep their order. Undo the edit to sort them.")
    order = ORDERS[(ORDERS.index(results.order) + 1) % len(ORDERS)]
    owner.recount(
        partial(results.ordered, order),
        "Ordering the classes",
        done=lambda ordered: owner.change(owner.state.showing(ordered)),
    )

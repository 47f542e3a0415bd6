"""For tagged text, a line for each type of entity."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from confmat.explain.notes import Note
from confmat.metrics.definitions.entity_metrics import ENTITY_METRICS
from confmat.records.entities import entity_entries
from confmat.text import counted, format_count, quoted
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.explorer.view import Explained
from confmat_tui.toolkit.labels import short_labels, widest_label
from confmat_tui.toolkit.lines import Line, bar
from confmat_tui.toolkit.table import Column, Row, TablePanel
from confmat_tui.widgets.notes import plain_note
from confmat_tui.widgets.values import short_value

_COUNTS = ("support", "predicted", "found")


class EntitiesPanel(TablePanel, Stateful, Explained):
    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state
        self._cache: tuple[object, list[tuple[str, dict[str, Any]]]] = (None, [])

    @property
    def scopes(self) -> Sequence[str]:
        return ("moving",)

    def _entries(self) -> list[tuple[str, dict[str, Any]]]:
        """Each type with its figures, the lowest F1 first."""
        entities = self.results.counts_evidence.entities
        if self._cache[0] is not entities:
            entries = entity_entries(entities) if entities else {}
            self._cache = entities, sorted(entries.items(), key=lambda entry: entry[1]["f1"])
        return self._cache[1]

    def heading(self) -> Line:
        return [("Whole entities", ""), (" · lowest F1 first", "muted")]

    def row_count(self) -> int:
        return len(self._entries())

    def columns(self) -> Sequence[Column]:
        label = max(8, widest_label(("all", *(name for name, _ in self._entries()))) + 1)
        count = max(5, len(format_count(self.results.n)))
        return [
            Column("type", min(label, 14), "left", stretch=min(label, 36) - min(label, 14)),
            Column("support", max(7, count)),
            Column("predicted", max(9, count), drop_order=2),
            Column("found", count),
            Column("precision", 9),
            Column("recall", 6),
            Column("F1", 6),
            Column("", 8, "left", drop_order=1, stretch=4),
        ]

    def cells(self, row: int) -> Row:
        name, entry = self._entries()[row]
        return [
            short_labels((name,), self.widths[0] - 1)[0],
            *(format_count(entry[key]) for key in _COUNTS),
            *(short_value(entry[key], 6) for key in ("precision", "recall", "f1")),
            bar(entry["f1"], self.widths[-1]),
        ]

    def summary(self) -> Sequence[Row]:
        counts = (format_count(sum(entry[key] for _, entry in self._entries())) for key in _COUNTS)
        values = (short_value(self.results.value(metric.id), 6) for metric in ENTITY_METRICS)
        return [[[("all", "muted")], *counts, *values, ""]]

    def note(self) -> Note | None:
        if not self.row_count():
            return None
        name, entry = self._entries()[min(self.cursor, self.row_count() - 1)]
        return plain_note(
            f"Entities of type {quoted(name)}",
            f"The model found {format_count(entry['found'])} of {counted(entry['support'], 'entity', 'entities')}"
            f" whole, and marked {format_count(entry['predicted'] - entry['found'])} wrongly."
            " An entity is found only if its type and both its ends are right.",
        )

"""The refusal to guess which column is which."""

from collections.abc import Sequence
from typing import Any

from confmat.errors import InputError, MessagePart, Option
from confmat.reading.options import ReadOptions
from confmat.reading.table.table import Table
from confmat.structs import Frozen, replace
from confmat.text import listed


class Suggestion(Frozen):
    """One way to read a table, as the options that choose it."""

    options: tuple[Option, ...]
    reason: str = ""
    columns: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Each role with all its columns. An option names only the first of a set of scores."""

    def applied_to(self, options: ReadOptions) -> ReadOptions:
        values: dict[str, Any] = {option.name: option.value for option in self.options}
        if "predicted" in values:
            values |= {"predicted": (values["predicted"],), "transpose": None}
        return replace(options, **values)


class ColumnsUnclear(InputError):
    """No choice of columns clearly leads. The app asks; a report refuses."""

    def __init__(
        self, table: Table, cause: str, way_out: Sequence[MessagePart], suggestions: Sequence[Suggestion] = ()
    ) -> None:
        parts = [f"{cause} Its columns are {listed(table.columns, 20)}. ", *way_out]
        if suggestions:
            parts.append(" The likeliest first:")
        for suggestion in suggestions:
            parts.append("\n ")
            parts += (part for option in suggestion.options for part in (" ", option))
        super().__init__(*parts)
        self.table = table
        self.cause = cause
        """What is unclear, as a sentence that names no option."""
        self.suggestions = tuple(suggestions)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.table.columns


class WeightUnclear(ColumnsUnclear):
    """A column may count the cases of each row, or only describe it."""

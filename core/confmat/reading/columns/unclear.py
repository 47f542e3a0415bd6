"""The refusal to guess which column is which."""

from __future__ import annotations

from confmat.errors import InputError
from confmat.reading.table.table import Table
from confmat.text import listed


class ColumnsUnclear(InputError):
    """No choice of columns clearly leads. The app asks; a report refuses."""

    def __init__(self, table: Table, cause: str, way_out: str) -> None:
        super().__init__(f"{cause} Its columns are {listed(table.columns, 20)}. {way_out}")
        self.table = table
        self.cause = cause
        """What is unclear, as a sentence that names no option."""

    @property
    def columns(self) -> tuple[str, ...]:
        return self.table.columns

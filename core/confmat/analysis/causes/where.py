"""Conditions as SQL that selects the same rows in `--where` and in plain DuckDB on the file.

confmat trims text and reads "NA" among numbers as a blank, and DuckDB does neither. So a column goes by its bare name
where it is clean, and otherwise by the simplest expression that cleans it.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from confmat.analysis.causes.dates import date_sql
from confmat.analysis.causes.words import patterns_for, stands_between_spaces
from confmat.analysis.column_types import TIME_WITH_ZONE, Kind, column_type, text_type
from confmat.analysis.filtering import column_in_condition
from confmat.explain.conditions import Between, Condition, HasWord, OneOf, Subject, Value, plain_number
from confmat.reading.table.sql import double, literal
from confmat.reading.table.table import Table
from confmat.structs import Frozen, field

_ROWS_TRIED = 50_000


class Writer(Frozen):
    table: Table
    """All of the file's rows."""
    source_has_types: bool = False
    """True for a format such as Parquet, in which DuckDB leaves numbers and times that are stored as text as text."""
    _columns: dict[tuple[str, Kind], str] = field(default_factory=dict)

    def all_of(self, conditions: Sequence[Condition]) -> str:
        return " AND ".join(map(self._condition, conditions))

    def _condition(self, condition: Condition) -> str:
        if isinstance(condition, HasWord):
            return self._has_word(condition)
        if isinstance(condition, Between):
            return self._between(condition)
        return self._one_of(condition)

    def having_values_of(self, column: str, rows: str) -> str:
        """SQL for having, in a column, any of the values that a relation of some rows has there."""
        found = column_type(self.table, column)
        value = found.sql if found.kind == "number" else f"({found.sql})::VARCHAR"
        inside, everything = (
            {each for (each,) in self.table.workspace.rows(f"SELECT DISTINCT {value} FROM {relation}")} - {None}
            for relation in (rows, self.table.sql)
        )
        # DuckDB casts text for a test of equality, so the bare name will do.
        writer = Writer(self.table)
        if len(inside) <= max(1, len(everything - inside)):
            return writer._one_of(OneOf(Subject(column), tuple(sorted(inside)) or (None,)))
        return writer._one_of(OneOf(Subject(column), tuple(sorted(everything - inside)) or (None,), negated=True))

    def _one_of(self, condition: OneOf) -> str:
        values = [value for value in condition.values if value is not None]
        subject = self._subject(condition.subject, values[0] if values else None)
        if not values:
            return f"{subject} IS {'NOT ' if condition.negated else ''}NULL"
        if len(values) == 1:
            test = f"{subject} {'<>' if condition.negated else '='} {_literal(values[0])}"
        else:
            test = f"{subject} {'NOT ' if condition.negated else ''}IN ({', '.join(map(_literal, values))})"
        return f"({test} OR {subject} IS NULL)" if len(values) < len(condition.values) else test

    def _between(self, condition: Between) -> str:
        low, high = condition.low, condition.high
        subject = self._subject(condition.subject, high if low is None else low)
        if condition.negated:
            return f"({subject} < {_literal(low)} OR {subject} >= {_literal(high)})"
        ends = [f"{subject} {sign} {_literal(end)}" for sign, end in ((">=", low), ("<", high)) if end is not None]
        return " AND ".join(ends)

    def _has_word(self, condition: HasWord) -> str:
        column = condition.subject.column
        text = f"lower({column_in_condition(column) if self.table.is_text(column) else self._column(column, 'text')})"
        if len(condition.words) == 1 and not stands_between_spaces(condition.words[0]):
            test = f"contains({text}, {literal(condition.words[0])})"
        else:
            *simpler, exact = (f"regexp_matches({text}, {literal(each)})" for each in patterns_for(condition.words))
            test = self._simplest(simpler, exact, f"(SELECT * FROM {self.table.sql} LIMIT {_ROWS_TRIED})")
        return f"{test} IS NOT TRUE" if condition.negated else test

    def _subject(self, subject: Subject, example: Value) -> str:
        column = subject.column
        if subject.measure == "length":
            return f"length({self._column(column, 'text')})"
        if subject.pattern or subject.measure != "value":
            time = (
                date_sql(column_in_condition(column), subject.pattern)
                if subject.pattern
                else self._column(column, "time")
            )
            return {"hour": f"hour({time})", "weekday": f"dayname({time})"}.get(subject.measure, time)
        if example is None and not subject.has_words:
            return self._column(column, column_type(self.table, column).kind)
        # A blank among numbers with words stands for those words too.
        kind: Kind = "time" if isinstance(example, datetime) else "text" if isinstance(example, str) else "number"
        return self._column(column, kind)

    def _column(self, column: str, kind: Kind) -> str:
        if (column, kind) not in self._columns:
            write = {"number": self._number, "time": self._time}.get(kind, self._text)
            self._columns[column, kind] = write(column)
        return self._columns[column, kind]

    def _text(self, column: str) -> str:
        table, name = self.table, column_in_condition(column)
        if column_type(table, column).kind == "boolean":
            cast = f"TRY_CAST({name} AS BOOLEAN)"
            return name if self._always(f"({name} IS NULL) = ({cast} IS NULL)") else cast
        if table.is_text(column):
            return self._simplest([name, f"trim({name})"], f"nullif(trim({name}::VARCHAR), '')")
        return self._simplest([f"{name}::VARCHAR"], text_type(table, column).sql)

    def _number(self, column: str) -> str:
        table, name = self.table, column_in_condition(column)
        found, cast = column_type(table, column), f"TRY_CAST({name} AS DOUBLE)"
        # Where stray words make the column text to --where, the cast takes them for blanks.
        exact = found.sql if found.kind == "number" else f"nullif({cast}, 'nan')"
        if table.types[column] == "FLOAT":
            return name if self._always(f"isnan({name}) IS NOT TRUE") else f"nullif({name}, 'nan')"
        is_clean = f"({name} IS NULL) = ({exact} IS NULL) AND {cast} IS NOT DISTINCT FROM {exact}"
        if found.kind == "number" and not self._stays_text(column) and self._always(is_clean):
            return name
        text = f"{name}::VARCHAR"
        simpler = [
            cast,
            f"nullif({cast}, 'nan')",
            f"TRY_CAST(replace({text}, ',', '') AS DOUBLE)",
            f"TRY_CAST(replace({text}, ',', '.') AS DOUBLE)",
            f"TRY_CAST(replace({text}, '%', 'e-2') AS DOUBLE)",
        ]
        return self._simplest(simpler, exact)

    def _time(self, column: str) -> str:
        table, name = self.table, column_in_condition(column)
        if table.is_text(column):
            has_zone = not self._always(f"regexp_matches({name}, {literal(TIME_WITH_ZONE)}) IS NOT TRUE")
        else:
            has_zone = "ZONE" in table.types[column]
        cast = f"TRY_CAST({name} AS {'TIMESTAMPTZ' if has_zone else 'TIMESTAMP'})"
        is_clean = column_type(table, column).kind == "time" and self._always(f"({name} IS NULL) = ({cast} IS NULL)")
        time = name if is_clean and not self._stays_text(column) else cast
        # This is UTC whatever the zone of the session that runs it.
        return f"make_timestamp(epoch_us({time}))" if has_zone else time

    def _stays_text(self, column: str) -> bool:
        return self.source_has_types and self.table.is_text(column)

    def _simplest(self, simpler: Sequence[str], exact: str, rows: str | None = None) -> str:
        return next((sql for sql in simpler if self._always(f"{sql} IS NOT DISTINCT FROM {exact}", rows)), exact)

    def _always(self, condition: str, rows: str | None = None) -> bool:
        return not self.table.workspace.rows(f"SELECT 1 FROM {rows or self.table.sql} WHERE NOT ({condition}) LIMIT 1")


def _literal(value: Value) -> str:
    if isinstance(value, datetime):
        return f"'{str(value).removesuffix(' 00:00:00')}'"
    if isinstance(value, str):
        return literal(value)
    assert value is not None
    # DuckDB reads a short decimal exactly. A long one could become the neighbouring double.
    written = plain_number(value)
    return written if len(written) <= 16 and "n" not in written else double(value)

"""A test such as `recall[cat].low>=0.8` as it is written, and its result in words."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Self

from confmat.errors import InputError, MessagePart, Option
from confmat.metrics import Metric, find_metric
from confmat.structs import Frozen
from confmat.text import counted, format_count, format_value, quoted, visible

EVERY = "*"
ROWS = "n"
FEW_ROWS = 30
"""A class or a slice that passes on fewer rows than this is named."""

_END = r"(?:\.(low|high))?"
_NUMBER = r"(?:\d{1,3}(?:[,_]\d{3})+|\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?%?"
_TEST = re.compile(
    rf"([^\[<>=]+?)\s*(?:\[(.+)\])?{_END}\s*(>=|<=|>|<)\s*(?:([+-]?{_NUMBER})|baseline{_END}\s*([+-]\s*{_NUMBER})?)",
    re.IGNORECASE | re.DOTALL,
)
_ROUNDING = 1e-12
_MOST_NAMED_IN_A_NOTE = 20


class Requirement(Frozen):
    text: str
    metric: Metric | None
    """None for the number of rows."""
    label: str | None
    """What stands in brackets: a class, or COLUMN=VALUE, with * for every one."""
    end: str | None
    """"low" or "high" for an end of the 95% interval."""
    operator: str
    number: float
    """The limit, or what is added to the baseline's value."""
    against_baseline: bool
    baseline_end: str | None

    @classmethod
    def parse(cls, text: str) -> Self:
        found = _TEST.fullmatch(text.strip().replace("≥", ">=").replace("≤", "<=")) if len(text) < 2000 else None
        if found is None:
            raise InputError(
                *named(text),
                " is no test. Write one such as 'f1>=0.8', 'recall[*]>=0.5', 'fpr[sex=*]<=0.15', 'recall.low>=0.8' or"
                " 'f1>=baseline-0.01', in quotes, so that the shell leaves > alone.",
            )
        name, label, end, operator, limit, baseline_end, margin = found.groups()
        metric = None if name.strip().lower() == ROWS else find_metric(name)
        written = "".join((limit or margin or "0").split())
        ends = [each and each.lower() for each in (end, baseline_end)]
        if metric is None and (any(ends) or written.endswith("%")):
            raise InputError(*named(text), ": n is a count of cases, with no interval and no percentage.")
        number = _number(text, written, metric, is_limit=bool(limit))
        return cls(text.strip(), metric, label, ends[0], operator, number, not limit, ends[1])


def _number(text: str, written: str, metric: Metric | None, is_limit: bool) -> float:
    if metric is not None and "," in written:
        raise InputError(*named(text), ": write the number with a decimal point.")
    number = float(written.rstrip("%").replace(",", "")) / (100 if written.endswith("%") else 1)
    if is_limit and metric is not None and not metric.low <= number <= metric.high:
        hint = f" For a percentage, write {written}%." if metric.high == 1 < number <= 100 else ""
        raise InputError(*named(text), f": {metric.name} runs from {metric.low:g} to {metric.high:g}.{hint}")
    return number


def named(test: str) -> tuple[MessagePart, ...]:
    """The start of a message about a test."""
    return Option("require"), f" {quoted(test)}"


class Check(Frozen):
    """A test's result on one model, or on one of its classes or slices. The value and the limit may be infinite."""

    gate: Requirement
    value: float | None
    limit: float | None
    reason: str | None = None
    """Why one of the two is missing."""
    notes: Sequence[str] = ()
    """What qualifies the result, whether it passed or not."""
    name: str | None = None
    """The class or the slice, where this is one of another check's `parts`."""
    rows: float | None = None
    """How many independent rows that part's value rests on."""
    parts: Sequence[Check] = ()
    """The result for each class or slice, the worst first. The value and the limit are then the worst one's."""
    kind: tuple[str, str] = ("class", "classes")

    @classmethod
    def of_parts(cls, gate: Requirement, parts: Sequence[Check], kind: tuple[str, str], notes: Sequence[str]) -> Check:
        """It passes only if all of them do."""
        parts = sorted(parts, key=lambda part: (part.passed, part.margin))
        few = [part for part in parts if part.passed and part.rows is not None and part.rows < FEW_ROWS]
        if few:
            names = [f"{quoted(part.name or '')} ({_whole(part.rows)})" for part in few[:_MOST_NAMED_IN_A_NOTE]]
            more = f" and {len(few) - len(names):,} more" if len(few) > len(names) else ""
            passed = f"{counted(len(few), *kind)} passed on under {FEW_ROWS} cases, too few to be sure"
            notes = [*notes, f"{visible(gate.text)}: {passed}: {', '.join(names)}{more}."]
        worst = parts[0]
        return cls(gate, worst.value, worst.limit, worst.reason, notes, parts=parts, kind=kind)

    @property
    def passed(self) -> bool:
        if self.value is None or self.limit is None:
            return False
        if math.isclose(self.value, self.limit, rel_tol=_ROUNDING):
            return "=" in self.gate.operator
        return self.margin > 0

    @property
    def result(self) -> str:
        return "passed" if self.passed else "FAILED"

    @property
    def margin(self) -> float:
        """How far the value is on the right side of the limit."""
        if self.value is None or self.limit is None or self.value == self.limit:
            return 0.0
        return self.value - self.limit if ">" in self.gate.operator else self.limit - self.value

    @property
    def shown_value(self) -> str:
        return self._shown(self.value)

    @property
    def shown_limit(self) -> str:
        return self._shown(self.limit)

    @property
    def explanation(self) -> str:
        """A sentence, which names each class or slice that fails."""
        gate = self.gate
        if failed := [part for part in self.parts if not part.passed]:
            count = f"{len(failed):,} of {counted(len(self.parts), *self.kind)}"
            lead = f"{visible(gate.text)}: {count} {'fail' if len(failed) > 1 else 'fails'}."
            return " ".join([lead, *(part._as_a_part() for part in failed)])
        if self.reason:
            return f"{visible(gate.text)}: {self.reason}"
        what = "The number of cases" if gate.metric is None else gate.metric.name
        return f"{visible(gate.text)}: {f'The {gate.end} end of the interval' if gate.end else what} is {self._facts}."

    def _as_a_part(self) -> str:
        name = quoted(self.name or "")
        if self.reason:
            return f"{name}: {self.reason}"
        rows = "" if self.rows is None else f" on {counted(round(self.rows), 'case')}"
        return f"{name} has {self.shown_value}{rows}{self._against_the_baseline}."

    @property
    def _facts(self) -> str:
        return f"{self.shown_value}{self._against_the_baseline}"

    @property
    def _against_the_baseline(self) -> str:
        if not self.gate.against_baseline or self.limit is None:
            return ""
        return f", against the baseline's {self._shown(self.limit - self.gate.number)}"

    def _shown(self, number: float | None) -> str:
        """With as many decimals as it takes for a near miss not to read as a tie."""
        if self.gate.metric is None and number is not None:
            return format_count(number)
        apart = (each for each in range(3, 12) if format_value(self.value, each) != format_value(self.limit, each))
        return format_value(number, next(apart, 3))


def _whole(rows: float | None) -> str:
    return format_count(math.floor(rows or 0))


def notes_on(checks: Sequence[Check]) -> list[str]:
    """What qualifies the checks, each note once."""
    return list(dict.fromkeys(note for check in checks for note in check.notes))

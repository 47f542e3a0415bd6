"""The names by which a lesson refers to numbers. Each is looked up in a table; nothing in a lesson is run."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from confmat.analysis.results import Results
from confmat.errors import InputError, did_you_mean
from confmat.explain.mistakes import COUNTS, amount, is_count
from confmat.explain.notes import in_sentence, worked
from confmat.metrics import CATALOGUE, Evidence, find_metric, interval
from confmat.reading.values import as_number
from confmat.text import format_count, format_percent, format_value, quoted

VIEWS = ("start", "flipped", "baseline")
_LABELS = ("positive", "negative")
_ENDS = ("low", "high", "width")
_QUANTITY = re.compile(
    rf"((?:[a-z]\w*\.)*?)(f\d+\.\d+|[a-z]\w*)(?:\[(.+)\])?(?:\.({'|'.join(_ENDS)}))?(?::(%\d?|\d|worked|formula))?"
)
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
_COMPARISONS: dict[str, tuple[str, Callable[[float, float], bool]]] = {
    ">=": ("at least ", operator.ge),
    "<=": ("at most ", operator.le),
    ">": ("above ", operator.gt),
    "<": ("below ", operator.lt),
    "=": ("", operator.eq),
}


@dataclass(frozen=True)
class Reference:
    """One name, resolved."""

    evidence: Evidence
    name: str
    end: str | None
    style: str | None
    threshold: float | None

    @property
    def value(self) -> float | None:
        if self.name in _LABELS:
            raise InputError(f"{quoted(self.name)} is a class, not a number.")
        if self.name == "threshold":
            return self.threshold
        if self.end is None:
            return amount(self.evidence, self.name)
        bounds = interval(find_metric(self.name), self.evidence)
        return (*bounds, bounds[1] - bounds[0])[_ENDS.index(self.end)] if bounds else None

    @property
    def text(self) -> str:
        if self.name in _LABELS:
            label = self.evidence.positive if self.name == "positive" else self.evidence.negative
            return "the rest" if label is None else quoted(label)
        value, style = self.value, self.style or ""
        if style in ("worked", "formula"):
            metric = find_metric(self.name)
            return metric.formula if style == "formula" else worked(metric, self.evidence)
        if value is None:
            return format_value(None)
        if style.startswith("%"):
            return format_percent(value, int(style[1:] or 0))
        if self.name == "threshold":
            return f"{value:g}"
        return format_count(value) if is_count(self.name) else format_value(value, int(style or 3))

    @property
    def words(self) -> str:
        if is_count(self.name):
            return self.name.upper() if len(self.name) == 2 else f"the count of {self.name.replace('_', ' ')}"
        if self.name == "threshold":
            return "the threshold"
        name = in_sentence(find_metric(self.name))
        return {None: name, "width": "the interval's width"}.get(self.end, f"the interval's {self.end} end")


@dataclass(frozen=True)
class Names:
    matrices: Mapping[str, Results]
    start: Results
    now: Results

    def at(self, now: Results) -> Names:
        return replace(self, now=now)

    def find(self, text: str) -> Reference:
        found = _QUANTITY.fullmatch(text.strip())
        if found is None:
            raise InputError(f"{quoted(text)} is not the name of a number. Names look like fn, recall or recall[cat].")
        prefixes, name, label, end, style = found.groups()
        results = self.now
        for prefix in prefixes.split(".")[:-1]:
            results = self._seen_as(prefix, results)
        results = results if label is None else results.with_positive(label)
        is_metric = name not in (*_LABELS, *COUNTS, "threshold")
        if not is_metric and (end or style in ("worked", "formula")):
            raise InputError(f"{quoted(end or style)} goes with a metric, and {quoted(name)} is not one.")
        name = metric_id(name) if is_metric else name
        needs_positive = find_metric(name).needs_positive if is_metric else name not in ("n", "correct", "errors")
        if needs_positive and results.positive is None:
            raise InputError(f"{quoted(name)} needs a positive class. Set `positive`, or name a class in brackets.")
        evidence = results.evidence if is_metric and find_metric(name).needs_scores else results.counts_evidence
        return Reference(evidence, name, end, style, results.threshold)

    def _seen_as(self, prefix: str, results: Results) -> Results:
        if prefix == "flipped":
            return results.flipped()
        if prefix == "baseline":
            return results.edited(results.counts_evidence.baseline.matrix)
        known = {**self.matrices, "start": self.start}
        if prefix not in known:
            raise InputError(f"There is no matrix {quoted(prefix)}.{did_you_mean(prefix, [*known, *VIEWS])}")
        return known[prefix]

    def fill(self, text: str) -> str:
        def filled(found: re.Match[str]) -> str:
            if found[1] is not None:
                return self.find(found[1]).text
            if len(found[0]) == 1:
                raise InputError("A brace has no partner. Double it to show it: {{ or }}.")
            return found[0][0]

        return _PLACEHOLDER.sub(filled, text)

    def unmet(self, condition: str) -> str | None:
        """How a condition such as "recall >= 0.9" falls short; None if it holds."""
        found = re.fullmatch(r"\s*(\S.*?)\s*(>=|<=|>|<|=)\s*([^\s=].*?)\s*", condition)
        if found is None:
            raise InputError(f'{quoted(condition)} is not a condition. Write it like "recall >= 0.9".')
        left, sign, right = found.groups()
        if (left, sign) == ("positive", "="):
            wanted = self.now.with_positive(right).positive
            return None if wanted == self.now.positive else f"the positive class should be {quoted(right)}"
        have, goal = self.find(left), as_number(right)
        if goal is None:
            other = self.find(right)
            goal, right = other.value, other.text
        value, (words, holds) = have.value, _COMPARISONS[sign]
        if value is not None and goal is not None and holds(goal if math.isclose(value, goal) else value, goal):
            return None
        return f"{have.words} is {have.text}, and should be {words}{right}"


def metric_id(name: str) -> str:
    try:
        return find_metric(name).id
    except InputError:
        known = [*COUNTS, *_LABELS, *(metric.id for metric in CATALOGUE)]
        raise InputError(f"There is no count or metric {quoted(name)}.{did_you_mean(name, known)}") from None

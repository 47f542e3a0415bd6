"""The names and calculations by which a lesson file refers to numbers, as in {recall[cat]:2} or {5*fn + fp}."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from typing import TypeAlias

from confmat.analysis.results import Results
from confmat.errors import InputError, did_you_mean
from confmat.explain.expressions import Expression, parse
from confmat.explain.mistakes import COUNTS, COUNTS_OF_ANY_MATRIX, is_count, value_of
from confmat.explain.notes import in_sentence, worked
from confmat.metrics import CATALOGUE, Evidence, find_metric, interval
from confmat.structs import Frozen, replace
from confmat.text import format_count, format_percent, format_value, quoted

PREFIXES = ("start", "flipped", "baseline")
"""These stand before a name as a matrix's name does, so no matrix may take them."""
_CLASSES = ("positive", "negative")
_ENDS = ("low", "high", "width")
_NAME = re.compile(rf"((?:[a-z]\w*\.)*?)(f\d+\.\d+|[a-z]\w*)(?:\[(.+)\])?(?:\.({'|'.join(_ENDS)}))?")
_STYLE = re.compile(r"%\d?|\d|worked|formula")
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")


class Named(Frozen):
    """A count, a metric, an end of a metric's interval, a class or the threshold."""

    results: Results
    name: str
    end: str | None
    is_fixed: bool
    """True if it belongs to the step's start or to another matrix, so that the learner cannot change it."""

    @property
    def is_metric(self) -> bool:
        return self.name not in (*_CLASSES, *COUNTS, "threshold")

    @property
    def evidence(self) -> Evidence:
        needs_scores = self.is_metric and find_metric(self.name).needs_scores
        return self.results.evidence if needs_scores else self.results.counts_evidence

    @property
    def value(self) -> float | None:
        if self.name in _CLASSES:
            raise InputError(f"{quoted(self.name)} is a class, not a number.")
        if self.name == "threshold":
            return self.results.threshold
        if self.end is None:
            return value_of(self.evidence, self.name)
        bounds = interval(find_metric(self.name), self.evidence)
        return (*bounds, bounds[1] - bounds[0])[_ENDS.index(self.end)] if bounds else None

    @property
    def limits(self) -> tuple[float, float]:
        """The lowest and the highest value that it could have for any counts."""
        if is_count(self.name):
            return 0, math.inf
        if not self.is_metric:
            return -math.inf, math.inf
        metric = find_metric(self.name)
        return (0, metric.high - metric.low) if self.end == "width" else (metric.low, metric.high)

    @property
    def words(self) -> str:
        """What it is called in the middle of a sentence."""
        if is_count(self.name):
            return self.name.upper() if len(self.name) == 2 else f"the count of {self._count_noun}"
        if self.name == "threshold":
            return "the threshold"
        if self.end is not None:
            return "the interval's width" if self.end == "width" else f"the interval's {self.end} end"
        return in_sentence(find_metric(self.name))

    @property
    def _count_noun(self) -> str:
        return {"n": "cases", "correct": "right answers"}.get(self.name, self.name.replace("_", " "))

    def text(self, style: str = "") -> str:
        """The value as a lesson shows it. `style` is what follows the colon in a placeholder."""
        if style in ("worked", "formula"):
            if not self.is_metric:
                raise InputError(f"{quoted(style)} goes with a metric, and {quoted(self.name)} is not one.")
            metric = find_metric(self.name)
            return metric.formula if style == "formula" else worked(metric, self.evidence)
        if self.name in _CLASSES:
            label = self.evidence.positive if self.name == "positive" else self.evidence.negative
            return "the rest" if label is None else quoted(label)
        value = self.value
        if value is None or self.is_metric or style.startswith("%"):
            return _styled(value, style)
        return f"{value:g}" if self.name == "threshold" else format_count(value)


class Computed(Frozen):
    """A calculation on named numbers."""

    expression: Expression
    parts: Mapping[str, Named]

    @property
    def value(self) -> float | None:
        return self.expression.value(lambda name: self.parts[name].value)

    @property
    def is_fixed(self) -> bool:
        return all(part.is_fixed for part in self.parts.values())

    @property
    def limits(self) -> tuple[float, float]:
        return -math.inf, math.inf

    @property
    def words(self) -> str:
        """The formula, with TP, FN, FP and TN in capitals."""
        return self.expression.written(lambda name: re.sub(r"\b[tf][pn]\b", lambda found: found[0].upper(), name))

    def text(self, style: str = "") -> str:
        if style == "formula":
            return self.words
        if style == "worked":
            return f"{self.expression.written(lambda name: self.parts[name].text())} = {self.text()}"
        value = self.value
        if value is not None and not style and math.isclose(value, round(value), abs_tol=1e-9):
            return format_count(round(value))
        return _styled(value, style)


Quantity: TypeAlias = Named | Computed


def _split_style(text: str) -> tuple[str, str]:
    """The name or calculation in a placeholder, and the style after its colon, which may be empty."""
    before, colon, after = text.strip().rpartition(":")
    return (before, after) if colon and _STYLE.fullmatch(after) else (text.strip(), "")


def _styled(value: float | None, style: str) -> str:
    if value is not None and style.startswith("%"):
        return format_percent(value, int(style[1:] or 0))
    return format_value(value, int(style) if style.isdecimal() else 3)


class Quantities(Frozen):
    """Looks up names for one step. Each is found in a table, and nothing in a lesson is run."""

    matrices: Mapping[str, Results]
    start: Results
    """The step's results before the learner changes them."""
    now: Results

    def at(self, now: Results) -> Quantities:
        return replace(self, now=now)

    def find(self, text: str) -> Quantity:
        """The name or the calculation that this text spells."""
        text, _ = _split_style(text)
        found = _NAME.fullmatch(text)
        # A label may hold any character, so "tp[a] + tp[b]" has the shape of one name with the label "a] + tp[b".
        if found and (found[3] is None or "]" not in found[3] or self._is_label(found[3])):
            return self._named(text)
        expression = parse(text)
        return Computed(expression, {name: self._named(name) for name in expression.names})

    def fill(self, text: str) -> str:
        """The text with each placeholder replaced by its value."""

        def replacement(found: re.Match[str]) -> str:
            if found[1] is not None:
                return self.find(found[1]).text(_split_style(found[1])[1])
            if len(found[0]) == 1:
                raise InputError("A brace has no partner. Double it to show it: {{ or }}.")
            return found[0][0]

        return _PLACEHOLDER.sub(replacement, text)

    def _is_label(self, text: str) -> bool:
        return any(text in results.labels for results in self.matrices.values())

    def _named(self, text: str) -> Named:
        found = _NAME.fullmatch(text)
        if found is None:
            raise InputError(f"{quoted(text)} is not the name of a number. Names look like fn, recall or recall[cat].")
        prefixes, (name, label, end) = found[1].split(".")[:-1], found.groups()[1:]
        results = self.now
        for prefix in prefixes:
            results = self._prefixed(prefix, results)
        if label is not None:
            results = results.with_positive(label)
        named = Named(results, name, end, is_fixed=not {"flipped", "baseline"}.issuperset(prefixes))
        if named.is_metric:
            named = replace(named, name=metric_id(name))
        elif end:
            raise InputError(f"{quoted(end)} goes with a metric, and {quoted(name)} is not one.")
        needs_positive = find_metric(named.name).needs_positive if named.is_metric else name not in COUNTS_OF_ANY_MATRIX
        if needs_positive and results.positive is None:
            raise InputError(f"{quoted(name)} needs a positive class. Set `positive`, or name a class in brackets.")
        return named

    def _prefixed(self, prefix: str, results: Results) -> Results:
        if prefix == "flipped":
            return results.flipped()
        if prefix == "baseline":
            return results.edited(results.counts_evidence.baseline.matrix)
        known = {**self.matrices, "start": self.start}
        if prefix not in known:
            raise InputError(f"There is no matrix {quoted(prefix)}.{did_you_mean(prefix, [*known, *PREFIXES])}")
        return known[prefix]


def metric_id(name: str) -> str:
    """The id of the metric with this name or synonym."""
    try:
        return find_metric(name).id
    except InputError:
        known = [*COUNTS, *_CLASSES, *(metric.id for metric in CATALOGUE)]
        raise InputError(f"There is no count or metric {quoted(name)}.{did_you_mean(name, known)}") from None

"""Requirements such as `recall[cat].low>=0.8` or `f1>=baseline-0.01`, for a pipeline to pass or fail on."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from confmat.analysis.results import Results
from confmat.errors import InputError, MessagePart, Option
from confmat.metrics import Measurement, Metric, find_metric, measure
from confmat.metrics.definitions.entity_metrics import ENTITY_METRICS
from confmat.report.safeguards import refuse_guesses, refuse_other_baseline, threshold_note
from confmat.text import format_value, listed, quoted, visible

_END = r"(?:\.(low|high))?"
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?%?"
_GATE = re.compile(
    rf"([^\[<>=]+?)\s*(?:\[(.+)\])?{_END}\s*(>=|<=|>|<)\s*(?:([+-]?{_NUMBER})|baseline{_END}\s*([+-]\s*{_NUMBER})?)",
    re.IGNORECASE | re.DOTALL,
)
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Gate:
    text: str
    metric: Metric
    label: str | None
    end: str | None
    """"low" or "high" for an end of the 95% interval."""
    operator: str
    number: float
    """The limit, or what is added to the baseline's value."""
    against_baseline: bool
    baseline_end: str | None

    @classmethod
    def parse(cls, text: str) -> Gate:
        found = _GATE.fullmatch(text.strip().replace("≥", ">=").replace("≤", "<=")) if len(text) < 2000 else None
        if found is None:
            raise InputError(
                *_named(text),
                " is no test. Write one such as 'f1>=0.8', 'recall[cat]>=0.9', 'recall.low>=0.8' or"
                " 'f1>=baseline-0.01', in quotes, so that the shell leaves > alone.",
            )
        name, label, end, operator, limit, baseline_end, margin = found.groups()
        metric, written = find_metric(name), "".join((limit or margin or "0").split())
        number = float(written.rstrip("%")) / (100 if written.endswith("%") else 1)
        if limit and not metric.low <= number <= metric.high:
            hint = f" For a percentage, write {written}%." if metric.high == 1 < number <= 100 else ""
            raise InputError(*_named(text), f": {metric.name} runs from {metric.low:g} to {metric.high:g}.{hint}")
        ends = [each and each.lower() for each in (end, baseline_end)]
        return cls(text.strip(), metric, label, ends[0], operator, number, not limit, ends[1])

    def check(self, results: Results, baseline: Results | None = None) -> Check:
        """The gate's result. Raises `InputError` where that would rest on a guess, or on an unfit baseline."""
        refuse_guesses(results, self.metric, *_named(self.text))
        results = self._for_own_class(results)
        value, reason = self._read(results, self.end)
        if not self.against_baseline:
            return Check(self, value, self.number, reason)
        if baseline is None:
            raise _no_baseline(self)
        refuse_other_baseline(results, baseline, self.metric)
        note = None if self.metric.needs_scores else threshold_note(results, baseline)
        before, lacking = self._read(self._with_same_positive(baseline, results), self.baseline_end)
        if before is None:
            lacking = "It was not saved for this class." if self.metric.needs_scores else lacking
            return Check(self, value, None, reason or f"The baseline has no value to compare with. {lacking}", note)
        return Check(self, value, before + self.number, reason, note)

    def _for_own_class(self, results: Results) -> Results:
        """The results with the gate's class as positive. A fallback is refused, since the data could change it."""
        if self.metric in ENTITY_METRICS:
            return results  # Its label is a type of entity, and no class.
        guessed, metric = results.positive_is_a_guess, self.metric
        # Where several classes have a score, the positive class says which of them a threshold is set on.
        picks_the_score = results.threshold is not None and len(results.selection.score_owners) > 1
        if self.label is not None and not (guessed and picks_the_score):
            results, guessed = results.with_positive(self.label), False
        depends = metric.depends_on_positive(results.evidence_for(metric))
        if self.label is not None and not (depends or metric.needs_scores):
            raise InputError(*_named(self.text), f": {metric.name} is not measured for one class.")
        if (guessed and (depends or picks_the_score)) or (metric.needs_positive and results.positive is None):
            raise InputError(
                *_named(self.text),
                " depends on which class is positive. Name it with ",
                Option("positive"),
                f": {listed(results.dataset.matrix.pair or results.labels, last='or')}.",
            )
        return results

    def _with_same_positive(self, baseline: Results, results: Results) -> Results:
        # With more than two classes, having no positive class matters too: ROC AUC is then the mean over them.
        if not self.metric.depends_on_positive(results.counts_evidence) and results.matrix.pair is not None:
            return baseline
        try:
            return baseline.with_positive(results.positive)
        except InputError as error:
            error.add_prefix(Option("baseline", baseline.name), ": ")
            raise

    def _read(self, results: Results, end: str | None) -> tuple[float | None, str | None]:
        """The value or an end of its interval, or else None and the reason."""
        if self.metric in ENTITY_METRICS and self.label is not None:
            measurement, bounds = self._of_entity_type(results, self.label), None
        else:
            measurement = results.measure(self.metric.id)
            bounds = results.interval(self.metric.id) if end is not None or measurement.value is None else None
        value = measurement.value
        if value is None and bounds is not None and math.isinf(bounds[1]):
            value = math.inf  # A ratio whose denominator alone is zero, as with no false alarms.
        if value is None:
            return None, f"{self.metric.name} is undefined. {measurement.undefined}"
        if end is None:
            return value, None
        if bounds is None:
            return None, f"{self.metric.name} has no interval here."
        return bounds[0] if end == "low" else bounds[1], None

    def _of_entity_type(self, results: Results, name: str) -> Measurement:
        evidence = results.counts_evidence
        if evidence.entities is None:
            return measure(self.metric, evidence)
        if name not in evidence.entities.types:
            raise InputError(
                *_named(self.text), f" names no type of entity. They are {listed(evidence.entities.types)}."
            )
        return measure(self.metric, replace(evidence, entities=evidence.entities.of_type(name)))


@dataclass(frozen=True)
class Check:
    """A gate's result on one model. The value and the limit may be infinite."""

    gate: Gate
    value: float | None
    limit: float | None
    reason: str | None = None
    """Why one of the two is missing."""
    note: str | None = None
    """What qualifies the result, whether it passed or not."""

    @property
    def passed(self) -> bool:
        if self.value is None or self.limit is None:
            return False
        if math.isclose(self.value, self.limit, rel_tol=_ROUNDING):
            return "=" in self.gate.operator
        return self.value > self.limit if ">" in self.gate.operator else self.value < self.limit

    @property
    def shown_value(self) -> str:
        return format_value(self.value, self._digits)

    @property
    def shown_limit(self) -> str:
        return format_value(self.limit, self._digits)

    @property
    def explanation(self) -> str:
        gate = self.gate
        if self.reason:
            return f"{visible(gate.text)}: {self.reason}"
        what = f"The {gate.end} end of the interval" if gate.end else gate.metric.name
        sentence = f"{visible(gate.text)}: {what} is {self.shown_value}"
        if gate.against_baseline and self.limit is not None:
            sentence += f", against the baseline's {format_value(self.limit - gate.number, self._digits)}"
        return f"{sentence}."

    @property
    def _digits(self) -> int:
        """As many decimals as it takes for a near miss not to read as a tie."""
        apart = (each for each in range(3, 12) if format_value(self.value, each) != format_value(self.limit, each))
        return next(apart, 3)


def notes_on(checks: Sequence[Check]) -> list[str]:
    """What qualifies the checks, each note once."""
    return list(dict.fromkeys(check.note for check in checks if check.note))


def parse_gates(texts: Sequence[str], has_baseline: bool) -> list[Gate]:
    gates = [Gate.parse(text) for text in texts]
    comparing = [gate for gate in gates if gate.against_baseline]
    if comparing and not has_baseline:
        raise _no_baseline(comparing[0])
    if has_baseline and not comparing:
        raise InputError(Option("baseline"), " needs a test that uses it, such as 'f1>=baseline'.")
    return gates


def _named(test: str) -> tuple[MessagePart, ...]:
    """The start of a message about a test."""
    return Option("require"), f" {quoted(test)}"


def _no_baseline(gate: Gate) -> InputError:
    return InputError(*_named(gate.text), " needs a saved JSON report. Name it with ", Option("baseline"), ".")

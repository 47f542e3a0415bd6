"""Requirements such as `recall[cat].low>=0.8` or `f1>=baseline-0.01`, for a pipeline to pass or fail on."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.metrics import Metric, find_metric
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
                f"--require {quoted(text)} is no test. Write one such as 'f1>=0.8', 'recall[cat]>=0.9',"
                " 'recall.low>=0.8' or 'f1>=baseline-0.01', in quotes, so that the shell leaves > alone."
            )
        name, label, end, operator, limit, baseline_end, margin = found.groups()
        metric, written = find_metric(name), "".join((limit or margin or "0").split())
        number = float(written.rstrip("%")) / (100 if written.endswith("%") else 1)
        if limit and not metric.low <= number <= metric.high:
            hint = f" For a percentage, write {written}%." if metric.high == 1 < number <= 100 else ""
            raise InputError(
                f"--require {quoted(text)}: {metric.name} runs from {metric.low:g} to {metric.high:g}.{hint}"
            )
        ends = [each and each.lower() for each in (end, baseline_end)]
        return cls(text.strip(), metric, label, ends[0], operator, number, not limit, ends[1])

    def check(self, results: Results, baseline: Results | None = None) -> Check:
        results = self._aimed(results)
        value, reason = self._read(results, self.end)
        if not self.against_baseline:
            return Check(self, value, self.number, reason)
        if baseline is None:
            raise _no_baseline(self)
        _check_same_task(results, baseline)
        try:
            # With more than two classes, None matters too: ROC AUC is then the mean over them.
            depends = self.metric.depends_on_positive(results.counts_evidence) or results.matrix.pair is None
            baseline = baseline.with_positive(results.positive) if depends else baseline
        except InputError as error:
            raise InputError(f"--baseline {visible(baseline.name)}: {error}") from None
        before, lacking = self._read(baseline, self.baseline_end)
        if before is None:
            lacking = "It was not saved for this class." if self.metric.needs_scores else lacking
            return Check(self, value, None, reason or f"The baseline has no value to compare with. {lacking}")
        return Check(self, value, before + self.number, reason)

    def _aimed(self, results: Results) -> Results:
        """With the gate's class as positive. A fallback is refused, since it could change with the data."""
        guessed, metric = results.positive_is_a_guess, self.metric
        # Where several classes have a score, the positive class says which of them a threshold is set on.
        steers = results.threshold is not None and len(results.selection.score_owners) > 1
        if self.label is not None and not (guessed and steers):
            results, guessed = results.with_positive(self.label), False
        depends = metric.depends_on_positive(results.evidence if metric.needs_scores else results.counts_evidence)
        if self.label is not None and not (depends or metric.needs_scores):
            raise InputError(f"--require {quoted(self.text)}: {metric.name} is not measured for one class.")
        if (guessed and (depends or steers)) or (metric.needs_positive and results.positive is None):
            raise InputError(
                f"--require {quoted(self.text)} depends on which class is positive. Name it with --positive:"
                f" {listed(results.dataset.matrix.pair or results.labels, last='or')}."
            )
        return results

    def _read(self, results: Results, end: str | None) -> tuple[float | None, str | None]:
        """A number, or why there is none."""
        measurement = results.measure(self.metric.id)
        if end is None or measurement.value is None:
            return (
                measurement.value,
                measurement.undefined and f"{self.metric.name} is undefined. {measurement.undefined}",
            )
        bounds = results.reported(self.metric.id).interval
        return (bounds[end == "high"], None) if bounds else (None, f"{self.metric.name} has no interval here.")


@dataclass(frozen=True)
class Check:
    gate: Gate
    value: float | None
    limit: float | None
    reason: str | None = None
    """Why one of the two is missing."""

    @property
    def passed(self) -> bool:
        if self.value is None or self.limit is None:
            return False
        lead = self.value - self.limit if ">" in self.gate.operator else self.limit - self.value
        slack = _ROUNDING * max(abs(self.value), abs(self.limit))
        return lead >= -slack if "=" in self.gate.operator else lead > slack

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
        """Enough that a near miss does not read as a tie."""
        apart = (each for each in range(3, 12) if format_value(self.value, each) != format_value(self.limit, each))
        return next(apart, 3)


def parse_gates(texts: Sequence[str], has_baseline: bool) -> list[Gate]:
    gates = [Gate.parse(text) for text in texts]
    comparing = [gate for gate in gates if gate.against_baseline]
    if comparing and not has_baseline:
        raise _no_baseline(comparing[0])
    if has_baseline and not comparing:
        raise InputError("--baseline needs a test that uses it, such as --require 'f1>=baseline'.")
    return gates


def _check_same_task(results: Results, baseline: Results) -> None:
    """Merging classes raises most metrics, so it could hide a drop."""
    if results.provenance.merged != baseline.provenance.merged or set(results.labels).isdisjoint(baseline.labels):
        raise InputError(
            f"--baseline {visible(baseline.name)} is of other classes ({listed(baseline.labels, 3)}, against"
            f" {listed(results.labels, 3)}). Save it from the same task, with the same merges."
        )


def _no_baseline(gate: Gate) -> InputError:
    return InputError(f"--require {quoted(gate.text)} needs a saved JSON report. Name it with --baseline.")
